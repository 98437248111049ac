"""Qt's keys under the X11 names by which VTK, and so Slicer's widgets, know them."""

from typing import Any

from ssmkit.viewer.pythonqt import qt

CHARACTERS = {
    " ": "space",
    "+": "plus",
    "-": "minus",
    "=": "equal",
    ",": "comma",
    ".": "period",
    "/": "slash",
    "?": "question",
    "<": "less",
    ">": "greater",
    "[": "bracketleft",
    "]": "bracketright",
}
KEYS = {
    qt.Qt.Key_Backspace: "BackSpace",
    qt.Qt.Key_Enter: "Return",
    qt.Qt.Key_PageUp: "Prior",
    qt.Qt.Key_PageDown: "Next",
    qt.Qt.Key_Shift: "Shift_L",
    qt.Qt.Key_Control: "Control_L",
    qt.Qt.Key_Alt: "Alt_L",
} | {
    getattr(qt.Qt, f"Key_{name}"): name
    for name in (
        *("Return", "Escape", "Delete", "Insert", "Tab", "Home", "End"),
        *("Left", "Right", "Up", "Down"),
        *(f"F{number}" for number in range(1, 13)),
    )
}


def key_symbol(event: Any) -> str:
    key, text = event.key(), event.text()
    if key in KEYS:
        return KEYS[key]
    if text.isascii() and text.isalnum():
        return str(text)
    # With Control held, the text is a control character and only the key tells the letter.
    if qt.Qt.Key_A <= key <= qt.Qt.Key_Z or qt.Qt.Key_0 <= key <= qt.Qt.Key_9:
        return chr(key).lower()
    return CHARACTERS.get(text, "None")
