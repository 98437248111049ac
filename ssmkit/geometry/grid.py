"""Where the voxels of an image lie."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Self

import numpy as np

from ssmkit.geometry.arrays import Array, affine_matrix, apply_affine


@dataclass(frozen=True, eq=False)
class Grid:
    """A lattice of `shape` points. `to_world` (4 x 4) takes an array index to LPS millimetres."""

    shape: tuple[int, ...]
    to_world: Array

    @classmethod
    def covering(cls, centre: Array, extent_mm: Array, spacing_mm: float) -> Self:
        """The smallest axis-aligned grid of cubic voxels that spans a box."""
        steps = np.maximum(np.ceil(np.asarray(extent_mm) / spacing_mm - 1e-3), 1)
        shape = tuple(int(n) + 1 for n in steps)
        return cls(shape, affine_matrix(np.eye(3) * spacing_mm, centre - steps * spacing_mm / 2))

    @property
    def origin(self) -> Array:
        return self.to_world[:3, 3]

    @cached_property
    def spacing_mm(self) -> Array:
        return np.asarray(np.linalg.norm(self.to_world[:3, :3], axis=0))

    @property
    def to_index(self) -> Array:
        return np.linalg.inv(self.to_world)

    @property
    def centre(self) -> Array:
        return apply_affine(self.to_world, (np.array(self.shape) - 1) / 2)

    @property
    def extent_mm(self) -> Array:
        """From the first voxel's centre to the last's, along each of the grid's own axes."""
        return np.asarray(self.spacing_mm * (np.array(self.shape) - 1))

    @property
    def corners(self) -> Array:
        return apply_affine(
            self.to_world, np.array(list(product(*((0, n - 1) for n in self.shape))))
        )

    def axes(self) -> list[Array]:
        """The x, y and z coordinates of an axis-aligned grid's planes."""
        return [
            start + step * np.arange(n)
            for start, step, n in zip(self.origin, self.spacing_mm, self.shape, strict=True)
        ]

    def points(self) -> Array:
        """(3, *shape) positions of all voxels."""
        x, y, z = (
            np.outer(self.to_world[:3, k], np.arange(n)).astype(np.float32)
            for k, n in enumerate(self.shape)
        )
        x += self.origin[:, None].astype(np.float32)
        return x[:, :, None, None] + y[:, None, :, None] + z[:, None, None, :]

    def contains(self, points: Array) -> Array:
        """Which of `points` (..., 3) fall in a voxel."""
        index = apply_affine(self.to_index, points)
        return np.asarray(((index >= -0.5) & (index <= np.array(self.shape) - 0.5)).all(axis=-1))

    def matches(self, other: "Grid") -> bool:
        return self.shape == other.shape and np.allclose(self.to_world, other.to_world, atol=1e-3)
