"""One numbered, collapsible step of a module's panel."""

from enum import Enum
from typing import Any

import qt
from slicer.i18n import tr as _


class StepState(Enum):
    """The words on a step's badge, and its colour. White text has 4.5:1 contrast on each."""

    TO_DO = _("To do"), "#6b7280"
    RUNNING = _("Running"), "#1d66c9"
    DONE = _("Done"), "#1e7d3c"
    STALE = _("Out of date"), "#b45309"


class Step(qt.QWidget):  # type: ignore[misc]
    """Put the step's controls into `body`, a QVBoxLayout."""

    expandedChanged = qt.Signal(bool)

    def __init__(self, number: int, title: str) -> None:
        qt.QWidget.__init__(self)
        self.header = qt.QPushButton(f"{number}. {title}")
        self.header.setCheckable(True)
        self.header.setToolTip(_("Show or hide this step"))
        # Translucent grey lies equally well on a light theme and on a dark one.
        self.header.setStyleSheet(
            "QPushButton { text-align: left; font-weight: bold; padding: 7px;"
            " border: 1px solid transparent; border-radius: 4px;"
            " background: rgba(128, 128, 128, 40) }"
            " QPushButton:hover { background: rgba(128, 128, 128, 70) }"
            " QPushButton:focus { border-color: rgba(128, 128, 128, 160) }"
        )
        self.badge = qt.QLabel()
        corner = qt.QHBoxLayout(self.header)
        corner.setContentsMargins(0, 5, 6, 5)
        corner.addStretch(1)
        corner.addWidget(self.badge)
        self.contents = qt.QWidget()
        self.body = qt.QVBoxLayout(self.contents)
        column = qt.QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.header)
        column.addWidget(self.contents)
        self.header.toggled.connect(self._onToggled)
        self._onToggled(False)
        self.setState(StepState.TO_DO)

    def setState(self, state: StepState, detail: str = "") -> None:
        """`detail` is the badge's tooltip: why the step is out of date, for example."""
        self.state = state
        words, colour = state.value
        self.badge.setText(words)
        self.badge.setToolTip(detail)
        self.badge.setStyleSheet(
            f"QLabel {{ background: {colour}; color: white; border-radius: 4px; padding: 0 7px }}"
        )

    def isExpanded(self) -> bool:
        return bool(self.header.checked)

    def setExpanded(self, expanded: bool) -> None:
        self.header.setChecked(expanded)

    def changeEvent(self, event: Any) -> None:
        qt.QWidget.changeEvent(self, event)
        # A style sheet keeps the text colour of the theme under which it was set.
        if event.type() == qt.QEvent.PaletteChange:
            self.header.setStyleSheet(self.header.styleSheet)

    def _onToggled(self, expanded: bool) -> None:
        self.contents.setVisible(expanded)
        self._drawArrow()
        self.expandedChanged.emit(expanded)

    def _drawArrow(self) -> None:
        """In grey, since the styles' own arrows are black in a dark theme too."""
        size = 48  # large, so that it is only ever scaled down
        arrow = qt.QPixmap(size, size)
        arrow.fill(qt.QColor(0, 0, 0, 0))
        painter = qt.QPainter(arrow)
        painter.setRenderHint(qt.QPainter.Antialiasing)
        painter.setPen(qt.QPen(qt.QBrush(qt.QColor(128, 128, 128)), 6.0))
        painter.translate(size / 2, size / 2)
        painter.rotate(90.0 if self.isExpanded() else 0.0)
        for end in (-13, 13):
            painter.drawLine(7, 0, -6, end)
        painter.end()
        self.header.setIcon(qt.QIcon(arrow))
