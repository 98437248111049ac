"""A button that says why it cannot be pressed."""

import qt

from ssmkit.scene.controls import plain_label


class GuardedButton(qt.QWidget):  # type: ignore[misc]
    """Connect to `button.clicked`. The reason stands under the button, where it needs no hover.

    A `compact` button has it in its tooltip alone.
    """

    def __init__(self, text: str, toolTip: str, compact: bool = False) -> None:
        qt.QWidget.__init__(self)
        self._usualTip, self._compact = toolTip, compact
        self.button, self.reasonLabel = qt.QPushButton(text), plain_label()
        font = qt.QFont(self.reasonLabel.font)
        font.setItalic(True)
        self.reasonLabel.setFont(font)
        column = qt.QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        column.addWidget(self.button)
        column.addWidget(self.reasonLabel)
        self.setBlocked("")

    def setBlocked(self, reason: str) -> None:
        """Disable the button for `reason`, or enable it if that is empty."""
        self.button.setEnabled(not reason)
        self.button.setToolTip(reason or self._usualTip)
        self.reasonLabel.setText(reason)
        self.reasonLabel.setVisible(bool(reason) and not self._compact)
