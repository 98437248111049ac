"""A table whose rows are chosen with a click or the arrow keys."""

from collections.abc import Callable, Sequence

import qt

from ssmkit.scene.controls import plain_tip, silenced

HEIGHT = 150


class Listing:
    """`onChosen` is given the row, for the user's choices alone."""

    def __init__(self, headings: Sequence[str], tip: str, onChosen: Callable[[int], object]):
        self._rows: Sequence[Sequence[str]] = []
        view = self.view = qt.QTableWidget()
        view.setColumnCount(len(headings))
        view.setHorizontalHeaderLabels(list(headings))
        view.setToolTip(tip)
        view.setFixedHeight(HEIGHT)
        view.setEditTriggers(qt.QAbstractItemView.NoEditTriggers)
        view.setSelectionBehavior(qt.QAbstractItemView.SelectRows)
        view.setSelectionMode(qt.QAbstractItemView.SingleSelection)
        view.setWordWrap(False)  # or a name that is too long would vanish whole
        view.horizontalHeader().setSectionResizeMode(qt.QHeaderView.Stretch)
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 6)
        view.itemSelectionChanged.connect(
            lambda: view.selectedItems() and onChosen(view.currentRow())
        )

    def showRows(self, rows: Sequence[Sequence[str]], chosen: int | None) -> None:
        with silenced(self.view):
            if rows != self._rows:
                self.view.setRowCount(len(rows))
                for number, cells in enumerate(rows):
                    for column, text in enumerate(cells):
                        item = qt.QTableWidgetItem(text)
                        item.setToolTip(plain_tip(text))
                        self.view.setItem(number, column, item)
            self._rows = rows
            if chosen is None:
                self.view.clearSelection()
            else:
                self.view.selectRow(chosen)
