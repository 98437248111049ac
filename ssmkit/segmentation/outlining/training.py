"""On-the-fly training: what the accepted boundary looks like near each part of a slice."""

from collections.abc import Sequence

import numpy as np

from ssmkit.geometry.arrays import Array, apply_affine, gaussian_rows
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image
from ssmkit.segmentation.outlining.curves import evenly_spaced
from ssmkit.segmentation.outlining.plane import voxel_mm

REACH_VOXELS = 4.0  # a boundary keeps its look for about this far
FAR_WEIGHT = 0.3  # of all the boundary together, in voxels of boundary close by
TRUST_WEIGHT = 1.0  # with this much boundary to learn from, training has half its say
SPREAD_FLOOR = 0.3  # of each feature's spread over the slice, so that no lesson is too narrow
TOLERATED = 1.5  # mean squared deviations; about what a boundary varies by along itself
LATTICE_POINTS = 64  # at most, along a side: the lessons vary slowly


def features(image: Image, points: Array) -> Array:
    """Intensity, gradient magnitude and Laplacian (3, ...) at `points` (3, ...).

    They are taken in 3D, so that a lesson holds on other slices and in other orientations.
    """
    index, sampler = image.index_of(points), image.sampler
    value = sampler.values(index)
    squares, laplacian = np.zeros_like(value), np.zeros_like(value)
    for step, spacing in zip(np.eye(3, dtype="f4"), image.grid.spacing_mm, strict=True):
        ahead, behind = (sampler.values((index.T + sign * step).T) for sign in (1, -1))
        squares += ((ahead - behind) / (2 * spacing)) ** 2
        laplacian += (ahead + behind - 2 * value) / spacing**2
    return np.stack([value, np.sqrt(squares), laplacian])


class Trainer:
    """Scores a raster's pixels by their likeness to boundary accepted nearby, on any slice."""

    def __init__(self, image: Image, raster: Grid, earlier: Sequence[Array]) -> None:
        self._image, self._raster = image, raster
        pixels = features(image, raster.points())[..., 0]
        self._centre = pixels.mean(axis=(1, 2))
        self._scale = np.maximum(pixels.std(axis=(1, 2)), 1e-12)
        self._pixels = (pixels - self._centre[:, None, None]) / self._scale[:, None, None]
        self._lattice = [np.linspace(0, n - 1, min(n, LATTICE_POINTS)) for n in raster.shape[:2]]
        self._to_raster = [
            gaussian_rows(np.linspace(0, len(knots) - 1, n), len(knots), 0.6)
            for knots, n in zip(self._lattice, raster.shape[:2], strict=True)
        ]
        self._earlier = self._moments(earlier)

    def unlikeness(self, curves: Sequence[Array]) -> Array:
        """(u, v) from 0 to 1, having learnt also from `curves`.

        It is 0 for whatever is much like the lessons. Training so chooses between edges but
        does not move one, or each corner that the wire cut would teach it to cut the next.
        """
        moments = self._earlier + self._moments(curves)
        weight = moments[:1]
        mean, square = np.split(moments[1:] / np.maximum(weight, 1e-9), 2)
        precision = 1 / (np.maximum(square - mean**2, 0) + SPREAD_FLOOR**2)
        coarse = np.concatenate([weight / (weight + TRUST_WEIGHT), mean, precision])
        rows, columns = self._to_raster
        trust, mean, precision = np.split(rows @ coarse.astype("f4") @ columns.T, [1, 4])
        distance = ((self._pixels - mean) ** 2 * precision).mean(axis=0)
        return np.asarray(trust[0] * np.maximum(distance - TOLERATED, 0) / (distance + TOLERATED))

    def _moments(self, curves: Sequence[Array]) -> Array:
        """(7, *lattice) sums of 1, the features and their squares, weighted by nearness."""
        if not curves:
            return np.zeros((7, *(len(knots) for knots in self._lattice)))
        voxel = voxel_mm(self._image.grid)
        points = np.vstack([evenly_spaced(curve, voxel) for curve in curves])
        seen = ((features(self._image, points.T).T - self._centre) / self._scale).T
        terms = np.vstack([np.ones(len(points)), seen, seen**2])
        u, v, height = apply_affine(self._raster.to_index, points).T
        offsets = (self._lattice[0][:, None] - u, self._lattice[1][:, None] - v, height)
        by_u, by_v, by_height = (
            np.exp(-np.minimum(0.5 * (offset * spacing / (REACH_VOXELS * voxel)) ** 2, 50))
            for offset, spacing in zip(offsets, self._raster.spacing_mm, strict=True)
        )
        near = (by_u * (terms * by_height)[:, None]) @ by_v.T
        return np.asarray(near + FAR_WEIGHT * terms.mean(axis=1)[:, None, None])
