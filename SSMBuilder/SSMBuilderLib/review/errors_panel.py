"""True errors, where the user has reference labels (Heitz 2005, Figure 4)."""

from typing import Any

import numpy as np
from slicer.i18n import tr as _

from SSMBuilderLib.review.reviewer import Reviewer
from ssmkit.scene.controls import show_text
from ssmkit.scene.folder_row import folder_to_use
from ssmkit.scene.form import Action, Fold
from ssmkit.scene.plots import BLUE, GREY, Chart, Plot, Series
from ssmkit.study.quality import Verdict

APART = 0.15  # of the step between two subjects
ROWS = 3  # of a subject in a series: its mean, its 90th percentile, and a gap in the line


class ErrorsPanel(Fold):
    """`onToggled` must make room for the plot, and then call `draw`."""

    def __init__(self, column: Any, reviewer: Reviewer, onToggled: Action) -> None:
        tip = _("Measure the surfaces against labels that you trust")
        Fold.__init__(self, column, _("True errors"), tip)
        self.reviewer, self.plot = reviewer, Plot(reviewer.logic.display.nodes)
        self._drawn: list[Verdict] | None = None
        self.summary = self.label()
        self.chooser = self.button(
            _("Reference labels..."),
            _("A folder of label images, each named as its subject is"),
            self._choose,
        )
        self.plotted = self.checkBox(
            _("Plot the errors"),
            _("Each subject's error before and after refinement. Click a dot to go there."),
            lambda wanted: onToggled(),
        )
        self.column.addWidget(self.plotted)
        self.plot.clicked.connect(lambda series, row: self.attempt(lambda: self._goTo(row)))

    @property
    def wantsPlot(self) -> bool:
        return bool(self.plotted.checked and self.measured())

    def measured(self) -> list[Verdict]:
        """In the review's order."""
        verdicts = map(self.reviewer.logic.snapshot.verdicts.get, self.reviewer.order)
        return [verdict for verdict in verdicts if verdict and verdict.error_mm is not None]

    def refresh(self) -> None:
        self.chooser.setBlocked(self.reviewer.logic.changeReason())
        self.plotted.setVisible(bool(measured := self.measured()))
        text = ""
        if kept := [verdict for verdict in measured if verdict.in_model]:
            after, _high, before, _highBefore = _errors(kept).mean(axis=0)
            text = _(
                "Mean error of the {count} labelled subjects in the model: {before:.2f} mm before "
                "refinement, and {after:.2f} mm after it."
            ).format(count=len(kept), before=before, after=after)
        show_text(self.summary, text)
        if self._drawn is not None and self._drawn != measured:
            self.draw()

    def draw(self) -> None:
        self._drawn = self.measured()
        errors, places = _errors(self._drawn), np.arange(1, len(self._drawn) + 1).repeat(ROWS)
        labels = [verdict.subject for verdict in self._drawn for _row in range(ROWS)]
        series = [
            Series(name, places + shift, _gapped(pairs), colour, True, marker, 6, labels)
            for name, shift, pairs, colour, marker in (
                (_("Before refinement"), -APART, errors[:, 2:], GREY, "square"),
                (_("After"), APART, errors[:, :2], BLUE, "circle"),
            )
        ]
        titles = _("From mean error to 90th percentile"), _("Subjects, in the list's order")
        self.plot.show(Chart(*titles, _("Error (mm)"), series, [(0, 0)]))

    def undraw(self) -> None:
        self._drawn = None
        self.plot.remove()

    def _goTo(self, row: int) -> None:
        if self._drawn and self._drawn[row // ROWS].subject != self.reviewer.subject:
            self.reviewer.goTo(self._drawn[row // ROWS].subject)

    def _choose(self) -> None:
        if folder := folder_to_use(_("Choose the folder of reference labels")):
            self.reviewer.setReferences(folder)


def _errors(verdicts: list[Verdict]) -> Any:
    rows = [
        (v.error_mm, v.error_p90_mm, v.unrefined_error_mm, v.unrefined_error_p90_mm)
        for v in verdicts
    ]
    return np.array(rows, float).reshape(-1, 4)


def _gapped(pairs: Any) -> Any:
    return np.column_stack([pairs, np.full(len(pairs), np.nan)]).ravel()
