"""Drive the viewer as a user does, with real Qt events, from tests and screenshot scripts.

    from driving import gui_fixture, qt, slicer

    gui = gui_fixture()

    def test_a_click_does_something(gui):
        gui.click(gui.at("Red", (10, -20, 30)))

Importing this skips the test file where the viewer's packages are missing. Every action lets the
window settle, then raises any exception that a slot or a VTK observer threw meanwhile.
"""

import functools
import os
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
pytest.importorskip("slicer_core", reason="the viewer extra (slicer-core) is not installed")

from ssmkit.viewer.pythonqt import qt  # isort: skip  (configures PySide6, so it comes first)

import slicer
from PySide6.QtTest import QTest

from ssmkit.scene.frames import to_ras
from ssmkit.viewer import module_folders
from ssmkit.viewer.application import Application

LEFT, MIDDLE, RIGHT = qt.Qt.LeftButton, qt.Qt.MiddleButton, qt.Qt.RightButton
PLAIN, SHIFT = qt.Qt.NoModifier, qt.Qt.ShiftModifier
CONTROL, ALT = qt.Qt.ControlModifier, qt.Qt.AltModifier
WINDOW_SIZE = (1280, 800)


class Spot(NamedTuple):
    """A point (QPoint) in a widget. Actions also take a bare widget, meaning its middle."""

    widget: Any
    point: Any

    def shifted(self, right, down):
        return Spot(self.widget, self.point + qt.QPoint(right, down))


class Driver:
    def __init__(self):
        qt.QApplication.setAttribute(qt.Qt.AA_DontUseNativeDialogs)
        self.app = Application()
        self.window, self.layouts = self.app.window, self.app.layoutManager()
        # Nothing that a test saves may reach the settings of whoever runs it.
        qt.QSettings.setDefaultFormat(qt.QSettings.IniFormat)
        qt.QSettings.setPath(qt.QSettings.IniFormat, qt.QSettings.UserScope, self.app.temporaryPath)
        self._errors, self._answers = [], []
        self._watcher = qt.QTimer(interval=10)
        self._watcher.timeout.connect(self._answer_dialog)
        self._watcher.start()
        self.reset()

    def reset(self):
        """An empty scene in four views, with no module selected."""
        # PySide6 and VTK both hand a callback's exception to this hook, and carry on.
        sys.excepthook = self._record
        self.window.resize(*WINDOW_SIZE)
        self.window.show()
        self.window.activateWindow()
        slicer.util.selectModule("")
        slicer.mrmlScene.Clear(False)
        self.layouts.setLayout(slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpView)
        self.settle()

    def module(self, name):
        """Select a module, and return its scripted widget."""
        slicer.util.selectModule(name)
        self.settle()
        return slicer.util.getModuleWidget(name)

    def settle(self):
        for _ in range(3):  # a change asks for a layout, which asks for a paint
            self.app.processEvents()
        if self._errors:
            first, self._errors = self._errors[0], []
            raise first

    def wait_until(self, condition, timeout_s=60):
        deadline = time.monotonic() + timeout_s
        self.settle()
        while not condition():
            assert time.monotonic() < deadline, f"still waiting after {timeout_s} s"
            time.sleep(0.005)
            self.settle()

    # Finding things

    def view(self, name):
        """The view called "Red", "Green", "Yellow", "3D" or "Plot"."""
        others = {"3D": self.layouts.threeDWidget(0), "Plot": self.layouts.plotWidget(0)}
        return (others.get(name) or self.layouts.sliceWidget(name)).viewWidget()

    def at(self, name, lps):
        """Where a point in LPS millimetres appears in a slice view or the 3D view."""
        return self.at_ras(name, to_ras(np.asarray(lps, float)))

    def at_ras(self, name, ras):
        view = self.view(name)
        if name == "3D":
            renderer = view.renderWindow().GetRenderers().GetFirstRenderer()
            renderer.SetWorldPoint(*ras, 1)
            renderer.WorldToDisplay()
            return _spot_at_pixel(view, *renderer.GetDisplayPoint()[:2])
        to_ras_matrix = slicer.util.arrayFromVTKMatrix(view.mrmlSliceNode().GetXYToRAS())
        return _spot_at_pixel(view, *np.linalg.solve(to_ras_matrix, [*ras, 1])[:2])

    def at_plot(self, x, y):
        """Where a pair of values appears in the plot, whose axes must be linear."""
        view, pixel = self.view("Plot"), []
        for along, (side, value) in enumerate(((1, x), (0, y))):
            axis = view.chart().GetAxis(side)
            ends = axis.GetPoint1()[along], axis.GetPoint2()[along]
            pixel.append(np.interp(value, (axis.GetMinimum(), axis.GetMaximum()), ends))
        return _spot_at_pixel(view, *pixel)

    def button(self, text, within=None):
        """The one visible button with this text."""
        buttons = (within or self.window).findChildren(qt.QAbstractButton)
        found = [b for b in buttons if b.visible and b.text.replace("&", "") == text]
        assert len(found) == 1, f"{len(found)} visible buttons read {text!r}"
        return found[0]

    def row(self, view, index, column=0):
        """A row of a list or a table."""
        cell = view.model().index(index, column)
        view.scrollTo(cell)
        return Spot(view.viewport(), view.visualRect(cell).center())

    # Mouse and keys

    def move(self, target, modifiers=PLAIN, held=qt.Qt.NoButton):
        widget, point = self._spot(target)
        # QTest.mouseMove cannot hold a modifier, and without a button it moves the real cursor.
        positions = qt.QPointF(point), qt.QPointF(widget.mapToGlobal(point))
        self._send(
            widget, qt.QMouseEvent(qt.QEvent.MouseMove, *positions, qt.Qt.NoButton, held, modifiers)
        )

    def press(self, target, button=LEFT, modifiers=PLAIN):
        self.move(target, modifiers)
        self._mouse(QTest.mousePress, target, button, modifiers)

    def release(self, target, button=LEFT, modifiers=PLAIN):
        self._mouse(QTest.mouseRelease, target, button, modifiers)

    def click(self, target, button=LEFT, modifiers=PLAIN):
        spot = self._spot(target)
        self.press(spot, button, modifiers)
        self.release(spot, button, modifiers)

    def double_click(self, target, button=LEFT, modifiers=PLAIN):
        """Press, release, double-click, release: what a window system sends."""
        spot = self._spot(target)
        self.click(spot, button, modifiers)
        self._mouse(QTest.mouseDClick, spot, button, modifiers)
        self.release(spot, button, modifiers)

    def drag(self, start, end, button=LEFT, modifiers=PLAIN, steps=3):
        start, end = self._spot(start), self._spot(end)
        self.press(start, button, modifiers)
        for step in range(1, steps + 1):
            point = start.point + (end.point - start.point) * (step / steps)
            self.move(Spot(start.widget, point), modifiers, held=button)
        self.release(end, button, modifiers)

    def wheel(self, target, notches, modifiers=PLAIN):
        """Positive `notches` roll away from the user."""
        self.move(target, modifiers)
        widget, point = self._spot(target)
        turn = qt.QPoint(), qt.QPoint(0, round(120 * notches))
        state = qt.Qt.NoButton, modifiers, qt.Qt.NoScrollPhase, False
        self._send(widget, qt.QWheelEvent(point, widget.mapToGlobal(point), *turn, *state))

    def key(self, widget, keys):
        """Strike a key with its modifiers, such as "x", "Return" or "Ctrl+Shift+Z"."""
        stroke = qt.QKeySequence(keys)[0]
        self._keyboard(QTest.keyClick, widget, stroke.key(), stroke.keyboardModifiers())

    @contextmanager
    def holding(self, widget, key):
        """Keep a key, such as qt.Qt.Key_Shift, down. Mouse actions still need `modifiers`."""
        self._keyboard(QTest.keyPress, widget, key)
        yield
        self._keyboard(QTest.keyRelease, widget, key)

    def type(self, widget, text):
        """Replace what a text field or a spin box holds."""
        self.key(widget, "Ctrl+A")
        self._keyboard(QTest.keyClicks, widget, text)

    def choose(self, combo, text):
        """Open a combo box and pick the entry with this text."""
        index = combo.findText(text)
        assert index >= 0, f"no entry reads {text!r}"
        self.click(combo)
        self.key(combo.view(), "Home")
        for _ in range(index):
            self.key(combo.view(), "Down")
        self.key(combo.view(), "Return")

    def menu(self, title, text):
        holder = self.window.menuBar()
        for wanted in (title, text):
            (action,) = (a for a in holder.actions() if a.text.replace("&", "") == wanted)
            spot = Spot(holder, holder.actionGeometry(action).center())
            self._mouse(QTest.mouseClick, spot, LEFT, PLAIN)
            holder = next((m for m in self.window.findChildren(qt.QMenu) if m.visible), None)

    # Dialogs

    @contextmanager
    def answering(self, *answers):
        """Answer, in order, the modal dialogs that open inside the block.

        A Path, or a list of them, is typed into a file dialog. A string is the button to click.
        A function is given the dialog, and must close it.
        Yields a list that receives each message box's text. Any other dialog fails the test.
        """
        self._answers, self._messages = list(answers), []
        try:
            yield self._messages
            self.wait_until(lambda: not self._answers, timeout_s=10)
        finally:
            self._answers = []

    def _answer_dialog(self):
        dialog = self.app.activeModalWidget()
        if not isinstance(dialog, qt.QDialog):
            return
        text = dialog.text if isinstance(dialog, qt.QMessageBox) else dialog.windowTitle
        try:
            assert self._answers, f"unexpected dialog: {text}"
            answer = self._answers.pop(0)
            if isinstance(dialog, qt.QMessageBox):
                self._messages.append(text)
            if callable(answer):
                answer(dialog)
            elif isinstance(answer, str):
                QTest.mouseClick(self.button(answer, dialog), LEFT)
            else:
                names = " ".join(f'"{p}"' for p in answer) if isinstance(answer, list) else answer
                field = dialog.findChild(qt.QLineEdit, "fileNameEdit")
                field.selectAll()
                typed = qt.QKeyEvent(qt.QEvent.KeyPress, qt.Qt.Key_unknown, PLAIN, str(names))
                self.app.sendEvent(field, typed)
                field.completer().popup().hide()  # its list of suggestions would take the click
                buttons = dialog.findChild(qt.QDialogButtonBox)
                accept = buttons.button(buttons.StandardButton.Open)
                QTest.mouseClick(accept or buttons.button(buttons.StandardButton.Save), LEFT)
            assert not dialog.visible, f"{text!r} did not take the answer {answer}"
        except AssertionError as error:
            self._errors.append(error)
            dialog.reject()  # or the test would hang in the dialog's event loop

    # Looking

    def pixels(self, widget):
        """(rows, columns, 3) RGB of a widget as it is shown."""
        self.settle()
        image = widget.grab().toImage().convertToFormat(qt.QImage.Format_RGBX8888)
        return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3]

    def colour(self, target):
        widget, point = self._spot(target)
        pixel = point * widget.devicePixelRatioF()
        return self.pixels(widget)[pixel.y(), pixel.x()].astype(int)

    def screenshot(self, path, widget=None):
        self.settle()
        assert (widget or self.window).grab().save(str(path)), f"could not write {path}"

    def _record(self, kind, error, trace):
        self._errors.append(error)
        sys.__excepthook__(kind, error, trace)  # a script's own uncaught exception comes here too

    def _spot(self, target):
        if isinstance(target, Spot):
            return target
        assert target.visible, f"a user could not reach the hidden {target.className()}"
        scroller = self.window.moduleSelector().scrollArea
        if scroller.isAncestorOf(target):
            scroller.ensureWidgetVisible(target)
        if isinstance(target, qt.QCheckBox | qt.QRadioButton):  # only the box and text take clicks
            return Spot(target, qt.QPoint(8, target.height // 2))
        return Spot(target, target.rect.center())

    def _mouse(self, action, target, button, modifiers):
        widget, point = self._spot(target)
        action(widget, button, modifiers, point)
        self.settle()

    def _keyboard(self, action, widget, *keys):
        if not widget.isActiveWindow:  # off screen, nothing does this after a dialog
            widget.activateWindow()
            self.settle()
        widget.setFocus()
        action(widget, *keys)
        self.settle()

    def _send(self, widget, event):
        self.app.sendEvent(widget, event)
        self.settle()


def _spot_at_pixel(view, x, y):
    """From VTK's device pixels, counted from the bottom."""
    ratio, height = view.devicePixelRatioF(), view.renderWindow().GetSize()[1]
    point = qt.QPoint(round(x / ratio), round((height - 1 - y) / ratio))
    assert view.visible and view.rect.contains(point), f"{point} is not in view"
    return Spot(view, point)


_driver = functools.cache(Driver)


def open_window(*folders):
    """The process's one window, with the modules in `folders` (or the extension's own) loaded."""
    driver = _driver()
    for folder in folders or module_folders():
        driver.app.moduleManager().load(Path(folder))
    return driver


def gui_fixture(*folders):
    """A pytest fixture that gives each test the window with an empty scene."""

    @pytest.fixture
    def gui():
        driver = open_window(*folders)
        yield driver
        try:
            driver.settle()
        finally:
            driver.reset()

    return gui
