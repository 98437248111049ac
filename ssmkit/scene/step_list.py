"""A module's numbered steps, of which one at a time is open."""

from typing import Any

from ssmkit.scene.form import Form
from ssmkit.scene.step import Step


class StepPanel(Form):
    """The controls of one step."""

    def __init__(self, number: int, title: str) -> None:
        self.step = Step(number, title)
        Form.__init__(self, self.step.body)

    def enter(self) -> None:
        """The step is open and the module is on screen: the views and the mouse are its own."""

    def exit(self) -> None:
        """Give the views and the mouse back."""


class StepList:
    def __init__(self, column: Any, panels: list[StepPanel]) -> None:
        self.panels = panels
        self._entered: StepPanel | None = None
        self._onScreen = False
        for panel in panels:
            column.addWidget(panel.step)
            self._watch(panel)

    def open(self, panel: StepPanel) -> None:
        """Enter `panel`, afresh if it is open already."""
        panel.step.setExpanded(False)
        panel.step.setExpanded(True)

    def setOnScreen(self, onScreen: bool) -> None:
        self._onScreen = onScreen
        self._update()

    def _watch(self, panel: StepPanel) -> None:
        panel.step.expandedChanged.connect(lambda expanded: self._onExpanded(panel, expanded))

    def _onExpanded(self, panel: StepPanel, expanded: bool) -> None:
        for other in self.panels:
            if expanded and other is not panel:
                other.step.setExpanded(False)
        self._update()

    def _update(self) -> None:
        opened = (panel for panel in self.panels if panel.step.isExpanded() and self._onScreen)
        leaving, entering = self._entered, next(opened, None)
        if leaving is not entering:
            self._entered = entering
            if leaving:
                leaving.exit()
            if entering:
                entering.enter()
