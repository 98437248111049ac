"""One scan's fitted surface, its uncertainty, and a person's corrections to it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image
from ssmkit.geometry.mesh import Mesh
from ssmkit.geometry.solids import filled
from ssmkit.inference.calibration import Calibration, volume_sd_mm3
from ssmkit.inference.correction import Correction, Hold, corrected
from ssmkit.inference.densities import outer
from ssmkit.inference.estimate import Estimate
from ssmkit.inference.explanation import Explanation, explained
from ssmkit.inference.posterior import HELD_SD_MM
from ssmkit.inference.shape import PointShape


@dataclass(frozen=True, eq=False)
class Fit:
    """Every property is in the patient's LPS millimetres, calibrated, and after the `holds`.

    `warning` says why the fit should not be trusted, and is empty if nothing speaks against it.
    `against_study` says that no expert's label calibrated it, so it is surer than it should be.
    `free` and `free_spreads_mm` (n, 2) are the fit as it was before any correction.
    """

    free: Estimate
    free_spreads_mm: Array
    calibration: Calibration
    grid: Grid
    warning: str
    against_study: bool
    holds: tuple[Hold, ...] = ()

    @property
    def shape(self) -> PointShape:
        return self.free.posterior.shape

    @property
    def edges(self) -> Array:
        """(e, 2) the pairs of points that exchange messages."""
        return self.shape.graph.edges

    @property
    def surface(self) -> Mesh:
        return self._correction.surface

    @property
    def points(self) -> Array:
        """(n, 3) posterior means; they are vertices of `surface`."""
        return np.asarray(self.surface.vertices[self.shape.frame.anchors])

    @cached_property
    def normals(self) -> Array:
        return np.asarray(self.surface.normals()[self.shape.frame.anchors])

    @property
    def sd_normal_mm(self) -> Array:
        """(n,) The true surface is within 1.645 of these at nine points in ten."""
        return self._spreads_mm[:, 0]

    @cached_property
    def covariances(self) -> Array:
        """(n, 3, 3)"""
        return self._covariances(-1)

    @cached_property
    def vertex_sd_mm(self) -> Array:
        """`sd_normal_mm` at each vertex of `surface`."""
        sd = self.sd_normal_mm
        return self.shape.frame.spread(sd).clip(sd.min(), sd.max())

    @cached_property
    def variances_mm2(self) -> Array:
        """Figure 6: the covariances' mean trace before any message, and after each iteration."""
        iterations = range(len(self._correction.estimate.posterior.history))
        return np.array([np.trace(self._covariances(k).mean(axis=0)) for k in iterations])

    @property
    def volume_interval_mm3(self) -> tuple[float, float]:
        """It holds the true volume nine times in ten."""
        volume, remaining = self.surface.volume_mm3, self._correction.remaining
        sd = volume_sd_mm3(self.free_spreads_mm[:, 0], remaining, self.surface.area_mm2)
        reach = self.calibration.volume_reach * sd
        return max(volume - reach, 0), volume + reach

    @property
    def least_certain(self) -> Array:
        """All the points' numbers, least certain first."""
        return np.argsort(-self.sd_normal_mm, kind="stable")

    @cached_property
    def next_point(self) -> int:
        """The point whose correction is expected to take the most error off the whole surface."""
        remaining = self._correction.remaining
        variances = np.diag(remaining).clip(1e-9)
        left = np.sqrt((variances - remaining**2 / variances[:, None]).clip(0))
        totals = left @ self.free_spreads_mm[:, 0]
        totals[[hold.point for hold in self.holds]] = np.inf
        totals[~self.free.posterior.evidence.scanned] = np.inf
        return int(totals.argmin())

    def clouds(self, count: int = 200, iteration: int = -1) -> Array:
        """(n, count, 3) samples of each point's belief. Iteration 0 is before any message."""
        deviations = self._correction.estimate.deviations_mm(count, iteration)
        return np.asarray(self.points[:, None] + deviations @ self._stretches)

    def label(self) -> Image:
        """1 inside `surface`, on the scan's own grid."""
        return filled(self.surface, self.grid)

    def explained(self, point: int) -> Explanation:
        """Figure 4: one point's prior, likelihood and posterior."""
        point = self._checked(point)
        return explained(
            self._correction.estimate, point, self.points[point], self.covariances[point]
        )

    def held(self, point: int, position: ArrayLike) -> Self:
        """A new fit, in which `point` is known to be at `position`."""
        place = np.array(position, float)
        if place.shape != (3,) or not np.isfinite(place).all():
            raise InputError(f"A position is three numbers, not {position!r}.")
        return replace(self, holds=(*self.holds, Hold(self._checked(point), place)))

    def undone(self) -> Self:
        """The fit as it was before the latest correction."""
        return replace(self, holds=self.holds[:-1])

    def released(self, point: int) -> Self:
        """Without any correction of `point`."""
        return replace(self, holds=tuple(hold for hold in self.holds if hold.point != point))

    def _checked(self, point: int) -> int:
        if not 0 <= point < len(self.free_spreads_mm):
            raise InputError(f"The points are 0 to {len(self.free_spreads_mm) - 1}, not {point}.")
        return int(point)

    @cached_property
    def _correction(self) -> Correction:
        correlation = self.calibration.correlation
        return corrected(self.free, self.free_spreads_mm[:, 0], correlation, self.holds)

    @cached_property
    def _spreads_mm(self) -> Array:
        kept = np.sqrt(np.diag(self._correction.remaining).clip(0))
        return np.asarray(np.maximum(self.free_spreads_mm * kept[:, None], HELD_SD_MM))

    @cached_property
    def _stretches(self) -> Array:
        """(n, 3, 3) what takes each raw belief to its calibrated size, and keeps its form."""
        ratios = self._spreads_mm / self._correction.estimate.spreads_mm(self.normals)
        (normal, tangential), across = ratios.T[..., None, None], outer(self.normals)
        return np.asarray(normal * across + tangential * (np.eye(3) - across))

    def _covariances(self, iteration: int) -> Array:
        raw = self._correction.estimate.covariances(iteration)
        return np.asarray(self._stretches @ raw @ self._stretches)
