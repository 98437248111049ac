"""The controls of a fix in the making, which take the place of the review's own."""

from typing import Any

from slicer.i18n import tr as _

from SSMBuilderLib.review.drag_tool import DragTool
from SSMBuilderLib.review.fixes import Drags, Landmarks
from SSMBuilderLib.review.landmark_tool import TWO_ROWS, LandmarkTool
from SSMBuilderLib.review.view import ReviewView
from ssmkit.io.meshes import read_mesh
from ssmkit.scene.controls import confirmed
from ssmkit.scene.form import Action, Part
from ssmkit.scene.layouts import BorrowedLayout
from ssmkit.scene.working import require


class FixPanel(Part):
    """`onEnded` follows applying or cancelling. A draft outlasts `suspend`."""

    def __init__(
        self, column: Any, view: ReviewView, layout: BorrowedLayout, onEnded: Action
    ) -> None:
        Part.__init__(self, column)
        self.view, self.reviewer, self._layout, self._onEnded = view, view.reviewer, layout, onEnded
        self.draft: Landmarks | Drags | None = None
        self.tool: LandmarkTool | DragTool | None = None
        self.applier, self.remover, _canceller = self.buttons(
            (_("Apply"), _("Redo this subject alone, in the background"), self._apply),
            (_("Remove last"), _("Take back the last point"), self._removeLast),
            (_("Discard"), _("Leave the subject as it is"), self._end),
        )
        self.title, self.advice = self.label(), self.label()
        self.column.addWidget(self.notice)  # last, so that a warning moves no button

    def begin(self, landmarks: bool) -> None:
        reviewer, scan = self.reviewer, self.view.scan
        require(reviewer.reason() if landmarks else reviewer.surfaceReason())
        require("" if scan else _("The scan could not be read, so it cannot be fixed."))
        assert scan and reviewer.logic.outline
        template, mean = read_mesh(reviewer.study.layout.surface), reviewer.logic.outline.mean.grid
        if landmarks:
            subject = reviewer.logic.snapshot.subjects[reviewer.subject]
            self.draft = Landmarks(subject, template, mean, scan.grid)
        elif reviewer.case:
            self.draft = Drags(reviewer.case.mesh, template, mean, reviewer.review.pins)
        self._madeFor = self._basis()
        self.say("")
        self.resume()

    def resume(self) -> None:
        if self.draft and self._madeFor != self._basis():
            self.draft = None
        if isinstance(self.draft, Landmarks):
            self._layout.use(TWO_ROWS)
            self.tool = LandmarkTool(self.draft, self.view, self._edit)
        elif self.draft:
            self.tool = DragTool(self.draft, self.view, self.refresh)

    def suspend(self) -> None:
        if self.tool:
            self.tool.close()
        self.tool = None

    def refresh(self) -> None:
        self.contents.setVisible(bool(self.tool))
        if self.tool and self.draft:
            self.tool.redraw()
            isPairs = isinstance(self.draft, Landmarks)
            title = _("Fixing {subject}.").format(subject=self.reviewer.subject)
            if isPairs and self.reviewer.review.pins:
                title += " " + _("These pairs replace its earlier fixes.")
            self.title.setText(title)
            self.advice.setText(self.tool.advice())
            self.applier.setBlocked(self.draft.reason())
            self.remover.setBlocked(_("There is no point yet.") if self.draft.isEmpty else "")

    def _basis(self) -> tuple[object, ...]:
        """A draft holds only for the scan, and the template, on which it was made."""
        reviewer = self.reviewer
        subject = reviewer.logic.snapshot.subjects.get(reviewer.subject)
        return subject, reviewer.study.layout.surface.stat().st_mtime_ns

    def _edit(self, action: Action) -> None:
        self.attempt(action)
        if self.draft and not self.notice.text and (doubt := self.draft.doubt()):
            self.warn(doubt)
        self.refresh()

    def _removeLast(self) -> None:
        if self.draft:
            self._edit(self.draft.removeLast)

    def _apply(self) -> None:
        if self.draft and (
            not (doubt := self.draft.doubt()) or confirmed(doubt, _("Apply anyway"))
        ):
            self.reviewer.fix(self.draft.pins())
            self._end()

    def _end(self) -> None:
        self.suspend()
        self.draft = None
        self._onEnded()
