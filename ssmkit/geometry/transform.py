"""The map from one image's space to another's."""

from dataclasses import dataclass

import numpy as np

from ssmkit.geometry.arrays import Array, apply_affine
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.spline import Spline


@dataclass(frozen=True, eq=False)
class Transform:
    """x -> affine(x + spline(x)): from the fixed image's space to the moving image's, as in ITK."""

    affine: Array
    spline: Spline

    def apply(self, points: Array) -> Array:
        """Where `points` (n, 3) go."""
        return apply_affine(self.affine, points + self.spline.at(points))

    def on(self, grid: Grid) -> Array:
        """Where every voxel of an axis-aligned grid goes: (3, *grid.shape)."""
        return self.as_spline().on(grid)

    def as_spline(self) -> Spline:
        """The whole map as one spline of positions; B-splines reproduce affine maps exactly."""
        lattice, affine = self.spline.lattice, self.affine.astype(np.float32)
        moved = (lattice.points() + self.spline.coefficients).reshape(3, -1)
        positions = affine[:3, :3] @ moved + affine[:3, 3:]
        return Spline(lattice, positions.reshape(3, *lattice.shape))
