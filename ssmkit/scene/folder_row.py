"""A line of a form on which the user chooses a folder."""

from collections.abc import Callable
from pathlib import Path

import qt
import slicer
from slicer.i18n import tr as _

from ssmkit.scene.controls import plain_label, plain_tip, row
from ssmkit.scene.form import Form


def folder_to_use(title: str) -> Path | None:
    answer = qt.QFileDialog.getExistingDirectory(slicer.util.mainWindow(), title)
    return Path(answer) if answer else None


class FolderRow:
    """`onChosen` follows the user's choices alone."""

    def __init__(self, form: Form, title: str, tip: str, onChosen: Callable[[Path], object]):
        self._title, self._tip, self._onChosen = title, tip, onChosen
        self.label, self.button = plain_label(), qt.QPushButton(_("Choose..."))
        self.button.setToolTip(tip)
        self.button.clicked.connect(form.slot(self._choose))
        line = row(self.label, self.button)
        line.setStretch(0, 1)
        form.column.addLayout(line)
        self.showFolder(None)

    def showFolder(self, folder: Path | None) -> None:
        self.folder = folder
        self.label.setText(f"{self._title}: {folder.name if folder else _('not chosen')}")
        self.label.setToolTip(plain_tip(str(folder)) if folder else self._tip)

    def _choose(self) -> None:
        if folder := folder_to_use(self._tip):
            self.showFolder(folder)
            self._onChosen(folder)
