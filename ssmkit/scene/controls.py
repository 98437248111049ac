"""Stock widgets, set up as every panel wants them."""

import html
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _

from ssmkit.errors import InputError


def plain_label(text: str = "") -> Any:
    """It wraps, and shows a name such as <b>.nrrd as it is written."""
    label = qt.QLabel()
    label.setTextFormat(qt.Qt.PlainText)
    label.setWordWrap(True)
    label.setMinimumWidth(1)  # or one long word, such as a path, would widen the whole panel
    label.setText(text)
    return label


def show_text(label: Any, text: str) -> None:
    """A label with nothing to say takes no room."""
    label.setText(text)
    label.setVisible(bool(text))


def plain_tip(text: str) -> str:
    """A tooltip for text that a user wrote, since Qt would read markup in it."""
    return f"<qt>{html.escape(text)}</qt>"


def row(*widgets: Any) -> Any:
    layout = qt.QHBoxLayout()
    for widget in widgets:
        layout.addWidget(widget)
    return layout


def combo_box(tip: str) -> Any:
    combo = qt.QComboBox()
    combo.setToolTip(tip)
    combo.setSizeAdjustPolicy(qt.QComboBox.AdjustToMinimumContentsLengthWithIcon)
    combo.setMinimumContentsLength(8)
    return combo


def fill(combo: Any, entries: list[tuple[str, str]]) -> None:
    """Make (text, data) `entries` a combo box's, and keep its choice if that is among them."""
    if entries != [(combo.itemText(k), combo.itemData(k)) for k in range(combo.count)]:
        chosen = combo.currentData
        with silenced(combo):
            combo.clear()
            for text, data in entries:
                combo.addItem(text, data)
            combo.setCurrentIndex(max(combo.findData(chosen), 0))


@contextmanager
def silenced(widget: Any) -> Iterator[None]:
    """For showing a value, which must not pass for the user's changing it."""
    before = widget.blockSignals(True)
    try:
        yield
    finally:
        widget.blockSignals(before)


def delay(milliseconds: int, action: Callable[[], object]) -> Any:
    """A timer that acts once, this long after its latest `start()`."""
    timer = qt.QTimer()
    timer.setSingleShot(True)
    timer.setInterval(milliseconds)
    timer.timeout.connect(lambda: action())
    return timer


def shortcut(key: str, button: Any) -> Any:
    """A key that clicks `button` from anywhere in the window but a text field, once enabled."""
    made = qt.QShortcut(qt.QKeySequence(key), slicer.util.mainWindow())
    made.setAutoRepeat(False)  # or a key that is held down would decide on unseen subjects
    made.setEnabled(False)
    made.connect("activated()", lambda: button.click())
    return made


def ticked(
    question: str, names: list[str], verb: str, before: list[int] | None = None
) -> list[int] | None:
    """Ask which of `names` are meant, with all or those `before` ticked. Gives their indices, or
    None if the user cancels."""
    dialog, listing, buttons = (
        qt.QDialog(slicer.util.mainWindow()),
        qt.QListWidget(),
        qt.QDialogButtonBox(),
    )
    dialog.setWindowTitle(verb)
    dialog.resize(440, 320)
    listing.addItems(names)
    for index in range(len(names)):
        isTicked = before is None or index in before
        listing.item(index).setCheckState(qt.Qt.Checked if isTicked else qt.Qt.Unchecked)
    buttons.addButton(qt.QDialogButtonBox.Ok).setText(verb)
    buttons.addButton(qt.QDialogButtonBox.Cancel)
    buttons.accepted.connect(lambda: dialog.accept())
    buttons.rejected.connect(lambda: dialog.reject())
    column = qt.QVBoxLayout(dialog)
    for widget in (plain_label(question), listing, buttons):
        column.addWidget(widget)
    isAccepted, offered = dialog.exec_(), range(len(names))
    meant = [index for index in offered if listing.item(index).checkState() == qt.Qt.Checked]
    dialog.deleteLater()
    return meant if isAccepted else None


def confirmed(question: str, verb: str) -> bool:
    """Ask, with `verb` on the button that goes ahead. Enter and Escape both decline."""
    return chosen(question, [verb]) is not None


def chosen(question: str, verbs: list[str]) -> int | None:
    """Ask, with a button for each of `verbs`. Gives its index, or None if the user cancels."""
    box = qt.QMessageBox(slicer.util.mainWindow())
    box.setWindowTitle(" / ".join(verbs))
    box.setIcon(qt.QMessageBox.Question)
    box.setTextFormat(qt.Qt.PlainText)
    box.setText(question)
    offered = [qt.QMessageBox.Ok, qt.QMessageBox.Yes, qt.QMessageBox.Apply][: len(verbs)]
    for button, verb in zip(offered, verbs, strict=True):
        box.addButton(button).setText(verb)
    box.setDefaultButton(box.addButton(qt.QMessageBox.Cancel))
    answer = box.exec_()
    box.deleteLater()
    return offered.index(answer) if answer in offered else None


def file_to_save(title: str, kind: str, name: str) -> Path | None:
    """Ask where to save a file like `name`. It gets that ending before the user is asked whether
    to replace it."""
    ending = Path(name).suffix
    dialog = qt.QFileDialog(slicer.util.mainWindow(), title, "", f"{kind} (*{ending})")
    dialog.setAcceptMode(qt.QFileDialog.AcceptSave)
    dialog.setDefaultSuffix(ending[1:])
    dialog.selectFile(name)
    path = Path(dialog.selectedFiles()[0]) if dialog.exec_() else None
    dialog.deleteLater()
    if path and path.suffix.lower() != ending:
        raise InputError(_("Give the file a name that ends in {ending}.").format(ending=ending))
    return path
