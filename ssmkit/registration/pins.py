"""Pairs of points that a person says correspond."""

from dataclasses import dataclass

import numpy as np

from ssmkit.geometry.arrays import Array, affine_matrix, nearest_rotation


@dataclass(frozen=True, eq=False)
class Pins:
    """Each of `fixed` (k, 3) should go to the same row of `moving` (k, 3)."""

    fixed: Array
    moving: Array

    def __len__(self) -> int:
        return len(self.fixed)

    def rigid(self) -> Array:
        """The rotation and shift that fit best. The rotation means something from three pins."""
        source, target = self.fixed.mean(axis=0), self.moving.mean(axis=0)
        rotation = nearest_rotation((self.moving - target).T @ (self.fixed - source))
        return affine_matrix(rotation, target - rotation @ source)


NO_PINS = Pins(np.empty((0, 3)), np.empty((0, 3)))
