"""The module's whole panel. A new step is a `BuilderPanel`, listed here."""

import logging
import re
from collections.abc import Iterable
from typing import Any

from slicer.i18n import tr as _

from SSMBuilderLib.build_panel import BuildPanel
from SSMBuilderLib.cohort_panel import CohortPanel
from SSMBuilderLib.explore.panel import ExplorePanel
from SSMBuilderLib.follower import Follower
from SSMBuilderLib.logic import SSMBuilderLogic, Task
from SSMBuilderLib.mean_panel import MeanPanel
from SSMBuilderLib.outline_panel import OutlinePanel
from SSMBuilderLib.panel import BuilderPanel
from SSMBuilderLib.review.panel import ReviewPanel
from SSMBuilderLib.settings_panel import SettingsPanel
from SSMBuilderLib.study_panel import StudyPanel
from ssmkit.scene.jobs import Outcome, Result
from ssmkit.scene.put_away import PutAway
from ssmkit.scene.step_list import StepList
from ssmkit.study.build import Standing
from ssmkit.study.subject import Subject


class MainPanel:
    def __init__(self, column: Any, logic: SSMBuilderLogic) -> None:
        self._others = PutAway()
        self.logic = logic
        self.study = StudyPanel(column, logic)
        self.cohort, self.mean = CohortPanel(1, logic), MeanPanel(2, logic)
        self.outline, self.build = OutlinePanel(3, logic), BuildPanel(4, logic)
        self.follower = Follower(logic)
        self.review = ReviewPanel(5, logic, self.follower)
        self.explore = ExplorePanel(6, logic, self.follower)
        self.making: list[BuilderPanel] = [self.cohort, self.mean, self.outline, self.build]
        self.panels = [*self.making, self.review, self.explore]
        self.steps = StepList(column, list(self.panels))
        self.settings = SettingsPanel(column, logic)
        column.addStretch(1)
        logic.changed.connect(self._refresh)
        logic.switched.connect(self._onSwitched)
        logic.finished.connect(self._onFinished)
        logic.troubled.connect(self.study.warn)
        self.review.step.expandedChanged.connect(lambda expanded: self._refresh())
        self._refresh()
        self._onSwitched()
        logic.followScene()

    def enter(self) -> None:
        self._others.hideOthers(self.logic.getParameterNode())
        try:
            self.study.tolerate(self.logic.refresh)  # another program may have changed the study
        finally:
            self.steps.setOnScreen(True)

    def exit(self) -> None:
        self.steps.setOnScreen(False)
        self._others.restore()

    def _refresh(self) -> None:
        self.study.isReviewing = self.review.step.isExpanded()
        for part in (self.study, *self.panels, self.settings):
            part.refresh()

    def _onSwitched(self) -> None:
        for panel in self.panels:
            panel.say("")
        # A cohort with nothing made from it may well be incomplete, so it is shown first.
        waiting = (panel for panel in self.making if panel.standing() is not Standing.DONE)
        self.steps.open(next(waiting, self.build) if self.logic.snapshot.hasMean else self.cohort)

    def _onFinished(self, task: Task, result: Result) -> None:
        if result.outcome is Outcome.CRASHED:
            log = withoutScanPaths(result.log, self.logic.snapshot.subjects.values())
            logging.error("ssmkit stopped unexpectedly:\n%s", log)
        if task is Task.FOLLOW:
            self._onFollowed(result)
        for panel in self.making:
            if panel.task is task:
                self._onMade(panel, result)

    def _onFollowed(self, result: Result) -> None:
        """The user is at work, and stays where they are."""
        if self.build.step.isExpanded():
            self.build.enter()
        (self.review if self.review.step.isExpanded() else self.study).warn(result.error)

    def _onMade(self, panel: BuilderPanel, result: Result) -> None:
        wentWell = result.outcome in (Outcome.DONE, Outcome.SOME_FAILED)
        shown = self.outline if panel is self.mean and wentWell else panel
        self.steps.open(shown)
        if result.outcome is Outcome.CANCELLED:
            shown.say(_("Cancelled. What was finished is kept; start it again to go on."))
        elif result.error:
            shown.warn(result.error)
        elif result.outcome is Outcome.SOME_FAILED:
            shown.warn(_("Some scans could not be used. The Cohort step says which, and why."))
        elif shown is self.outline and self.logic.snapshot.outlined:
            shown.say(
                _(
                    "The outline was carried over to this mean image. Scroll through the slices, "
                    "and correct it where it has slipped, before you build."
                )
            )


def withoutScanPaths(log: str, subjects: Iterable[Subject]) -> str:
    """Slicer keeps its log in a file, and a scan's folders are often named after the patient."""
    for subject in subjects:
        # Any separator, since Python doubles a backslash when it quotes a path.
        for path in (subject.path, subject.path.parent):
            pattern = r"[/\\]+".join(map(re.escape, path.parts[1:]))
            log = re.sub(pattern + r"[^\s'\"]*", "<scan>", log) if pattern else log
    return log
