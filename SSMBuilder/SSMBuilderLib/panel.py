"""What SSMBuilder's steps have in common."""

from slicer.i18n import tr as _

from SSMBuilderLib.logic import SSMBuilderLogic, Task
from ssmkit.scene.layouts import BorrowedLayout
from ssmkit.scene.step import StepState
from ssmkit.scene.step_list import StepPanel
from ssmkit.study.build import Standing

STATES = {
    Standing.TO_DO: StepState.TO_DO,
    Standing.STALE: StepState.STALE,
    Standing.DONE: StepState.DONE,
}


class BuilderPanel(StepPanel):
    """A step is running while the logic works on its `task`."""

    task: Task | None = None

    def __init__(self, number: int, title: str, logic: SSMBuilderLogic) -> None:
        StepPanel.__init__(self, number, title)
        self.logic = logic

    def standing(self) -> Standing:
        raise NotImplementedError

    def isRunning(self) -> bool:
        return self.task is not None and self.logic.task is self.task

    def refresh(self) -> None:
        state = StepState.RUNNING if self.isRunning() else STATES[self.standing()]
        why = _("Scans, outline, settings or review have changed since this was made.")
        self.step.setState(state, why if state is StepState.STALE else "")


class ViewingPanel(BuilderPanel):
    """A step that arranges the views. Its `refresh` takes them once there is something to show."""

    def __init__(self, number: int, title: str, logic: SSMBuilderLogic) -> None:
        BuilderPanel.__init__(self, number, title, logic)
        self._layout, self._entered = BorrowedLayout(), False

    def enter(self) -> None:
        self._entered = True
        self.refresh()

    def exit(self) -> None:
        self._entered = False
        self._release()

    def _release(self) -> None:
        raise NotImplementedError
