"""CT phantoms of a vertebra between its neighbours, whose true shapes are known."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ssmkit.geometry.arrays import Array, affine_matrix, nearest_rotation
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image

EXTENT_MM = np.array([84, 90, 48])
PITCH_MM = 27  # from one vertebra to the next
MODE_SD_MM = np.array([4.0, 2.6, 0.9])  # spinous length, transverse span, body height
TILT_RADIANS = 0.14
SOFT_HU, MARROW_HU, CORTEX_HU, NOISE_HU = -20, 220, 750, 30


def modes_at(points: Array) -> Array:
    """(3, 3, ...) how each planted mode moves `points` (3, ...), for a weight of 1 mm."""
    x, y, z = points
    fields = np.zeros((3, *points.shape), np.float32)
    fields[0, 1] = ((y - 14) / 20).clip(0, 1)
    fields[1, 0] = np.sign(x) * ((np.abs(x) - 12) / 18).clip(0, 1) * ((y + 2) / 6).clip(0, 1)
    fields[2, 2] = (z / 10).clip(-1, 1) * (-y / 6).clip(0, 1)
    return fields


def depth_mm(points: Array) -> Array:
    """About how far `points` (3, ...) are inside the average vertebra; negative outside."""
    x, y, z = points
    waist = 1 - 0.1 * np.exp(-((z / 6) ** 2))
    body = np.minimum(14 * (waist - np.hypot(x / 19, (y + 18) / 14)), 10 - np.abs(z))
    arch = 3.8 - np.hypot(np.hypot(x, y - 3) - 11, (z - 1) / 1.5)
    spinous = 3.6 - np.sqrt(x**2 + (y - y.clip(14, 30)) ** 2 + ((z + (y - 14) / 4) / 1.5) ** 2)
    transverse = 3.4 - np.sqrt((x - x.clip(-28, 28)) ** 2 + (y - 8) ** 2 + (z - 2) ** 2)
    transverse = np.minimum(transverse, np.abs(x) - 9)
    return np.asarray(np.maximum.reduce([body, arch, spinous, transverse]))


@dataclass(frozen=True, eq=False)
class Phantom:
    """`weights_mm` (3,) are the planted modes'. `pose` takes the vertebra to its scan's space."""

    weights_mm: Array
    pose: Array
    grid: Grid
    noise_seed: int

    @classmethod
    def random(cls, rng: np.random.Generator, spacing_mm: float = 1.2) -> Self:
        centre = rng.uniform(-100, 100, 3)
        turn = np.cross(np.eye(3), rng.normal(size=3).clip(-2, 2) * TILT_RADIANS)
        pose = affine_matrix(nearest_rotation(np.eye(3) + turn), centre + rng.normal(size=3))
        spacing = spacing_mm * np.array([1, 1, rng.uniform(1, 1.4)])
        steps = np.ceil(EXTENT_MM / spacing).astype(int)
        to_world = affine_matrix(np.diag(spacing), centre - steps * spacing / 2)
        grid = Grid(tuple((steps + 1).tolist()), to_world)
        return cls(
            rng.normal(size=3).clip(-2, 2) * MODE_SD_MM, pose, grid, int(rng.integers(2**31))
        )

    def depth_at(self, points: Array, level: int = 0) -> Array:
        """How far world `points` (3, ...) are inside this vertebra, or the one `level` above it."""
        own = np.einsum("ji,j...->i...", self.pose[:3, :3], (points.T - self.pose[:3, 3]).T)
        own = own.astype(np.float32)
        own[2] -= level * PITCH_MM
        return depth_mm(own - np.tensordot(self.weights_mm.astype(np.float32), modes_at(own), 1))

    def label(self) -> Image:
        return Image((self.depth_at(self.grid.points()) > 0).astype(np.uint8), self.grid.to_world)

    def scan(self) -> Image:
        points = self.grid.points()
        depth = np.maximum.reduce([self.depth_at(points, level) for level in (-1, 0, 1)])
        bone, marrow = ((0.5 + (depth - start) / 1.5).clip(0, 1) for start in (0, 1.8))
        values = SOFT_HU + (CORTEX_HU - SOFT_HU) * bone + (MARROW_HU - CORTEX_HU) * marrow
        values += np.random.default_rng(self.noise_seed).normal(0, NOISE_HU, values.shape)
        return Image(values.astype(np.int16), self.grid.to_world)
