"""A table with a row for each subject."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import qt

from SSMBuilderLib.statuses import Tint
from ssmkit.scene.controls import plain_tip, silenced


class Row(NamedTuple):
    """`cells` follow the subject's id."""

    cells: Sequence[str]
    tip: str = ""
    tint: Tint | None = None


class IdTable:
    def __init__(self, headings: list[str], tip: str, onSelected: Callable[[], None]) -> None:
        self._rows: dict[str, Row] = {}
        view = self.view = qt.QTableWidget(0, len(headings))
        view.setToolTip(tip)
        view.setHorizontalHeaderLabels(headings)
        view.setSelectionBehavior(qt.QAbstractItemView.SelectRows)
        view.setEditTriggers(qt.QAbstractItemView.NoEditTriggers)
        view.setShowGrid(False)
        view.setWordWrap(False)
        view.setTextElideMode(qt.Qt.ElideMiddle)  # ids tend to differ at their ends
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 6)
        view.horizontalHeader().setSectionResizeMode(qt.QHeaderView.ResizeToContents)
        view.horizontalHeader().setSectionResizeMode(0, qt.QHeaderView.Stretch)
        view.itemSelectionChanged.connect(onSelected)

    def selected(self) -> list[str]:
        ids = list(self._rows)
        return [ids[k] for k in sorted(i.row() for i in self.view.selectionModel().selectedRows())]

    def select(self, name: str) -> None:
        if name in self._rows:
            self.view.selectRow(list(self._rows).index(name))

    def setRows(self, rows: Mapping[str, Row]) -> None:
        with silenced(self.view):
            if list(rows) != list(self._rows):
                self.view.clearSelection()
                self.view.setRowCount(len(rows))
                self._rows = {}
            for index, (name, row) in enumerate(rows.items()):
                if row != self._rows.get(name):
                    self._fill(index, name, row)
            self._rows = dict(rows)

    def _fill(self, index: int, name: str, row: Row) -> None:
        for column, text in enumerate((name, *row.cells)):
            item = qt.QTableWidgetItem(text)
            item.setToolTip(plain_tip(row.tip or text))
            if row.tint:
                item.setBackground(qt.QBrush(qt.QColor(*row.tint)))
            self.view.setItem(index, column, item)
