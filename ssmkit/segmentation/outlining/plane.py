"""The planes that contours are drawn on, and the rasters laid over them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array, affine_matrix, apply_affine, unit
from ssmkit.geometry.grid import Grid

PARALLEL_SINE = 1e-3  # far above a slice view's rounding, far below a deliberate tilt


@dataclass(frozen=True)
class Plane:
    """The points x with `normal` . x = `offset_mm`. The normal has length 1."""

    normal: tuple[float, ...]
    offset_mm: float

    def __post_init__(self) -> None:
        sound = len(self.normal) == 3 and np.isfinite(self.offset_mm)
        if not (sound and abs(np.linalg.norm(self.normal) - 1) < 1e-7):
            raise InputError(f"A plane needs a finite position and a unit normal, not {self}.")

    @classmethod
    def through(cls, point: Array, normal: Array) -> Self:
        """`normal` may have any length, and point either way."""
        normal = unit(np.asarray(normal, float))
        normal = normal * np.sign(normal[np.abs(normal).argmax()])
        return cls(tuple(normal.tolist()), float(normal @ point))

    def heights_mm(self, points: Array) -> Array:
        """Signed distances of `points` (..., 3) from the plane."""
        return np.asarray(points @ np.array(self.normal) - self.offset_mm)

    def projected(self, points: Array) -> Array:
        return np.asarray(points - self.heights_mm(points)[..., None] * np.array(self.normal))

    def is_parallel_to(self, other: "Plane") -> bool:
        cosine = sum(a * b for a, b in zip(self.normal, other.normal, strict=True))
        return 1 - cosine**2 < PARALLEL_SINE**2

    def thickness_mm(self, grid: Grid) -> float:
        """Of the thinnest slab about the plane whose voxels leave no gap."""
        return float(np.abs(np.array(self.normal) @ grid.to_world[:3, :3]).max())

    def raster(self, grid: Grid, pixel_mm: float, around: Array) -> Grid:
        """Square pixels (u, v, 1) on the plane that span the shadow of the points `around` (n, 3).

        They line up with `grid`'s voxels where they can. The third index is the height in mm.
        """
        normal, directions = np.array(self.normal), unit(grid.to_world[:3, :3].T)
        along = directions[np.abs(directions @ normal).round(6).argmin()]
        u = unit(along - (along @ normal) * normal)
        axes = np.column_stack([u * pixel_mm, np.cross(normal, u) * pixel_mm, normal])
        frame = affine_matrix(axes, self.projected(grid.origin))
        pixels = apply_affine(np.linalg.inv(frame), around)[:, :2]
        low, high = np.floor(pixels.min(axis=0) + 1e-6), np.ceil(pixels.max(axis=0) - 1e-6)
        nu, nv = (int(n) for n in np.maximum(high - low + 1, 2))
        return Grid((nu, nv, 1), frame @ affine_matrix(np.eye(3), np.append(low, 0)))


def to_pixels(raster: Grid, points: Array) -> Array:
    """Continuous pixel coordinates (..., 2) of world `points` (..., 3)."""
    return apply_affine(raster.to_index, points)[..., :2]


def from_pixels(raster: Grid, pixels: Array) -> Array:
    return np.asarray(pixels @ raster.to_world[:3, :2].T + raster.origin)


def voxel_mm(grid: Grid) -> float:
    """The finest detail that an image on `grid` holds."""
    return float(grid.spacing_mm.min())
