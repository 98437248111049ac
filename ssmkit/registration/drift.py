"""Moves the mean image's space to the cohort's average shape (Heitz 2005, Figure 2)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ssmkit.geometry.arrays import Array, affine_matrix, apply_affine, nearest_rotation
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.spline import Spline
from ssmkit.geometry.transform import Transform

SAMPLES_PER_KNOT = 1.5
INVERSE_STEPS = 8
INVERSE_KNOTS = 0.02  # how closely the inverse is found, in knot spacings


def mean_transform(transforms: Sequence[Transform], centres: Sequence[Array]) -> Transform:
    """The average of transforms on one lattice, to scans centred and turned to their average pose.

    Averaging differently turned transforms as they are would shrink the result.
    """
    rotations = nearest_rotation(np.array([t.affine[:3, :3] for t in transforms]))
    turns = nearest_rotation(rotations.mean(axis=0)) @ rotations.transpose(0, 2, 1)
    affines = [
        affine_matrix(turn, -turn @ centre) @ transform.affine
        for turn, centre, transform in zip(turns, centres, transforms, strict=True)
    ]
    affine = np.mean(affines, axis=0)
    shares = np.linalg.inv(affine[:3, :3]) @ np.array(affines)[:, :3, :3] / len(transforms)
    coefficients = sum(
        np.tensordot(share.astype(np.float32), transform.spline.coefficients, 1)
        for share, transform in zip(shares, transforms, strict=True)
    )
    return Transform(affine, Spline(transforms[0].spline.lattice, np.asarray(coefficients)))


@dataclass(frozen=True, eq=False)
class Recentring:
    """The inverse of a mean transform: where each point of `grid` lay in the old space."""

    affine: Array
    lattice: Grid
    grid: Grid
    sources: Array

    @classmethod
    def undoing(cls, mean: Transform) -> Self:
        lattice, inverse = mean.spline.lattice, np.linalg.inv(mean.affine)
        knot = float(lattice.spacing_mm[0])
        grid = Grid.covering(lattice.centre, lattice.extent_mm - 2 * knot, knot / SAMPLES_PER_KNOT)
        sources = targets = apply_affine(inverse, grid.points().reshape(3, -1).T)
        for _ in range(INVERSE_STEPS):
            misses = targets - sources - mean.spline.at(sources)
            sources = sources + 0.7 * misses
            if np.abs(misses).max() < INVERSE_KNOTS * knot:
                break
        return cls(inverse, lattice, grid, sources)

    def __call__(self, transform: Transform) -> Transform:
        """The same correspondence, starting from the new space."""
        moved = apply_affine(
            np.linalg.inv(self.affine), self.sources + transform.spline.at(self.sources)
        )
        displacement = moved.T.reshape(3, *self.grid.shape) - self.grid.points()
        spline = Spline.fitted(self.lattice, self.grid, displacement)
        return Transform(transform.affine @ self.affine, spline)
