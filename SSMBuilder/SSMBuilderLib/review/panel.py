"""Step 5: every subject's surface on its own scan, worst first."""

import slicer
from slicer.i18n import tr as _

from SSMBuilderLib.display import SCAN
from SSMBuilderLib.follower import Follower
from SSMBuilderLib.logic import SSMBuilderLogic, Task
from SSMBuilderLib.panel import ViewingPanel
from SSMBuilderLib.review.errors_panel import ErrorsPanel
from SSMBuilderLib.review.fix_panel import FixPanel
from SSMBuilderLib.review.report import ReportOpener
from SSMBuilderLib.review.reviewer import DECIDED, Reviewer
from SSMBuilderLib.review.subject_panel import SubjectPanel
from SSMBuilderLib.review.view import SCAN_VIEWS, ReviewView
from SSMBuilderLib.statuses import leftOut
from ssmkit.scene.captions import Caption
from ssmkit.scene.controls import show_text
from ssmkit.scene.form import Part
from ssmkit.scene.layouts import PLOT, THREE_D, slice_view, split
from ssmkit.scene.progress_row import ProgressRow
from ssmkit.scene.scan_watch import ScanWatch
from ssmkit.scene.views import three_d_view
from ssmkit.study.build import Standing
from ssmkit.study.settings import Stage

WITH_PLOT = split(
    "vertical",
    split("horizontal", PLOT, THREE_D, shares=(6, 3)),
    split("horizontal", *map(slice_view, SCAN_VIEWS)),
)


class ReviewPanel(ViewingPanel):
    def __init__(self, number: int, logic: SSMBuilderLogic, follower: Follower) -> None:
        ViewingPanel.__init__(self, number, _("Review"), logic)
        self.follower, self.reviewer = follower, Reviewer(logic, follower)
        self.view, self.report = ReviewView(self.reviewer), ReportOpener(follower)
        self._caption: Caption | None = None  # there is one while the views are the review's
        self._watch = ScanWatch(lambda: logic.display.nodes.get(SCAN), self._onDisplaced)
        self.obstacle = self.label()
        self.subjects = SubjectPanel(self.column, self.view, self._onFix)
        self.fix = FixPanel(self.column, self.view, self._layout, self._arrange)
        self.cohort = Part(self.column)
        self.summary = self.cohort.label()
        self.updater = self.cohort.button(
            _("Update the model"),
            _("Follow the decisions and fixes so far"),
            lambda: follower.request(atOnce=True),
        )
        self.reporter = self.cohort.button(
            _("Open the report"), _("One page on the whole study, in your browser"), self._onReport
        )
        self.errors = ErrorsPanel(self.cohort.column, self.reviewer, self._arrange)
        # Down here, where its coming and going moves none of the review's controls.
        self.progress = ProgressRow()
        self.progress.cancelRequested.connect(logic.cancel)
        self.column.addWidget(self.progress)
        self.column.addWidget(self.notice)
        logic.progressed.connect(self.progress.showProgress)
        logic.switched.connect(self._onSwitched)
        self.reviewer.moved.connect(self._onMoved)
        self.reviewer.remade.connect(self._onRemade)

    def standing(self) -> Standing:
        """That nothing is flagged does not mean that anyone has looked."""
        snapshot = self.logic.snapshot
        isBegun = any(v.status in DECIDED for v in snapshot.verdicts.values())
        isOpen = self.follower.reason() or self.reviewer.undecided() or snapshot.due
        return Standing.DONE if isBegun and not isOpen else Standing.TO_DO

    def refresh(self) -> None:
        ViewingPanel.refresh(self)
        logic, reviewer, blocked = self.logic, self.reviewer, self.reviewer.reason()
        if self._caption and (blocked or not reviewer.subject):
            self._release()
        if self._entered and not blocked and not self._caption:
            self.tolerate(self._take)
        show_text(self.obstacle, blocked)
        isListing = bool(self._caption and not self.fix.tool)
        for part in (self.subjects, self.cohort):
            part.contents.setVisible(isListing)
        self.subjects.setKeysEnabled(isListing)
        self.fix.refresh()
        self.progress.follow(logic.task is Task.FOLLOW, _("Updating the model..."))
        if not self._caption:
            return
        self.subjects.refresh()
        self.errors.refresh()
        self._caption.setText(self._title() if isListing else "")
        verdicts = logic.snapshot.verdicts.values()
        counts = _("In the model: {used} of {count}. Waiting for your decision: {open}.").format(
            used=sum(verdict.in_model for verdict in verdicts),
            count=len(logic.snapshot.subjects),
            open=len(reviewer.undecided()),
        )
        self.summary.setText(f"{counts} {leftOut(verdicts)}".strip())
        isStale = logic.snapshot.standings[Stage.MODEL] is not Standing.DONE
        self.updater.setVisible(isStale and not self.follower.busy)
        self.reporter.setBlocked(_("It opens in a moment.") if self.report.waiting else "")

    def exit(self) -> None:
        ViewingPanel.exit(self)
        self.subjects.setKeysEnabled(False)
        self.follower.hurry()

    def _title(self) -> str:
        name, order = self.reviewer.subject, self.reviewer.order
        place = _("{n} of {count}").format(n=order.index(name) + 1, count=len(order))
        return f"{name}\n{self.subjects.status(name)}, {place}"

    def _take(self) -> None:
        self._useLayout()
        self.logic.display.hideAll()
        self.view.remove()
        self.reviewer.begin()
        self._caption = Caption(three_d_view())
        self.subjects.tolerate(self.view.showSubject)
        self._drawPlot()
        self.fix.resume()
        self._watch.input.start()

    def _release(self) -> None:
        if self._caption:
            self._watch.input.stop()
            self._caption.remove()
            self._caption = None
            self.fix.suspend()
            self.errors.undraw()
            self.view.remove()
        self._layout.giveBack()

    def _useLayout(self) -> None:
        usual = slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpView
        self._layout.use(WITH_PLOT if self.errors.wantsPlot else usual)

    def _drawPlot(self) -> None:
        if self._layout.isUsing(WITH_PLOT):
            self.errors.draw()
        else:
            self.errors.undraw()

    def _arrange(self) -> None:
        hasMoved = not self._layout.isUsing(slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpView)
        self._useLayout()
        self._drawPlot()
        self.view.showSurface(isNew=hasMoved or self.errors.wantsPlot)
        self.refresh()

    def _onFix(self, landmarks: bool) -> None:
        self.errors.undraw()
        self.fix.begin(landmarks)
        self.refresh()

    def _onReport(self) -> None:
        self.report.open()
        self.refresh()

    def _onMoved(self) -> None:
        if self._caption:
            self.subjects.tolerate(self.view.showSubject)
            self.refresh()

    def _onDisplaced(self) -> None:
        self._release()
        self.refresh()
        self.subjects.say(_("The review needs the views. Close this step to see another volume."))

    def _onRemade(self, isNew: bool) -> None:
        if self._caption and not self.fix.tool:
            self.view.showSurface(isNew)

    def _onSwitched(self) -> None:
        self._release()
        self.fix.draft = None
        for part in (self.subjects, self.cohort, self.errors):
            part.say("")
