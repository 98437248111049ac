"""The list, worst first, and what can be done with the subject on show."""

from collections.abc import Callable
from typing import Any

import qt
from slicer.i18n import tr as _

from SSMBuilderLib.id_table import IdTable, Row
from SSMBuilderLib.review.view import Measure, ReviewView
from SSMBuilderLib.statuses import TINTS, WORDS, explained
from ssmkit.scene.controls import fill, shortcut, silenced
from ssmkit.scene.form import Part
from ssmkit.study.reviews import Decision

LIST_HEIGHT = 150


class SubjectPanel(Part):
    """`onFix` is told whether the fix is to be by landmarks."""

    def __init__(self, column: Any, view: ReviewView, onFix: Callable[[bool], None]) -> None:
        Part.__init__(self, column)
        reviewer = self.reviewer = view.reviewer
        self.view, self._onFix = view, onFix
        # These come first, so that no text of changing length moves them under the mouse.
        self.back, self.onward, self.accepter, self.excluder = self.buttons(
            (_("Back (P)"), _("The previous subject"), lambda: self._step(-1)),
            (_("Next (N)"), _("The next subject, with no decision"), lambda: self._step(1)),
            (_("Accept (A)"), _("Have it in the model, and go on"), self._accept),
            (_("Exclude (X)"), _("Leave it out of the model, and go on"), self._exclude),
        )
        self.table = IdTable(
            [_("Subject"), _("Status"), _("Risk"), _("Note")],
            _("Worst first. Risk runs from 0 to 1. Click a subject to see it."),
            self.slot(self._onSelected),
        )
        self.table.view.setSelectionMode(qt.QAbstractItemView.SingleSelection)
        self.table.view.setFixedHeight(LIST_HEIGHT)
        self.column.addWidget(self.table.view)
        self.note = qt.QLineEdit()
        self.note.setPlaceholderText(_("Note"))
        self.note.setToolTip(_("Saved as you type, and shown in the report. Enter ends it."))
        self.note.textEdited.connect(self.slot(lambda: reviewer.setNote(self.note.text)))
        self.note.returnPressed.connect(lambda: self.table.view.setFocus())
        self.column.addWidget(self.note)
        self._addLooks()
        self.pairer, self.dragger, self.undoer = self.buttons(
            (
                _("Fix by landmarks"),
                _("For a surface in the wrong place: show where a few points belong"),
                lambda: self._onFix(True),
            ),
            (
                _("Fix by dragging"),
                _("For a surface that is off here and there: drag it onto the edge"),
                self._onDrag,
            ),
            (_("Undo fix"), _("Redo this subject without its last fix"), reviewer.undoFix),
        )
        self.column.addWidget(self.notice)
        self.detail = self.label()
        self.clearer = self.button(
            _("Take back the decision"),
            _("Let the automatic check decide on this subject again"),
            lambda: reviewer.decide(Decision.NONE),
        )
        buttons = (self.back, self.onward, self.accepter, self.excluder, self.jumper)
        controls = [*(guarded.button for guarded in buttons), self.before, self.outlined]
        self._keys = [shortcut(*pair) for pair in zip("PNAXWBO", controls, strict=True)]

    def setKeysEnabled(self, enabled: bool) -> None:
        for key in self._keys:
            key.setEnabled(enabled)

    def refresh(self) -> None:
        reviewer, blocked = self.reviewer, self.reviewer.surfaceReason()
        self.table.setRows({name: self._row(name) for name in reviewer.order})
        with silenced(self.table.view):
            if self.table.selected() != [reviewer.subject]:
                self.table.select(reviewer.subject)
        if self.note.text != reviewer.review.note:
            self.note.setText(reviewer.review.note)
        self.accepter.setBlocked(blocked)
        self.dragger.setBlocked(blocked)
        unknown = _("This is not known for this subject.") if self.view.values() is None else ""
        self.jumper.setBlocked(blocked or unknown)
        self.undoer.setBlocked("" if reviewer.review.pins else _("This subject has no fix."))
        self.clearer.setVisible(reviewer.review.decision is not Decision.NONE)
        measures = [(_("Doubt"), Measure.DOUBT), (_("Refinement's move"), Measure.TRAVEL)]
        if any(v.error_mm is not None for v in reviewer.logic.snapshot.verdicts.values()):
            measures.append((_("True error"), Measure.ERROR))
        fill(self.measure, [(text, str(measure)) for text, measure in measures])
        if self.view.measure != self.measure.currentData:
            self._restyle()
        self.detail.setText(self._account())

    def status(self, name: str) -> str:
        snapshot = self.reviewer.logic.snapshot
        if name in snapshot.due:
            return str(_("Being redone") if self.reviewer.follower.busy else _("Out of date"))
        return WORDS[snapshot.verdicts[name].status] if name in snapshot.verdicts else ""

    def _addLooks(self) -> None:
        self.measure = self.choice(
            _("Colour:"), _("Blue is good, and yellow to orange is worth a look"), self._restyle
        )
        self.outlined = self.checkBox(
            _("Outline (O)"), _("Hide it to see the edge under it"), lambda on: self._restyle()
        )
        self.outlined.setChecked(True)
        self.before = self.checkBox(
            _("Unrefined (B)"),
            _("Also show the outline from before refinement, in pink"),
            lambda on: self._restyle(),
        )
        (self.jumper,) = self.buttons(
            (
                _("Worst spot (W)"),
                _("Go to where the colour is worst. Press again for the next worst."),
                self.view.jumpToWorst,
            ),
            before=(self.outlined, self.before),
        )

    def _restyle(self) -> None:
        view = self.view
        view.measure = Measure(self.measure.currentData)
        view.showsBefore, view.showsSurface = self.before.checked, self.outlined.checked
        view.restyle()
        self.refresh()

    def _row(self, name: str) -> Row:
        snapshot = self.reviewer.logic.snapshot
        verdict = snapshot.verdicts.get(name)
        if not verdict or name in snapshot.due:
            return Row([self.status(name), "", ""])
        cells = [self.status(name), f"{verdict.risk:.2f}", _("yes") * bool(verdict.note)]
        return Row(cells, f"{explained(verdict)} {verdict.note}".strip(), TINTS.get(verdict.status))

    def _account(self) -> str:
        reviewer, verdict = self.reviewer, self.reviewer.verdict
        if reviewer.isDue or not verdict:
            return str(_("The new surface will show here. You can go on with others meanwhile."))
        lines = [explained(verdict) or _("The automatic check found nothing.")]
        if verdict.error_mm is not None:
            error = _("True error: {error_mm:.2f} mm, and 90% is within {error_p90_mm:.2f} mm.")
            lines.append(error.format(**vars(verdict)))
        if pins := reviewer.review.pins:
            lines.append(_("Points that you fixed: {count}.").format(count=len(pins)))
        return " ".join(lines)

    def _onDrag(self) -> None:
        self.outlined.setChecked(True)  # a fix has no control that would bring it back
        self._restyle()
        self._onFix(False)

    def _onSelected(self) -> None:
        for name in self.table.selected():
            self.reviewer.goTo(name)

    def _step(self, by: int) -> None:
        if not self.reviewer.step(by):
            self.say(_("This is the last subject.") if by > 0 else _("This is the first subject."))

    def _accept(self) -> None:
        self.reviewer.decide(Decision.ACCEPT)
        self._step(1)

    def _exclude(self) -> None:
        self.reviewer.decide(Decision.EXCLUDE)
        self._step(1)
