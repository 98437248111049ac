"""Keeps particles on their surfaces.

Arrays of particles are float32 (3, particles, shapes), so that a neighbour's place on all shapes is
one row of memory. Lengths are in particle spacings: the square root of a particle's share of area.
"""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from ssmkit.geometry.arrays import Array, unit
from ssmkit.particles.cloud import Cloud

NORMAL_LENGTH = 0.5  # spacings; a disc that faces the other way counts as twice this far off
FAR = 100.0  # from a rim, for a surface that has none


def dot(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("k...,k...->...", a, b))


class Surfaces:
    """The discs of all shapes, side by side in one tree."""

    def __init__(self, clouds: Sequence[Cloud], rims: Sequence[Array]) -> None:
        extent = max(np.ptp(cloud.points) for cloud in clouds)
        self._offsets = np.arange(len(clouds)) * 4 * (extent + NORMAL_LENGTH)
        features = np.stack([cloud.features(NORMAL_LENGTH) for cloud in clouds])
        features[..., 0] += self._offsets[:, None]
        self._tree = KDTree(features.reshape(-1, 6), balanced_tree=False, compact_nodes=False)
        self._discs = np.vstack([_discs(*pair) for pair in zip(clouds, rims, strict=True)])
        self.disc_count, self.is_open = len(clouds[0].points), any(map(len, rims))

    def discs_at(self, points: Array, normals: Array, shapes: Array) -> Array:
        """(10, n) the discs of `shapes` (n,) that are nearest to `points` and `normals` (3, n)."""
        features = np.vstack([points, NORMAL_LENGTH * normals], dtype=float)
        features[0] += self._offsets[shapes]
        return np.asarray(self._discs.take(self._tree.query(features.T)[1], axis=0).T)


def _discs(cloud: Cloud, rim: Array) -> Array:
    """(n, 10): centre, normal, the way to the nearest rim, and that rim's place along that way."""
    outward, limit = np.zeros_like(cloud.points), np.full(len(cloud.points), FAR)
    if len(rim):
        distances, index = KDTree(rim).query(cloud.points, distance_upper_bound=2)
        near = np.flatnonzero(np.isfinite(distances))
        ways, normals = rim[index[near]] - cloud.points[near], cloud.normals[near]
        outward[near] = unit(ways - normals * dot(ways.T, normals.T)[:, None])
        limit[near] = dot(outward[near].T, cloud.points[near].T) + distances[near]
    return np.column_stack([cloud.points, cloud.normals, outward, limit]).astype(np.float32)


class Slider:
    """Particles, each in the plane of a disc, which it swaps for another as it goes."""

    def __init__(self, surfaces: Surfaces, points: Array, normals: Array) -> None:
        self._surfaces, self.points = surfaces, points.astype(np.float32, order="C")
        self._discs = np.empty((10, *points.shape[1:]), np.float32)
        self._centres, self.normals, self.outward = self._discs[:9].reshape(3, *points.shape)
        self.normals[:] = normals
        self._looked_from = np.empty_like(self.points)
        # Half the distance between discs, squared.
        self._stride_squared = points.shape[1] / surfaces.disc_count / 4
        self.is_open = surfaces.is_open
        for _ in range(2):
            self._settle(np.ones(points.shape[1:], bool))

    def along(self, vectors: Array) -> Array:
        """The part of `vectors` that lies in the surfaces."""
        return np.asarray(vectors - self.normals * dot(vectors, self.normals))

    def to_rim(self) -> Array:
        """(particles, shapes) distances, in the direction `outward`."""
        return np.asarray(self._discs[9] - dot(self.outward, self.points))

    def move(self, steps: Array) -> None:
        self.points += steps
        drift = self.points - self._looked_from
        self._settle(dot(drift, drift) > self._stride_squared)

    def _settle(self, strayed: Array) -> None:
        shapes, particles = np.nonzero(strayed.T)  # by shape, which keeps the tree in cache
        which = np.s_[:, particles, shapes]
        self._discs[which] = self._surfaces.discs_at(
            self.points[which], self.normals[which], shapes
        )
        self.points[:] = self._centres + self.along(self.points - self._centres)
        if self.is_open:
            self.points += self.outward * np.minimum(self.to_rim(), 0)
        self._looked_from[which] = self.points[which]
