"""A slider of real numbers, and a button that plays one."""

import math
import time
from collections.abc import Callable

import qt
from slicer.i18n import tr as _

from ssmkit.scene.controls import row, silenced
from ssmkit.scene.event import Event
from ssmkit.scene.guarded_button import GuardedButton

FRAME_MS = 33


class ValueSlider(qt.QWidget):  # type: ignore[misc]
    """A title, a slider and a number to type in. `moved` follows the user's changes alone."""

    def __init__(
        self, title: str, tip: str, low: float, high: float, decimals: int = 1, unit: str = ""
    ) -> None:
        qt.QWidget.__init__(self)
        self.moved: Event[[float]] = Event()
        self.titleLabel, self.slider = qt.QLabel(title), qt.QSlider(qt.Qt.Horizontal)
        self.box, self._perUnit = qt.QDoubleSpinBox(), 10**decimals
        self._shown: float | None = None
        self.box.setDecimals(decimals)
        self.box.setSingleStep(1 / self._perUnit)
        self.box.setSuffix(f" {unit}".rstrip())
        self.box.setKeyboardTracking(False)
        self.setLimits(low, high)
        line = row(self.titleLabel, self.slider, self.box)
        line.setContentsMargins(0, 0, 0, 0)
        self.setLayout(line)
        for part in (self.titleLabel, self.slider, self.box):
            part.setToolTip(tip)
        self.slider.connect("valueChanged(int)", self._onSlid)
        self.box.connect("valueChanged(double)", self._onChanged)

    def setLimits(self, low: float, high: float) -> None:
        self._shown = None
        with silenced(self.slider), silenced(self.box):
            self.slider.setRange(round(low * self._perUnit), round(high * self._perUnit))
            self.box.setRange(low, high)

    def showValue(self, value: float) -> None:
        if value == self._shown:
            return
        self._shown = value
        with silenced(self.slider), silenced(self.box):
            self.slider.setValue(round(value * self._perUnit))
            self.box.setValue(value)

    def _onSlid(self, steps: int) -> None:
        self._onChanged(steps / self._perUnit)

    def _onChanged(self, value: float) -> None:
        self.showValue(value)
        self.moved.emit(value)


class Player(GuardedButton):
    """While it plays, `onPhase` is given a share that goes from 0 to 1 in `seconds`, again and
    again. It goes by the clock, so slow drawing drops frames and keeps the pace."""

    def __init__(self, tip: str, onPhase: Callable[[float], object], seconds: float = 4) -> None:
        GuardedButton.__init__(self, _("Play"), tip, compact=True)
        self._onPhase, self._seconds, self._began = onPhase, seconds, 0.0
        self._timer = qt.QTimer()
        self._timer.setInterval(FRAME_MS)
        self._timer.timeout.connect(self._onTick)
        self.button.clicked.connect(lambda: self.setPlaying(not self.isPlaying()))

    def isPlaying(self) -> bool:
        return bool(self._timer.isActive())

    def setPlaying(self, playing: bool) -> None:
        self._began = time.monotonic()
        self.button.setText(_("Stop") if playing else _("Play"))
        if playing:
            self._timer.start()
        else:
            self._timer.stop()

    def _onTick(self) -> None:
        self._onPhase((time.monotonic() - self._began) / self._seconds % 1)


def swing(phase: float) -> float:
    """From 0 to 1, to -1 and back, as `phase` goes from 0 to 1."""
    return math.sin(2 * math.pi * phase)
