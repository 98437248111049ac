"""Shape-based interpolation (Raya and Udupa 1990) through parallel drawn slices."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ssmkit.geometry.arrays import Array, affine_matrix
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image
from ssmkit.segmentation.outlining.drawing import Contour
from ssmkit.segmentation.outlining.plane import voxel_mm
from ssmkit.segmentation.outlining.section import piece_depths, signed_distances

CAP_GAPS = 0.5  # on average, a shape ends halfway to where the next slice would have been drawn
CAP_DOUBT = 3.0  # a cap is a guess, so it yields to crossing slices this many times further off


@dataclass(frozen=True, eq=False)
class Stack:
    """Signed distance `maps` (slices, u, v) at rising `heights_mm` above `raster`."""

    raster: Grid
    heights_mm: Array
    maps: Array
    thickness_mm: float

    @classmethod
    def of(cls, slices: Sequence[Sequence[Contour]], grid: Grid) -> Self:
        plane = slices[0][0].plane
        raster = plane.raster(grid, voxel_mm(grid), grid.corners)
        heights = np.array([plane.heights_mm(group[0].points[0]) for group in slices])
        maps = np.array([signed_distances(slices[k], raster) for k in heights.argsort()])
        return cls(raster, np.sort(heights), maps, plane.thickness_mm(grid))

    def field(self, grid: Grid, crossed: bool) -> Array:
        """Roughly the signed distance from the solid, in mm, at each voxel of `grid`.

        A lone slice stays flat, unless it is `crossed` by others that give it a depth.
        """
        first = self.raster.to_index[2] @ np.append(grid.origin, 1)
        corners = np.c_[grid.corners, np.ones(8)] @ self.raster.to_index[2]
        low, high = (np.array([corners.min(), corners.max()]) - first) / self.thickness_mm
        levels = first + self.thickness_mm * np.arange(np.floor(low + 1e-6), np.ceil(high) + 1)
        gaps = np.searchsorted(self.heights_mm, levels)
        layers = [self._layers(gap, levels[gaps == gap], crossed) for gap in np.unique(gaps)]
        to_raster = affine_matrix(np.diag([1, 1, self.thickness_mm]), np.array([0, 0, levels[0]]))
        volume = Image(np.concatenate(layers).transpose(1, 2, 0), self.raster.to_world @ to_raster)
        return volume.resampled(grid).voxels

    def clearances_mm(self, grid: Grid) -> Array:
        """How far each voxel of `grid` is from the nearest slice; more, beyond a stack's ends."""
        row, slices = self.raster.to_index[2].astype("f4"), self.heights_mm.astype("f4")
        heights = np.tensordot(row[:3], grid.points(), 1) + row[3]
        nearest = slices[np.searchsorted((slices[1:] + slices[:-1]) / 2, heights)]
        beyond = ((heights < slices[0]) | (heights > slices[-1])) & (len(slices) > 1)
        return np.asarray(np.abs(heights - nearest) * np.where(beyond, np.float32(CAP_DOUBT), 1))

    def _layers(self, gap: int, levels: Array, crossed: bool) -> Array:
        """The maps (levels, u, v) at heights that all lie just below slice `gap`."""
        heights, levels = self.heights_mm, levels.astype("f4")[:, None, None]
        if 0 < gap < len(heights):
            return self._between(gap - 1, levels)
        end = 0 if gap == 0 else -1
        lone_room = np.inf if crossed else 0
        room = CAP_GAPS * np.diff(heights)[end] if len(heights) > 1 else lone_room
        return self._cap(self.maps[end], np.abs(levels - float(heights[end])), room)

    def _between(self, k: int, levels: Array) -> Array:
        """A cubic Hermite curve through slices k and k + 1, pixel by pixel."""
        below, above = self.maps[k], self.maps[k + 1]
        below, above = _facing(below, above), _facing(above, below)
        gap_mm, rise = float(self.heights_mm[k + 1] - self.heights_mm[k]), above - below
        t = (levels - float(self.heights_mm[k])) / gap_mm
        start, end = (self._slope(k + side, rise / gap_mm, side) * gap_mm - rise for side in (0, 1))
        return np.asarray(below + t * rise + t * (1 - t) * ((1 - t) * start - t * end))

    def _slope(self, k: int, inner: Array, side: int) -> Array:
        """The maps' rate of change at slice k, given the `inner` one across the gap to fill."""
        beyond = k + (1 if side else -1)
        if not 0 <= beyond < len(self.maps):
            return inner
        outer = (self.maps[beyond] - self.maps[k]) / float(
            self.heights_mm[beyond] - self.heights_mm[k]
        )
        # The harmonic mean (as in PCHIP) cannot overshoot, so a sudden change makes no ripple.
        product = np.maximum(inner * outer, 0)
        return np.asarray(2 * product / np.where(product > 0, inner + outer, 1))

    def _cap(self, distances: Array, beyond_mm: Array, room_mm: float) -> Array:
        """A dome on each piece, no taller than the piece is deep or than `room_mm`."""
        depths = np.minimum(piece_depths(distances), np.abs(distances).max())
        tall = np.maximum(np.minimum(depths, np.float32(room_mm)), self.thickness_mm / 2)
        share = np.minimum(beyond_mm / tall, 1)
        dome = distances + depths * (1 - np.sqrt(1 - share**2))
        return np.asarray(dome + np.maximum(beyond_mm - tall, 0))


def _facing(distances: Array, other: Array) -> Array:
    """`distances`, changed so that islands and holes found only in `other` end halfway to it.

    Otherwise their fate would hang on how far away some unrelated boundary happens to be.
    """
    distances = np.minimum(distances, other + 2 * piece_depths(other, distances))
    return np.asarray(np.maximum(distances, other - 2 * piece_depths(-other, -distances)))
