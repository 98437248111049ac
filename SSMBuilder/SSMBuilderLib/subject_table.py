"""The list of a study's subjects, with how each has fared."""

from collections.abc import Callable

import qt
from slicer.i18n import tr as _

from SSMBuilderLib.logic import SSMBuilderLogic
from ssmkit.scene.controls import plain_tip, silenced
from ssmkit.study.quality import Status

PROBLEM_COLOUR = (220, 38, 38, 55)
WORDS = {Status.OK: _("Matched"), Status.ACCEPTED: _("Accepted")}
DOUBTS = {
    Status.CHECK: _("To check"),
    Status.HELD_BACK: _("Held back"),
    Status.EXCLUDED: _("Excluded"),
    Status.FAILED: _("Failed"),
}


class SubjectTable:
    def __init__(self, logic: SSMBuilderLogic, onSelected: Callable[[], None]) -> None:
        self.logic, self._ids = logic, list[str]()
        view = self.view = qt.QTableWidget(0, 3)
        view.setToolTip(_("Click a scan to see it. Shift-click or Ctrl-click to select several."))
        view.setHorizontalHeaderLabels([_("Subject"), _("Prepared"), _("Status")])
        view.setSelectionBehavior(qt.QAbstractItemView.SelectRows)
        view.setSelectionMode(qt.QAbstractItemView.ExtendedSelection)
        view.setEditTriggers(qt.QAbstractItemView.NoEditTriggers)
        view.setShowGrid(False)
        view.setWordWrap(False)
        view.setTextElideMode(qt.Qt.ElideMiddle)  # ids tend to differ at their ends
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 6)
        view.horizontalHeader().setSectionResizeMode(qt.QHeaderView.ResizeToContents)
        view.horizontalHeader().setSectionResizeMode(0, qt.QHeaderView.Stretch)
        view.setMinimumHeight(200)
        view.itemSelectionChanged.connect(onSelected)

    def selected(self) -> list[str]:
        rows = sorted(index.row() for index in self.view.selectionModel().selectedRows())
        return [self._ids[row] for row in rows]

    def select(self, name: str) -> None:
        if name in self._ids:
            self.view.selectRow(self._ids.index(name))

    def status(self, name: str) -> tuple[str, str]:
        """A word or two, and the reason if something is wrong."""
        snapshot, result = self.logic.snapshot, self.logic.result
        verdict = snapshot.verdicts.get(name)
        if verdict and verdict.status in DOUBTS:
            return DOUBTS[verdict.status], verdict.reason
        # Only the job's own messages tell of a scan that failed as early as the mean image.
        for message in result.messages if result else ():
            if message.startswith(opening := f"Skipped {name}. "):
                return _("Failed"), message.removeprefix(opening)
        if not snapshot.subjects[name].path.exists():
            return _("File missing"), _("Its file has been moved or deleted. Add it again.")
        if not verdict and snapshot.meanIsCurrent and name not in snapshot.meanMembers:
            return _("Not in mean"), _("It could not be read, or is unlike the other scans.")
        return WORDS[verdict.status] if verdict else "", ""

    def refresh(self) -> None:
        subjects = self.logic.snapshot.subjects
        with silenced(self.view):
            if list(subjects) != self._ids:
                self.view.clearSelection()
                self._ids = list(subjects)
                self.view.setRowCount(len(subjects))
            for row, subject in enumerate(subjects.values()):
                changes = [_("cropped")] * bool(subject.box) + [_("mirrored")] * subject.mirrored
                status, reason = self.status(subject.id)
                for column, text in enumerate((subject.id, ", ".join(changes), status)):
                    self._setCell(row, column, text, reason)

    def _setCell(self, row: int, column: int, text: str, problem: str) -> None:
        item = self.view.item(row, column)
        if item is None or (item.text(), item.toolTip()) != (text, plain_tip(problem or text)):
            item = qt.QTableWidgetItem(text)
            item.setToolTip(plain_tip(problem or text))
            if problem:
                item.setBackground(qt.QBrush(qt.QColor(*PROBLEM_COLOUR)))
            self.view.setItem(row, column, item)
