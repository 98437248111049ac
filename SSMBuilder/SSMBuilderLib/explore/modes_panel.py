"""The sliders, and the other ways of choosing a shape."""

from typing import Any

import numpy as np
from slicer.i18n import tr as _

from SSMBuilderLib.explore.shaper import Shaper
from SSMBuilderLib.explore.view import Colouring, ShapeView, scaleOf, valuesOf
from SSMBuilderLib.statuses import sizeWords
from ssmkit.geometry.arrays import Array
from ssmkit.scene.controls import fill, row, show_text
from ssmkit.scene.form import Action, Part
from ssmkit.scene.picking import SurfaceDragger
from ssmkit.scene.sliders import Player, ValueSlider, swing
from ssmkit.shape.model import LIMIT_SD

SLIDERS = 5
MOST_MODES = 30  # later ones are noise
SAME_PIN_SHARE = 0.04  # of the shape's width: a press this near a pin takes hold of that pin
COLOURINGS = {
    Colouring.DISTANCE: _("Distance from the mean"),
    Colouring.OUTWARD: _("Outward or inward"),
    Colouring.VARIATION: _("How much it varies"),
    Colouring.PLAIN: _("Plain"),
}


class ModesPanel(Part):
    """`onShaped` follows each change, and has `draw` called. `onMode` follows a new chosen mode."""

    def __init__(self, column: Any, onShaped: Action, onMode: Action) -> None:
        Part.__init__(self, column)
        self._onShaped = onShaped
        self.sliders = [self._addSlider(place) for place in range(SLIDERS)]
        self.buttons(
            (_("Mean shape"), _("Set every mode to zero"), lambda: self._do(self.shaper.reset)),
            (
                _("Random shape"),
                _("Draw a plausible shape from all modes"),
                lambda: self._do(self.shaper.randomise),
            ),
        )
        self.modes = self.choice(
            _("Mode:"), _("The mode to play, to show side by side and to plot"), self._onChosen
        )
        self._onMode = onMode
        self.player = Player(_("Swing the chosen mode from -3 to +3 SD"), self.setPhase)
        self.abreast = self.checkBox(
            _("Side by side"), _("The chosen mode at -2 SD, the mean and +2 SD"), self._onAbreast
        )
        self.column.addLayout(row(self.abreast, self.player))
        self.colouring = self.choice(_("Colour:"), _("What the colours show, in mm"), onShaped)
        self.pinning = self.checkBox(
            _("Pin and drag points"),
            _("Drag a point of the shape to see the most likely shape that has it there"),
            self._onPinning,
        )
        (self.unpinner,) = self.buttons(
            (_("Remove pins"), _("Go back to the whole model"), self._unpin), before=[self.pinning]
        )
        self.advice = self.label(
            _("Drag a point of the shape, or click it to hold it. Click a pin to free it.")
        )
        self.remainder = self.label()
        self.dragger = SurfaceDragger(lambda: self.shaper.shape)
        self.dragger.dragged.connect(self._onDragged)
        self.dragger.dropped.connect(self._onDropped)
        self.dragger.clicked.connect(self._onClicked)
        self._dragged: tuple[int, Array] | None = None
        self._first = 0  # the mode of the first slider

    @property
    def mode(self) -> int:
        return max(int(self.modes.currentIndex), 0)

    def use(self, shaper: Shaper) -> None:
        self.shaper, hasFaces = shaper, bool(len(shaper.whole.mean.faces))
        kinds = [kind for kind in COLOURINGS if hasFaces or kind is not Colouring.OUTWARD]
        fill(self.colouring, [(COLOURINGS[kind], str(kind)) for kind in kinds])
        self.pinning.setVisible(hasFaces)
        self.unpinner.setVisible(hasFaces)
        self._onModel()

    def rest(self) -> None:
        """Stop playing, and give the mouse back."""
        self.player.setPlaying(False)
        self.pinning.setChecked(False)
        self.dragger.input.stop()
        self._dragged = None
        self.advice.hide()

    def setPhase(self, phase: float) -> None:
        self.abreast.setChecked(False)
        self.shaper.setMode(self.mode, LIMIT_SD * swing(phase))
        self._onShaped()

    def takeSubject(self, index: int) -> None:
        self._do(lambda: self.shaper.takeSubject(index))
        self._onModel()

    def draw(self, view: ShapeView) -> None:
        shaper, colouring = self.shaper, Colouring(self.colouring.currentData)
        scale = scaleOf(shaper, colouring)
        if self.abreast.checked:
            shapes = shaper.extremes(self.mode)
            values = {name: valuesOf(shaper, colouring, shape) for name, shape in shapes.items()}
            view.showRow(shapes, scale, values)
            title = self.modes.currentText
        else:
            shape = shaper.likeliest(*self._dragged) if self._dragged else shaper.shape
            view.show(shape, scale, valuesOf(shaper, colouring, shape))
            view.showPins(list((shaper.pins | dict(filter(None, [self._dragged]))).values()))
            title = self._title()
        view.caption.setText(f"{title}\n{sizeWords(shaper.whole.scaled)}")
        for slider, value in zip(self.sliders, shaper.coefficients[self._first :], strict=False):
            slider.showValue(value)

    def _addSlider(self, place: int) -> ValueSlider:
        tip = _("Standard deviations from the mean. About 95% of people lie within 2.")
        slider = ValueSlider("", tip, -LIMIT_SD, LIMIT_SD, unit=_("SD"))
        slider.titleLabel.setMinimumWidth(100)
        slider.moved.connect(
            lambda sd: self._do(lambda: self.shaper.setMode(self._first + place, sd))
        )
        self.column.addWidget(slider)
        return slider

    def _title(self) -> str:
        shaper, moved = self.shaper, np.flatnonzero(self.shaper.coefficients)
        if shaper.subject:
            return shaper.subject
        if self._dragged or (shaper.pins and not len(moved)):
            return str(_("The most likely shape, given the pins"))
        if len(moved) > SLIDERS:
            return str(_("A mixture of all modes"))
        text = _("Mode {n}: {sd:+.1f} SD")
        parts = [text.format(n=k + 1, sd=shaper.coefficients[k]) for k in moved]
        return ", ".join(parts) or str(_("Mean shape"))

    def _onModel(self) -> None:
        """With pins, the modes are those of the variation that remains."""
        shaper, model = self.shaper, self.shaper.model
        shares = model.variances[:MOST_MODES] / model.total_variance
        names = [_("Mode {n} ({x:.0%})").format(n=k + 1, x=x) for k, x in enumerate(shares)]
        fill(self.modes, [(name, str(k)) for k, name in enumerate(names)])
        self._first = max(self.mode + 1 - SLIDERS, 0)
        for mode, slider in enumerate(self.sliders, self._first):
            slider.setVisible(mode < len(names))
            slider.titleLabel.setText(names[mode] if mode < len(names) else "")
        self.unpinner.setBlocked("" if shaper.pins else _("There are no pins."))
        lines = []
        if shaper.known:
            left = model.total_variance / shaper.whole.variances.sum()
            lines.append(_("{x:.0%} of the variance remains, for the sliders.").format(x=left))
            if np.abs(shaper.known.coefficients).max() > LIMIT_SD:
                lines.append(_("This shape lies beyond 3 SD, so it is not a plausible one."))
        show_text(self.remainder, " ".join(lines))
        self.advice.setVisible(self.pinning.checked)

    def _do(self, action: Action) -> None:
        self.player.setPlaying(False)
        self.abreast.setChecked(False)
        action()
        self._onShaped()

    def _onChosen(self) -> None:
        if self.player.isPlaying():
            self.shaper.reset()
        self._onModel()
        self._onMode()

    def _onAbreast(self, wanted: bool) -> None:
        self.rest()
        self._onShaped()

    def _onPinning(self, wanted: bool) -> None:
        self.dragger.input.setStarted(wanted)
        if wanted:
            self.colouring.setCurrentIndex(self.colouring.findData(str(Colouring.VARIATION)))
        self._onModel()
        self._do(self.shaper.reset)

    def _unpin(self) -> None:
        self._repin(self.shaper.unpin)

    def _repin(self, action: Action) -> None:
        self._dragged = None
        action()
        self._onModel()
        self._do(self.shaper.reset)

    def _pinAt(self, vertex: int) -> int:
        """The pinned vertex that the user means, or else `vertex`."""
        shape = self.shaper.whole.mean
        reach_mm = SAME_PIN_SHARE * np.ptp(shape.vertices, axis=0).max()
        offsets = {k: shape.vertices[k] - shape.vertices[vertex] for k in self.shaper.pins}
        return next((k for k, x in offsets.items() if np.linalg.norm(x) < reach_mm), vertex)

    def _onDragged(self, vertex: int, place: Array) -> None:
        self._dragged = self._pinAt(vertex), place
        self._do(self.shaper.reset)

    def _onDropped(self, vertex: int, place: Array) -> None:
        self._repin(lambda: self.shaper.pin(self._pinAt(vertex), place))

    def _onClicked(self, vertex: int) -> None:
        shaper, vertex = self.shaper, self._pinAt(vertex)
        if vertex in shaper.pins:
            self._repin(lambda: shaper.unpin(vertex))
        else:
            self._repin(lambda: shaper.pin(vertex, shaper.shape.vertices[vertex]))
