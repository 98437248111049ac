"""A contour in the making."""

from dataclasses import dataclass

import numpy as np

from ssmkit.geometry.arrays import Array


@dataclass(frozen=True, eq=False)
class Leg:
    """The curve (n, 3) that leads to an anchor, which is its last point."""

    curve: Array
    straight: bool
    lean_mm: float | None = None  # of the click, if the anchor was snapped from one

    @property
    def anchor(self) -> Array:
        return np.asarray(self.curve[-1])


@dataclass(frozen=True, eq=False)
class Trace:
    """One leg for each anchor. The first is a single point."""

    legs: tuple[Leg, ...] = ()

    @property
    def anchors(self) -> Array:
        return np.array([leg.anchor for leg in self.legs]).reshape(-1, 3)

    @property
    def curve(self) -> Array:
        """(n, 3) points from the first anchor to the last."""
        return np.vstack([self.anchors[:1], *(leg.curve[1:] for leg in self.legs)])

    @property
    def curves(self) -> list[Array]:
        return [leg.curve for leg in self.legs[1:]]

    def with_leg(self, leg: Leg) -> "Trace":
        return Trace((*self.legs, leg))
