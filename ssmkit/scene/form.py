"""A column of controls whose actions can fail in words."""

from collections.abc import Callable, Sequence
from typing import Any

import qt
from slicer.i18n import tr as _

from ssmkit.errors import InputError
from ssmkit.scene.controls import combo_box, plain_label, row, show_text
from ssmkit.scene.guarded_button import GuardedButton

Action = Callable[[], object]
# Translucent, so that they lie as well on a dark theme as on a light one.
NEWS, PROBLEM = "rgba(29, 102, 201, 45)", "rgba(220, 38, 38, 55)"


def sentence(error: InputError | OSError) -> str:
    if isinstance(error, InputError):
        return str(error)
    text = _("{name} could not be used: {cause}.")
    return str(text.format(name=error.filename or _("A file"), cause=error.strerror))


class Form:
    """Fills the QVBoxLayout `column`. A user's mistake shows in `notice` until the next action."""

    def __init__(self, column: Any) -> None:
        self.column, self.notice = column, plain_label()
        self.notice.setTextInteractionFlags(qt.Qt.TextSelectableByMouse)
        column.addWidget(self.notice)
        self.say("")

    def refresh(self) -> None:
        """Show the logic's present state."""

    def say(self, text: str, colour: str = NEWS) -> None:
        style = f"QLabel {{ background: {colour}; border-radius: 4px; padding: 6px }}"
        self.notice.setStyleSheet(style)
        show_text(self.notice, text)

    def warn(self, text: str) -> None:
        self.say(text, PROBLEM)

    def attempt(self, action: Action) -> None:
        self.say("")
        self.tolerate(action)

    def tolerate(self, action: Action) -> None:
        """For what the user did not ask for, which leaves the notice as it is if all goes well."""
        try:
            action()
        except (InputError, OSError) as error:
            self.warn(sentence(error))

    def slot(self, action: Action) -> Callable[[], None]:
        """`action`, to be connected to any signal."""
        return lambda: self.attempt(action)

    def label(self, text: str = "") -> Any:
        label = plain_label(text)
        self.column.addWidget(label)
        return label

    def button(self, text: str, tip: str, action: Action) -> GuardedButton:
        """A button on a line of its own."""
        button = GuardedButton(text, tip)
        button.button.clicked.connect(self.slot(action))
        self.column.addWidget(button)
        return button

    def buttons(
        self, *buttons: tuple[str, str, Action], before: Sequence[Any] = ()
    ) -> list[GuardedButton]:
        """(text, tip, action) side by side, with room for a reason only in the tooltip.

        `before` are widgets that begin the line.
        """
        made = []
        for text, tip, action in buttons:
            made.append(GuardedButton(text, tip, compact=True))
            made[-1].button.clicked.connect(self.slot(action))
        self.column.addLayout(row(*before, *made))
        return made

    def choice(self, title: str, tip: str, action: Action) -> Any:
        """A combo box on a line of its own. `action` follows the user's choices alone."""
        combo, label = combo_box(tip), qt.QLabel(title)
        combo.activated.connect(self.slot(action))
        line = row(label, combo)
        line.setStretch(1, 1)
        self.column.addLayout(line)
        return combo

    def checkBox(self, text: str, tip: str, action: Callable[[bool], object]) -> Any:
        """`action` follows the user's clicks alone. The caller places the box."""
        box = qt.QCheckBox(text)
        box.setToolTip(tip)
        box.clicked.connect(self.slot(lambda: action(box.checked)))
        return box


class Part(Form):
    """A form at the end of `column` whose `contents` can be hidden or disabled as one."""

    def __init__(self, column: Any) -> None:
        self.contents = qt.QWidget()
        column.addWidget(self.contents)
        Form.__init__(self, qt.QVBoxLayout(self.contents))
        self.column.setContentsMargins(0, 0, 0, 0)


class Fold(Part):
    """A form that stays folded away, at the end of `column`, until it is asked for."""

    def __init__(self, column: Any, title: str, tip: str) -> None:
        self.header = qt.QToolButton()
        self.header.setText(title)
        self.header.setToolTip(tip)
        self.header.setCheckable(True)
        self.header.setAutoRaise(True)
        self.header.setToolButtonStyle(qt.Qt.ToolButtonTextBesideIcon)
        self.header.toggled.connect(self._onToggled)
        column.addWidget(self.header)
        Part.__init__(self, column)
        self.column.setContentsMargins(12, 0, 0, 0)
        self._onToggled(False)

    def setAvailable(self, available: bool) -> None:
        self.header.setVisible(available)
        self.contents.setVisible(available and self.header.checked)

    def _onToggled(self, unfolded: bool) -> None:
        self.header.setArrowType(qt.Qt.DownArrow if unfolded else qt.Qt.RightArrow)
        self.contents.setVisible(unfolded)
