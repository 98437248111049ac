"""Groups and regression, drawn on the mean shape."""

from pathlib import Path
from typing import Any

import numpy as np
import qt
from slicer.i18n import tr as _

from SSMBuilderLib.explore.questions import Questions
from SSMBuilderLib.explore.view import ShapeView
from SSMBuilderLib.statuses import listed, sizeWords
from ssmkit.scene.colours import Palette, Scale
from ssmkit.scene.controls import chosen, fill, row, show_text, ticked
from ssmkit.scene.form import Action, Fold, Part
from ssmkit.shape.variables import Kind

READINGS = {Kind.GROUPS: _("Read as groups"), Kind.NUMBERS: _("Read as amounts")}
SIDE_BY_SIDE = "row"  # the other entries are phrases


class QuestionsPanel(Fold):
    """While it `isShowing`, the 3D view is for its finding. `redraw` has `draw` called."""

    def __init__(self, column: Any, questions: Questions, redraw: Action) -> None:
        tip = _("Does shape differ between groups, or change with age or the like?")
        Fold.__init__(self, column, _("Groups and trends"), tip)
        self.questions, self._redraw, self.covariates = questions, redraw, list[str]()
        self.effect = self.choice(
            _("Test:"), _("A column of groups, such as diagnosis, or of numbers"), self.refresh
        )
        self.adjusted = self.label()
        self.tabler, self.adjuster, self.asker = self.buttons(
            (
                _("Add a table..."),
                _('A CSV file with a column "id" and any others. "person" joins repeated scans.'),
                self._onTable,
            ),
            (_("Adjust for..."), _("Columns whose effect is to be taken out"), self._onAdjust),
            (_("Run the test"), _("A permutation test, corrected for all points"), self._onAsk),
        )
        self.column.addWidget(self.notice)
        self.answer = Part(self.column)
        self.headline = self.answer.label()
        self.shown = self.answer.choice(_("Show:"), _("What the 3D view shows"), redraw)
        self.masked = self.checkBox(
            _("Colour only where significant"),
            _("Leave white what may be chance, at a corrected p of 0.05"),
            lambda wanted: redraw(),
        )
        self.answer.column.addLayout(row(self.masked))
        self.details = self.answer.label()
        self.details.setTextInteractionFlags(qt.Qt.TextSelectableByMouse)
        questions.answered.connect(self._onAnswered)
        self.header.toggled.connect(lambda: redraw())

    @property
    def isShowing(self) -> bool:
        return bool(self.questions.finding and self.header.checked)

    def yieldView(self) -> None:
        self.header.setChecked(False)

    def refresh(self) -> None:
        questions, finding = self.questions, self.questions.finding
        columns, blocked = questions.columns(), questions.explorer.jobReason()
        fill(self.effect, [(name, name) for name in columns])
        others = [name for name in columns if name != self.effect.currentData]
        self.covariates = [name for name in self.covariates if name in others]
        adjusted = _("Adjusted for: {names}").format(names=", ".join(self.covariates))
        lacking = "" if columns else _("Add a table of groups, ages or the like first.")
        show_text(self.adjusted, blocked or lacking or adjusted * bool(self.covariates))
        self.tabler.setBlocked(blocked)
        self.adjuster.setBlocked(blocked or ("" if others else _("There is no other column.")))
        self.asker.setBlocked(blocked or lacking)
        self.answer.contents.setVisible(bool(finding))
        if finding:
            entries = [(name, name) for name in finding.outward_mm]
            entries += [(_("The shapes side by side"), SIDE_BY_SIDE)]
            fill(self.shown, entries)
            self.headline.setText(finding.headline())
            where = _("Saved in the study folder, under statistics.")
            self.details.setText(f"{finding.details}\n{where}")

    def draw(self, view: ShapeView) -> None:
        finding, shaper = self.questions.finding, self.questions.explorer.shaper
        assert finding and shaper
        changes, name = finding.outward_mm, self.shown.currentData
        scale = Scale.reaching(_("Outward (mm)"), Palette.SIGNED, np.array(list(changes.values())))
        kept = finding.significant if self.masked.checked else np.ones(len(finding.significant))
        if name == SIDE_BY_SIDE:
            values = [0 * kept, *(kept * change for change in changes.values())]
            view.showRow(finding.shapes, scale, dict(zip(finding.shapes, values, strict=True)))
            name = _("Coloured by the difference from the first")
        else:
            view.show(shaper.whole.mean, scale, kept * changes[name])
            view.showPins([])
        isMasked = self.masked.checked
        where = _("Only where significant.") if isMasked else _("Everywhere, significant or not.")
        view.caption.setText(f"{name}\n{where} {sizeWords(shaper.whole.scaled)}")

    def _onTable(self) -> None:
        kinds = _("Tables (*.csv *.tsv)")
        if table := qt.QFileDialog.getOpenFileName(self.contents, _("Choose a table"), "", kinds):
            if strangers := self.questions.addTable(Path(table)):
                self.warn(_("These rows match no subject: {ids}.").format(ids=listed(strangers)))
            self._redraw()

    def _onAdjust(self) -> None:
        others = [name for name in self.questions.columns() if name != self.effect.currentData]
        question = _("Tick the columns whose effect on shape is to be taken out.")
        before = [others.index(name) for name in self.covariates]
        if (meant := ticked(question, others, _("Adjust"), before)) is not None:
            self.covariates = [others[k] for k in meant]
        self.refresh()

    def _onAsk(self) -> None:
        effect, kinds = self.effect.currentData, {}
        for name in (effect, *self.covariates):
            why, ways = self.questions.ambiguity(name)
            if ways:
                if (answer := chosen(why, [READINGS[way] for way in ways])) is None:
                    return
                kinds[name] = ways[answer]
        self.questions.ask(effect, self.covariates, kinds)
        self._redraw()

    def _onAnswered(self, error: str) -> None:
        self.warn(error)
        self.refresh()
        self.shown.setCurrentIndex(0)
        self._redraw()
