"""A volume and its place in the patient."""

from dataclasses import dataclass
from functools import cached_property
from itertools import permutations, product

import numpy as np

from ssmkit.geometry.arrays import Array, affine_matrix, along_axes, apply_affine, gaussian_rows
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.sampler import Sampler


@dataclass(frozen=True, eq=False)
class Image:
    """`voxels[i, j, k]` lies at `to_world @ (i, j, k, 1)`, in LPS millimetres."""

    voxels: Array
    to_world: Array

    @cached_property
    def grid(self) -> Grid:
        return Grid(self.voxels.shape, self.to_world)

    @cached_property
    def sampler(self) -> Sampler:
        return Sampler(self.voxels)

    def with_voxels(self, voxels: Array) -> "Image":
        return Image(voxels, self.to_world)

    def index_of(self, points: Array) -> Array:
        """Continuous indices (3, ...) of world `points` (3, ...)."""
        to_index = self.grid.to_index.astype(points.dtype)
        index = to_index[:3, :3] @ points.reshape(3, -1)
        index += to_index[:3, 3:]
        return np.asarray(index.reshape(points.shape))

    def at(self, points: Array) -> Array:
        """Trilinear values at world `points` (3, ...)."""
        return self.sampler.values(self.index_of(points))

    def resampled(self, grid: Grid) -> "Image":
        return Image(self.at(grid.points()), grid.to_world)

    def reoriented(self) -> "Image":
        """The same voxels, stored with their axes as near as they come to L, P and S.

        Results then do not depend on the order in which a file happened to keep them.
        """
        direction = self.to_world[:3, :3] / self.grid.spacing_mm
        order = max(permutations(range(3)), key=lambda p: np.abs(direction[(0, 1, 2), p]).sum())
        voxels, linear = self.voxels.transpose(order), self.to_world[:3, order]
        flipped = np.diag(linear) < 0
        origin = self.grid.origin + linear @ (flipped * (np.array(voxels.shape) - 1))
        return Image(
            np.ascontiguousarray(np.flip(voxels, tuple(np.flatnonzero(flipped)))),
            affine_matrix(linear * np.where(flipped, -1, 1), origin),
        )

    def binned(self, most_voxels: int) -> "Image":
        """With its finest axes averaged over whole voxels until it has at most `most_voxels`."""
        grid, factors = self.grid, np.ones(3, int)
        while np.prod(shape := np.array(grid.shape) // factors) > most_voxels:
            factors[np.where(shape > 8, grid.spacing_mm * factors, np.inf).argmin()] += 1
        if factors.max() == 1:
            return self
        first = (grid.shape - shape * factors) // 2
        voxels = self.voxels[tuple(map(slice, first, first + shape * factors))]
        # Slowest in memory first: whole planes add up quickly, and leave less for the others.
        for axis in np.argsort(-np.abs(voxels.strides)):
            planes, step = np.moveaxis(voxels, axis, 0), factors[axis]
            total = planes[::step].astype(np.float32)
            for offset in range(1, step):
                total += planes[offset::step]
            voxels = np.moveaxis(total, 0, axis)
        voxels /= factors.prod()
        return Image(
            voxels, self.to_world @ affine_matrix(np.diag(factors), first + (factors - 1) / 2)
        )

    def tidied(self) -> "Image":
        """Centred on the origin, with its voxel axes rounded to a tenth of a micrometre.

        Formats round their headers differently, and a descent would magnify the difference.
        """
        linear = self.to_world[:3, :3].round(4) + 0.0
        return Image(
            self.voxels, affine_matrix(linear, linear @ (1 - np.array(self.voxels.shape)) / 2)
        )

    def smoothed(self, sigma_mm: float, spacing_mm: float = 0) -> "Image":
        """Blurred by a Gaussian, and thinned about its centre to voxels of about `spacing_mm`."""
        grid = self.grid
        stride = np.maximum(np.floor(spacing_mm / grid.spacing_mm + 0.01), 1)
        last = np.array(grid.shape) - 1
        count = last // stride + 1
        first = (last - (count - 1) * stride) / 2
        rows = [
            gaussian_rows(first[k] + stride[k] * np.arange(count[k]), n, sigma_mm / step)
            for k, (n, step) in enumerate(zip(grid.shape, grid.spacing_mm, strict=True))
        ]
        voxels = along_axes(rows, self.voxels.astype(np.float32, copy=False))
        return Image(voxels, self.to_world @ affine_matrix(np.diag(stride), first))

    def padded(self, voxels: int) -> "Image":
        """With a rim of zeros."""
        shift = affine_matrix(np.eye(3), np.full(3, -voxels))
        return Image(np.pad(self.voxels, voxels), self.to_world @ shift)

    def bounds(self, level: float) -> Array:
        """The eight corners of the box of voxels that exceed `level`; there must be some."""
        above = self.voxels > level
        spans = (np.flatnonzero(above.any(axis=others)) for others in ((1, 2), (0, 2), (0, 1)))
        return apply_affine(self.to_world, np.array(list(product(*(s[[0, -1]] for s in spans)))))

    def cropped(self, points: Array, margin_mm: float) -> "Image":
        """The box, along this image's axes, that holds `points` (n, 3) and a margin."""
        grid = self.grid
        index, margin = apply_affine(grid.to_index, points), margin_mm / grid.spacing_mm
        last = np.array(grid.shape) - 1
        low = np.floor(index.min(axis=0) - margin).clip(0, last).astype(int)
        high = np.ceil(index.max(axis=0) + margin).clip(0, last).astype(int)
        voxels = self.voxels[low[0] : high[0] + 1, low[1] : high[1] + 1, low[2] : high[2] + 1]
        return Image(np.ascontiguousarray(voxels), self.to_world @ affine_matrix(np.eye(3), low))
