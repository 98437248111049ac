"""The shape that the user has chosen among a model's."""

from functools import cached_property

import numpy as np
from slicer.i18n import tr as _

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import Mesh
from ssmkit.shape.model import LIMIT_SD, ShapeModel
from ssmkit.shape.posterior import Posterior, posterior

ROW_SD = 2.0


class Shaper:
    """`coefficients` are in the SD of `model`: the `whole` one, or what the `pins` leave of it.

    `subject` names whose shape it is, if anyone's.
    """

    def __init__(self, whole: ShapeModel) -> None:
        self.whole = whole
        self._last: tuple[Array, Mesh]
        self._rng = np.random.default_rng()
        self.unpin()

    @property
    def shape(self) -> Mesh:
        """Made from the last one if only one mode has moved, however many the model has."""
        model, (before, shape) = self.model, self._last
        moved = np.flatnonzero(self.coefficients != before)
        if len(moved) == 1:
            (k,) = moved
            step = (self.coefficients[k] - before[k]) * np.sqrt(model.variances[k])
            shape = shape.with_vertices(shape.vertices + step * model.modes[k])
        elif len(moved):
            shape = model.instance(self.coefficients, np.inf)  # a subject may lie beyond 3 SD
        self._last = self.coefficients.copy(), shape
        return shape

    @cached_property
    def normals(self) -> Array:
        return self.whole.mean.normals()

    @cached_property
    def whole_sd_mm(self) -> Array:
        return self._given({}).sd_mm

    @cached_property
    def reach_mm(self) -> float:
        """How much the most variable part varies, but for a few tips."""
        return float(np.percentile(self.whole_sd_mm, 98))

    @property
    def sd_mm(self) -> Array:
        """(n,) how much each vertex still varies."""
        return self.known.sd_mm if self.known else self.whole_sd_mm

    def reset(self) -> None:
        self.coefficients, self.subject = np.zeros(self.model.mode_count), ""
        self._last = self.coefficients.copy(), self.model.mean

    def setMode(self, mode: int, sd: float) -> None:
        if not 0 <= mode < self.model.mode_count:
            raise InputError(_("The model has no mode {n}.").format(n=mode + 1))
        self.coefficients[mode], self.subject = sd, ""
        self.coefficients = self.coefficients.clip(-LIMIT_SD, LIMIT_SD)

    def randomise(self) -> None:
        self.reset()
        self.coefficients = self._rng.normal(size=self.model.mode_count).clip(-LIMIT_SD, LIMIT_SD)

    def takeSubject(self, row: int) -> None:
        self.unpin()
        self.coefficients, self.subject = self.whole.scores[row].copy(), self.whole.subjects[row]

    def extremes(self, mode: int) -> dict[str, Mesh]:
        """Heitz 2005, Figure 5."""
        steps = {f"-{ROW_SD:g} SD": -ROW_SD, _("Mean"): 0, f"+{ROW_SD:g} SD": ROW_SD}
        return {name: self.model.instance([0] * mode + [sd]) for name, sd in steps.items()}

    def likeliest(self, vertex: int, place: Array) -> Mesh:
        """What `pin` would give, quickly enough to follow the mouse."""
        return self._given(self.pins | {vertex: place}).shape

    def pin(self, vertex: int, place: Array) -> None:
        self._setPins(self.pins | {vertex: place})

    def unpin(self, vertex: int | None = None) -> None:
        """One vertex, or all."""
        self._setPins({} if vertex is None else {k: v for k, v in self.pins.items() if k != vertex})

    def _setPins(self, pins: dict[int, Array]) -> None:
        self.pins: dict[int, Array] = pins
        self.known = self._given(pins) if pins else None
        self.model = self.known.model if self.known else self.whole
        self.reset()

    def _given(self, pins: dict[int, Array]) -> Posterior:
        return posterior(self.whole, list(pins), list(pins.values()))
