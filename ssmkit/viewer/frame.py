"""A view under its coloured bar of controls."""

from typing import Any

import slicer

from ssmkit.viewer.pythonqt import qt


class ViewFrame(qt.QWidget):  # type: ignore[misc]
    def __init__(self, node: Any, view: Any, controls: list[Any]) -> None:
        super().__init__()
        self._node, self._view = node, view
        self.fitButton = _button("Fit", "Fit the contents to this view", self.fit)
        self.maximizeButton = _button(
            "Maximize", "Show this view alone, or bring the others back", self._toggleMaximized
        )
        bar = qt.QFrame()
        colour = qt.QColor.fromRgbF(*node.GetLayoutColor()).lighter(115).name()
        bar.setStyleSheet(f".QFrame {{ background: {colour} }} QLabel, QToolButton {{color: #000}}")
        row = qt.QHBoxLayout(bar)
        row.setContentsMargins(6, 1, 2, 1)
        row.setSpacing(4)
        for control in (*controls, self.fitButton, self.maximizeButton):
            row.addWidget(control)
        column = qt.QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(bar)
        column.addWidget(view)

    def fit(self) -> None:
        raise NotImplementedError

    def mrmlAbstractViewNode(self) -> Any:
        return self._node

    def viewWidget(self) -> Any:
        return self._view

    def showMaximizedState(self, maximized: bool) -> None:
        icon = qt.QStyle.SP_TitleBarNormalButton if maximized else qt.QStyle.SP_TitleBarMaxButton
        self.maximizeButton.setIcon(self.style().standardIcon(icon))

    def _toggleMaximized(self) -> None:
        layout = slicer.app.layoutManager().layoutLogic().GetLayoutNode()
        if layout.IsMaximizedViewNode(self._node):
            layout.RemoveMaximizedViewNode(self._node)
        else:
            layout.AddMaximizedViewNode(self._node)


def caption(text: str) -> Any:
    """A bar's title, which takes up the spare width."""
    label = qt.QLabel(text)
    label.setSizePolicy(qt.QSizePolicy.Expanding, qt.QSizePolicy.Preferred)
    return label


def _button(text: str, tip: str, action: Any) -> Any:
    button = qt.QToolButton(text=text, toolTip=tip, autoRaise=True, focusPolicy=qt.Qt.NoFocus)
    button.clicked.connect(action)
    return button
