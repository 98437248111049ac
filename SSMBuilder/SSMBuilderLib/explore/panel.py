"""Step 6: the model's shapes, plots and statistics."""

import slicer
from slicer.i18n import tr as _

from SSMBuilderLib.explore import charts
from SSMBuilderLib.explore.charts import Kind
from SSMBuilderLib.explore.explorer import Explorer
from SSMBuilderLib.explore.files_panel import SavePanel, ToolsPanel
from SSMBuilderLib.explore.modes_panel import ModesPanel
from SSMBuilderLib.explore.questions import Questions
from SSMBuilderLib.explore.questions_panel import QuestionsPanel
from SSMBuilderLib.explore.view import ShapeView
from SSMBuilderLib.follower import Follower
from SSMBuilderLib.logic import SSMBuilderLogic
from SSMBuilderLib.panel import ViewingPanel
from SSMBuilderLib.statuses import leftOut, sizeWords
from ssmkit.scene.controls import fill
from ssmkit.scene.form import Part
from ssmkit.scene.jobs import Result
from ssmkit.scene.layouts import PLOT, THREE_D, split
from ssmkit.scene.plots import Plot
from ssmkit.scene.progress_row import ProgressRow
from ssmkit.study.build import Standing
from ssmkit.study.settings import Stage

WITH_PLOT = split("vertical", THREE_D, PLOT, shares=(6, 4))

FITTER = "ParticleNBPRegistration"


class ExplorePanel(ViewingPanel):
    def __init__(self, number: int, logic: SSMBuilderLogic, follower: Follower) -> None:
        ViewingPanel.__init__(self, number, _("Explore"), logic)
        self.step.badge.hide()  # there is nothing here to finish
        explorer = self.explorer = Explorer(logic, follower)
        self.view: ShapeView | None = None
        self.plot = Plot(logic.display.nodes)
        self.summary = self.label()
        self.returner = self.button(
            _("Back to the study's model"), _("Close the model that you opened"), self._onReturn
        )
        self.shapes = Part(self.column)
        self.modes = ModesPanel(self.shapes.column, self._onShaped, self._drawAll)
        self.plots = self.shapes.choice(_("Plot:"), _("The plot under the shape"), self._drawAll)
        self.progress = ProgressRow()
        self.progress.cancelRequested.connect(explorer.cancel)
        self.column.addWidget(self.progress)
        self.saving = SavePanel(self.column, self.modes.setPhase, self._onFilming)
        self.asking = QuestionsPanel(self.column, Questions(explorer), self._onFinding)
        self.tools = ToolsPanel(self.column, self.asking.questions, self.refresh)
        self.trainer = self.button(
            _("Train a model for new scans"),
            _("Learn from this study to find the structure in new scans, with its uncertainty"),
            self._onTrain,
        )
        self.plot.clicked.connect(self._onClicked)
        explorer.replaced.connect(self._onReplaced)
        explorer.worked.connect(self._onWorked)

    def standing(self) -> Standing:
        return self.logic.snapshot.standings[Stage.MODEL]

    def refresh(self) -> None:
        explorer = self.explorer
        if not self._entered:
            return
        self.tolerate(explorer.followStudy)
        if explorer.shaper and not self.view:
            self._take()
        self.summary.setText(self._account())
        self.returner.setVisible(bool(explorer.source and self.logic.study))
        hasModes = bool(explorer.shaper and explorer.shaper.whole.mode_count)
        # The sliders make way for a question, whose answer would otherwise be out of sight.
        self.shapes.contents.setVisible(hasModes and not self.asking.header.checked)
        self.saving.setAvailable(hasModes)
        self.progress.follow(bool(explorer.work), explorer.work)
        self.asking.refresh()
        self.tools.refresh()
        absent = "" if hasattr(slicer.modules, FITTER.lower()) else _("{name} is not installed.")
        self.trainer.setBlocked(explorer.jobReason() or absent.format(name=FITTER))

    def _onTrain(self) -> None:
        assert self.logic.study
        slicer.util.selectModule(FITTER)
        slicer.util.getModuleWidget(FITTER).trainFromStudy(self.logic.study.layout.folder)

    def _account(self) -> str:
        explorer = self.explorer
        if not explorer.shaper:
            return explorer.studyReason()
        model = explorer.shaper.whole
        whose = f"{explorer.source}:" if explorer.source else ""
        count = _("Subjects: {n}.").format(n=len(model.subjects)) if model.subjects else ""
        modes = _("Modes: {n}.").format(n=model.mode_count)
        out = "" if explorer.source else leftOut(self.logic.snapshot.verdicts.values())
        return " ".join(filter(None, [whose, count, modes, sizeWords(model.scaled), out]))

    def _take(self) -> None:
        shaper = self.explorer.shaper
        assert shaper
        self.logic.display.hideAll()
        self.modes.use(shaper)
        fill(self.plots, [(charts.NAMES[kind], str(kind)) for kind in charts.offered(shaper.whole)])
        self._drawPlot()
        self.view = self.saving.view = ShapeView(self.logic.display.nodes, shaper.whole.mean)
        self._draw()

    def _release(self) -> None:
        self.saving.stopFilming()
        self.modes.rest()
        if self.view:
            self.view.close()
        self.view = self.saving.view = None
        self.plot.remove()
        self._layout.giveBack()

    def _draw(self) -> None:
        shaper = self.explorer.shaper
        if not (self.view and shaper):
            return
        (self.asking if self.asking.isShowing else self.modes).draw(self.view)
        if self.plots.currentData == Kind.SCORES:
            scores = shaper.known.coefficients if shaper.known else shaper.coefficients
            x, y = charts.plane(shaper.whole, self.modes.mode)
            self.plot.move(charts.ON_SHOW, scores[x], scores[y])

    def _drawPlot(self) -> None:
        explorer, kind = self.explorer, Kind(self.plots.currentData)
        assert explorer.shaper
        model = explorer.shaper.whole
        self.plot.remove()
        alone = slicer.vtkMRMLLayoutNode.SlicerLayoutOneUp3DView
        self._layout.use(alone if kind is Kind.NONE else WITH_PLOT)
        if kind in (Kind.GENERALIZATION, Kind.SPECIFICITY):
            explorer.judge()
        if kind is Kind.SCORES:
            self.plot.show(charts.scoreChart(model, self.modes.mode))
        elif chart := charts.meritChart(model, kind, explorer.curves or {}):
            self.plot.show(chart)
        elif kind is Kind.GENERALIZATION and explorer.curves:
            self.warn(_("Generalization needs the scans of at least two persons."))

    def _drawAll(self) -> None:
        self._drawPlot()
        self._draw()
        self.refresh()

    def _onShaped(self) -> None:
        self.asking.yieldView()
        self._draw()

    def _onFinding(self) -> None:
        self.modes.rest()
        self._draw()
        self.refresh()

    def _onFilming(self, filming: bool) -> None:
        """The film is of the chosen mode about the shape on show, which comes back after it."""
        shaper = self.modes.shaper
        self.modes.rest()
        for part in (self.shapes, self.saving, self.asking, self.tools):
            part.contents.setEnabled(not filming)
        if filming:
            self._unfilmed = shaper.coefficients.copy(), shaper.subject
        else:
            shaper.coefficients, shaper.subject = self._unfilmed
            self._draw()

    def _onClicked(self, series: int, row: int) -> None:
        isSubject = self.plots.currentData == Kind.SCORES and series == charts.SUBJECTS
        if isSubject and not self.saving.recorder:
            self.modes.takeSubject(row)

    def _onReturn(self) -> None:
        self.explorer.useStudy()
        self.refresh()

    def _onReplaced(self) -> None:
        self._release()
        for part in (self.saving, self.asking):
            part.say("")

    def _onWorked(self, result: Result) -> None:
        if result.error:
            self.warn(result.error)
        elif result.messages:
            self.say(" ".join(result.messages))
        if self.view and self.explorer.curves:
            self._drawPlot()
            self._draw()
        self.refresh()
