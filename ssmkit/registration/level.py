"""The images of one registration at one resolution."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image
from ssmkit.registration.intensity import normalised

BLUR = 0.3  # of a level's voxel: enough against aliasing, little enough to keep a thin cortex
COARSEST_VOXELS = 9  # across the image; fewer hold no anatomy
MOST_VOXELS = 1_500_000  # of the working grid, which bounds time and memory whatever the scans
MOST_SCAN_VOXELS = 8 * MOST_VOXELS  # twice as fine as the working grid; more would go unseen


def working_spacing(extent_mm: Array, finest_mm: float) -> float:
    """The scans' own finest spacing, unless that would make the working grid too large."""
    return max(finest_mm, float(np.prod(extent_mm) / MOST_VOXELS) ** (1 / 3))


@dataclass(frozen=True, eq=False)
class Pyramid:
    """An image with intensities in [0, 1], blurred on demand for each level."""

    image: Image
    _levels: dict[float, Image] = field(default_factory=dict)

    def at(self, spacing_mm: float) -> Image:
        if spacing_mm not in self._levels:
            self._levels[spacing_mm] = self.image.smoothed(BLUR * spacing_mm, spacing_mm / 2)
        return self._levels[spacing_mm]


@dataclass(frozen=True, eq=False)
class Level:
    """The fixed image at one resolution, and how much each of its voxels matters."""

    image: Image
    weights: Array

    @property
    def spacing_mm(self) -> float:
        return float(self.image.grid.spacing_mm[0])


@dataclass(frozen=True, eq=False)
class Reference:
    """The fixed side: an axis-aligned image of cubic voxels in [0, 1], and each voxel's weight."""

    image: Image
    weights: Array
    _levels: dict[int, Level] = field(default_factory=dict)

    @classmethod
    def of(cls, image: Image) -> Self:
        """Any image, normalised and put on a working grid."""
        image, grid = normalised(image), image.grid
        extent = np.ptp(grid.corners, axis=0)
        working = Grid.covering(grid.centre, extent, working_spacing(extent, grid.spacing_mm.min()))
        if working.matches(grid):
            return cls(image, np.ones(grid.shape, np.float32))
        return cls(*sampled(image, working, working.points()))

    @property
    def grid(self) -> Grid:
        return self.image.grid

    @property
    def spacing_mm(self) -> float:
        return float(self.grid.spacing_mm[0])

    @property
    def shrinks(self) -> list[int]:
        """The levels, coarsest first, as the number of voxels that each one's voxel spans."""
        across = self.weights.size ** (1 / 3)
        return [2**k for k in range(max(int(np.log2(across / COARSEST_VOXELS)), 0), -1, -1)]

    def at(self, shrink: int) -> Level:
        if shrink not in self._levels:
            spacing = shrink * self.spacing_mm
            image, weights = (
                volume.smoothed(BLUR * spacing, spacing)
                for volume in (self.image, self.image.with_voxels(self.weights))
            )
            self._levels[shrink] = Level(image, weights.voxels)
        return self._levels[shrink]


def sampled(image: Image, grid: Grid, positions: Array) -> tuple[Image, Array]:
    """`image` at `positions` (3, *grid.shape), laid on `grid`, and which of them it covers."""
    spacing = float(grid.spacing_mm[0])
    if spacing >= 2 * image.grid.spacing_mm.min():
        image = image.smoothed(BLUR * spacing, spacing / 2)
    index = image.index_of(positions)
    return Image(image.sampler.values(index), grid.to_world), image.sampler.covers(index)
