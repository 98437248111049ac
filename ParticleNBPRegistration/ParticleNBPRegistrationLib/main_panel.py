"""The module's whole panel: warnings and progress, above the steps."""

import logging
from enum import Enum
from typing import Any

from slicer.i18n import tr as _

from ParticleNBPRegistrationLib.check_panel import CheckPanel
from ParticleNBPRegistrationLib.fit_panel import FitPanel
from ParticleNBPRegistrationLib.logic import WENT_WELL, ParticleNBPRegistrationLogic, Task
from ParticleNBPRegistrationLib.model_panel import ModelPanel
from ParticleNBPRegistrationLib.panel import FitterPanel
from ParticleNBPRegistrationLib.replay_panel import ReplayPanel
from ParticleNBPRegistrationLib.stage import Stage
from ssmkit.scene.controls import show_text
from ssmkit.scene.form import Form
from ssmkit.scene.jobs import Outcome, Result
from ssmkit.scene.progress_row import ProgressRow
from ssmkit.scene.step_list import StepList

MOST_TOLD = 5  # of a job's complaints
BANNER = "QLabel {{ background: {}; color: white; font-weight: bold; padding: 8px }}"


class MainPanel(Form):
    def __init__(self, column: Any, logic: ParticleNBPRegistrationLogic) -> None:
        Form.__init__(self, column)
        self.logic, self.stage = logic, Stage(logic)
        self._shown: tuple[object, object] = None, None
        self.alarm, self.caveat, self.progress = self.label(), self.label(), ProgressRow()
        self.alarm.setStyleSheet(BANNER.format("#b91c1c"))
        self.caveat.setStyleSheet(BANNER.format("#b45309"))
        column.addWidget(self.progress)
        self.model, self.fit = ModelPanel(1, self.stage), FitPanel(2, self.stage)
        self.check, self.replay = CheckPanel(3, self.stage), ReplayPanel(4, self.stage)
        self.panels: list[FitterPanel] = [self.model, self.fit, self.check, self.replay]
        self.steps = StepList(column, list(self.panels))
        column.addStretch(1)
        self.progress.cancelRequested.connect(logic.cancel)
        logic.progressed.connect(self.progress.showProgress)
        logic.changed.connect(self.refresh)
        logic.modelOpened.connect(lambda: self.steps.open(self.model))
        logic.fitOpened.connect(self._onFitOpened)
        logic.finished.connect(self._onFinished)
        self.stage.displaced.connect(lambda: self.steps.open(self.fit))
        logic.troubled.connect(self.warn)
        self.steps.open(self.model)
        logic.followScene()

    def enter(self) -> None:
        self.stage.enter()
        self.steps.setOnScreen(True)

    def exit(self) -> None:
        self.steps.setOnScreen(False)
        self.stage.exit()

    def refresh(self) -> None:
        logic, fit = self.logic, self.logic.fit
        hadModel, hadFit = self._shown
        self._shown = logic.model, logic.opened
        if hadFit and not logic.opened:
            self.stage.hideFit()
        if (hadModel and not logic.model) or (hadFit and not logic.opened):
            self.steps.open(self.fit if logic.model else self.model)
        if logic.task:
            self.say("")
        self.progress.follow(bool(logic.task), _("Starting..."))
        alarm = ""
        if logic.opened and fit and fit.warning:
            text = _("Do not trust the fit of {name}. {why}")
            alarm = text.format(name=logic.opened.entry.id, why=fit.warning)
        show_text(self.alarm, alarm)
        caveat = _(
            "The model was checked against a study's own surfaces, and not against a person's "
            "outlines, so true errors will be larger than it says. Recalibrate it under Train a "
            "model."
        )
        judged = fit or (logic.model and logic.model.validation)
        show_text(self.caveat, caveat * bool(judged and judged.against_study))
        for panel in self.panels:
            panel.refresh()

    def _onFitOpened(self) -> None:
        self.check.point = None
        self.say("")
        self.stage.hideFit()
        self.steps.open(self.check)

    def _onFinished(self, task: Enum, result: Result) -> None:
        complaints = [text for text in result.messages if text.startswith(("Skipped", "Do not"))]
        isBatch = task is Task.FIT and len(self.logic.asked) > 1
        if result.outcome is Outcome.CRASHED:
            # Not the job's own words, which may hold a patient's name.
            logging.error("A job of ssmkit's stopped unexpectedly.")
        if result.outcome is Outcome.CANCELLED:
            kept = _("Cancelled. The scans that were finished are kept.")
            self.say(kept if isBatch else _("Cancelled."))
        elif result.error:
            self.warn(result.error)
        elif complaints and (isBatch or task is not Task.FIT):
            more = _("And {count} more.").format(count=len(complaints) - MOST_TOLD)
            self.warn("\n".join(complaints[:MOST_TOLD] + [more] * (len(complaints) > MOST_TOLD)))
        if result.outcome in WENT_WELL and isBatch:
            self.steps.open(self.fit)
            self.fit.say(_("Done. Click a fit in the list to check it."))
        elif task is Task.DEMO and (scan := self.logic.demoScan()):
            self.fit.select(scan)
            self.say(_("The demo's model and scan are loaded. Go on to the Fit step."))
        if result.outcome in WENT_WELL and task is Task.TRAIN:
            self.model.training.header.setChecked(False)
