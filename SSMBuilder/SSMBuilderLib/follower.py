"""Brings the model up to date in the background, after a decision or a fix."""

from slicer.i18n import tr as _

from SSMBuilderLib.logic import SSMBuilderLogic, Task
from ssmkit.scene.controls import delay
from ssmkit.scene.jobs import Outcome, Result

PAUSE_MS = 2000  # so that a run of decisions makes one job


class Follower:
    """`pending` says that a change is waiting for a job, which starts when no other runs."""

    def __init__(self, logic: SSMBuilderLogic) -> None:
        self.logic, self.pending = logic, False
        self._timer = delay(PAUSE_MS, lambda: logic.reporting(self._start))
        logic.finished.connect(self._onFinished)
        logic.switched.connect(self.forget)

    @property
    def busy(self) -> bool:
        return self.pending or self.logic.task is Task.FOLLOW

    def reason(self) -> str:
        """Why the study has to be built in the usual way, or nothing if it can be followed."""
        if not self.logic.study:
            return self.logic.changeReason()
        return "" if self.logic.snapshot.hasSurfaces else str(_("Build the model first."))

    def request(self, atOnce: bool = False) -> None:
        self.pending = True
        self._timer.start(0 if atOnce else PAUSE_MS)

    def hurry(self) -> None:
        if self.pending:
            self.request(atOnce=True)

    def forget(self) -> None:
        self.pending = False
        self._timer.stop()

    def _start(self) -> None:
        if self.pending and not self.logic.task:
            try:
                self.logic.refresh()
                # An outline that was edited meanwhile would have every subject redone unasked.
                if not self.reason():
                    self.logic.build(task=Task.FOLLOW)
            finally:
                self.pending = False
                self.logic.changed.emit()

    def _onFinished(self, task: Task, result: Result) -> None:
        if task is Task.FOLLOW and result.outcome is Outcome.CANCELLED:
            self.forget()
            self.logic.changed.emit()
        self.hurry()
