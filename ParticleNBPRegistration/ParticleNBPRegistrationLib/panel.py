"""What the module's steps have in common."""

from collections.abc import Callable
from enum import Enum
from typing import Any, TypeVar

from slicer.i18n import tr as _

from ParticleNBPRegistrationLib.clouds import Look
from ParticleNBPRegistrationLib.stage import Stage
from ssmkit.scene.controls import show_text
from ssmkit.scene.form import Form, Part
from ssmkit.scene.step import StepState
from ssmkit.scene.step_list import StepPanel

Choice = TypeVar("Choice", bound=Enum)


def choiceOf(
    form: Form, kind: type[Choice], title: str, tip: str, action: Callable[[Choice], object]
) -> Any:
    """A combo box of an enum's values, in their order."""
    combo: Any = form.choice(title, tip, lambda: action(list(kind)[combo.currentIndex]))
    combo.addItems([member.value for member in kind])
    return combo


class FitterPanel(StepPanel):
    def __init__(self, number: int, title: str, stage: Stage) -> None:
        StepPanel.__init__(self, number, title)
        self.stage, self.logic, self.entered = stage, stage.logic, False

    def enter(self) -> None:
        self.entered = True

    def exit(self) -> None:
        self.entered = False

    def showState(self, running: bool, done: bool) -> None:
        idle = StepState.DONE if done else StepState.TO_DO
        self.step.setState(StepState.RUNNING if running else idle)


class CloudPanel(FitterPanel):
    """A step that shows the open fit. Its controls go into `body`, which is hidden without one."""

    def __init__(self, number: int, title: str, stage: Stage) -> None:
        FitterPanel.__init__(self, number, title, stage)
        self.step.badge.hide()  # looking is never done
        self.reason, self.body = self.label(), Part(self.column)

    def addLooks(self) -> None:
        tip = _("How each point's uncertainty is drawn, in 3D and in the slices")
        self.look = choiceOf(self.body, Look, _("Show"), tip, self.stage.setLook)

    def refresh(self) -> None:
        show_text(self.reason, self.logic.fitReason())
        self.body.contents.setVisible(bool(self.logic.fit))

    def enter(self) -> None:
        FitterPanel.enter(self)
        self.look.setCurrentIndex(list(Look).index(self.stage.look))
        self.stage.showFit()

    def exit(self) -> None:
        FitterPanel.exit(self)
        self.stage.endClouds()
