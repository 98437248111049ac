"""A widget that shows an off-screen VTK window and passes its mouse and keys on to VTK."""

from typing import Any

import slicer
import vtk

from ssmkit.viewer.keys import key_symbol
from ssmkit.viewer.pythonqt import qt

BUTTONS = {qt.Qt.LeftButton: "Left", qt.Qt.MiddleButton: "Middle", qt.Qt.RightButton: "Right"}
WHEEL_NOTCH = 120  # Qt's angle for one click of a wheel; a touchpad sends fractions of it
VTK_DPI = 72


class Canvas(qt.QWidget):  # type: ignore[misc]
    """Renders when it is painted, and then only if something has changed since the last time."""

    def __init__(self) -> None:
        super().__init__()
        self._renderer = vtk.vtkRenderer()
        self._window = vtk.vtkRenderWindow()
        self._window.SetOffScreenRendering(True)
        self._window.SetMultiSamples(0)
        self._window.AddRenderer(self._renderer)
        self._interactor = vtk.vtkGenericRenderWindowInteractor()
        self._interactor.SetRenderWindow(self._window)
        self._interactor.SetInteractorStyle(vtk.vtkInteractorStyleUser())
        self._interactor.EnableRenderOff()
        self._interactor.Enable()
        self._interactor.AddObserver("RenderEvent", self._onChanged)
        self._picture = qt.QImage()
        self._stale = True
        self._wheelAngle = 0
        self.setMouseTracking(True)
        self.setFocusPolicy(qt.Qt.WheelFocus)
        self.setAttribute(qt.Qt.WA_OpaquePaintEvent)
        self.setSizePolicy(qt.QSizePolicy.Expanding, qt.QSizePolicy.Expanding)

    def interactor(self) -> Any:
        return self._interactor

    def renderWindow(self) -> Any:
        return self._window

    def scheduleRender(self) -> None:
        self._stale = True
        self.update()

    def forceRender(self) -> None:
        self._render()
        self.update()

    def _onChanged(self, *_: Any) -> None:
        self.scheduleRender()

    def _render(self) -> None:
        self._window.Render()
        self._stale = False
        width, height = self._window.GetSize()
        pixels = vtk.vtkUnsignedCharArray()
        self._window.GetRGBACharPixelData(0, 0, width - 1, height - 1, 1, pixels)
        rows = qt.QImage(memoryview(pixels), width, height, qt.QImage.Format_RGBX8888)
        self._picture = rows.flipped().convertToFormat(qt.QImage.Format_RGB32)
        self._picture.setDevicePixelRatio(self.devicePixelRatioF())

    def _fitWindow(self) -> None:
        ratio = self.devicePixelRatioF()
        size = max(round(self.width * ratio), 1), max(round(self.height * ratio), 1)
        if size != self._window.GetSize():
            self._window.SetDPI(round(VTK_DPI * ratio))
            self._interactor.UpdateSize(*size)
            self._interactor.ConfigureEvent()
            self._stale = True

    def _decorate(self, painter: Any) -> None:
        """Draw over the rendered picture."""

    def resizeEvent(self, event: Any) -> None:
        self._fitWindow()

    def paintEvent(self, event: Any) -> None:
        self._fitWindow()  # moving to a screen of another density brings no resize event
        if self._stale and not slicer.app.isRenderPaused():
            self._render()
        with qt.QPainter(self) as painter:
            painter.fillRect(self.rect, qt.Qt.black)
            painter.drawImage(0, 0, self._picture)
            self._decorate(painter)

    def _send(self, name: str, event: Any) -> None:
        held = event.modifiers()
        self._interactor.SetControlKey(bool(held & qt.Qt.ControlModifier))
        self._interactor.SetShiftKey(bool(held & qt.Qt.ShiftModifier))
        self._interactor.SetAltKey(bool(held & qt.Qt.AltModifier))
        self._interactor.InvokeEvent(name)

    def _sendMouse(self, name: str, event: Any, repeats: int = 0) -> None:
        position = (event.position() * self.devicePixelRatioF()).toPoint()
        self._interactor.SetEventInformationFlipY(position.x(), position.y(), 0, 0, "\0", repeats)
        self._send(name, event)

    def _sendButton(self, action: str, event: Any, repeats: int = 0) -> None:
        if event.button() in BUTTONS:
            self._sendMouse(f"{BUTTONS[event.button()]}Button{action}Event", event, repeats)

    def _sendKey(self, name: str, event: Any) -> None:
        text = event.text()
        self._interactor.SetKeyCode(text if len(text) == 1 and text.isascii() else "\0")
        self._interactor.SetKeySym(key_symbol(event))
        self._interactor.SetRepeatCount(event.count())
        self._send(name, event)

    def mousePressEvent(self, event: Any) -> None:
        self._sendButton("Press", event)

    def mouseReleaseEvent(self, event: Any) -> None:
        self._sendButton("Release", event)

    def mouseDoubleClickEvent(self, event: Any) -> None:
        self._sendButton("DoubleClick", event, repeats=1)

    def mouseMoveEvent(self, event: Any) -> None:
        self._sendMouse("MouseMoveEvent", event)

    def wheelEvent(self, event: Any) -> None:
        self._wheelAngle += event.angleDelta().y()
        notches = int(self._wheelAngle / WHEEL_NOTCH)
        self._wheelAngle -= notches * WHEEL_NOTCH
        for _ in range(abs(notches)):
            self._sendMouse(f"MouseWheel{'Forward' if notches > 0 else 'Backward'}Event", event)

    def enterEvent(self, event: Any) -> None:
        self._sendMouse("EnterEvent", event)

    def leaveEvent(self, event: Any) -> None:
        self._interactor.InvokeEvent("LeaveEvent")

    def keyPressEvent(self, event: Any) -> None:
        # No CharEvent: VTK would take it for a debugging key, such as 3 for stereo.
        self._sendKey("KeyPressEvent", event)

    def keyReleaseEvent(self, event: Any) -> None:
        self._sendKey("KeyReleaseEvent", event)
