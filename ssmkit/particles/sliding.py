"""Keeps particles on their surfaces.

Arrays of particles are float32 (3, particles, shapes), so that a neighbour's place on all shapes is
one row of memory. Lengths are in particle spacings: the square root of a particle's share of area.
"""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from ssmkit.geometry.arrays import Array, unit
from ssmkit.particles.cloud import Cloud, Sheet

NORMAL_LENGTH = 0.5  # spacings; a disc that faces the other way counts as twice this far off
FAR = 100.0  # from a rim, for a surface that has none


def dot(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("k...,k...->...", a, b))


class Surfaces:
    """The discs of all shapes, side by side in one tree."""

    def __init__(self, sheets: Sequence[Sheet]) -> None:
        clouds = [sheet.cloud for sheet in sheets]
        extent = max(np.ptp(cloud.points) for cloud in clouds)
        self._offsets = np.arange(len(clouds)) * 4 * (extent + NORMAL_LENGTH)
        features = np.stack([cloud.features(NORMAL_LENGTH) for cloud in clouds])
        features[..., 0] += self._offsets[:, None]
        self._tree = KDTree(features.reshape(-1, 6), balanced_tree=False, compact_nodes=False)
        self._discs = np.vstack([_discs(sheet.cloud, sheet.rim) for sheet in sheets])
        self.centres = self._discs[:, :3].reshape(len(sheets), -1, 3)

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

    def __init__(self, surfaces: Surfaces, starts: Sequence[Cloud]) -> None:
        self.surfaces = surfaces
        self.points = np.transpose([start.points for start in starts]).astype(np.float32, order="C")
        self._discs = np.empty((10, *self.points.shape[1:]), np.float32)
        self._centres, self.normals, self._outward = self._discs[:9].reshape(3, *self.points.shape)
        self.normals[:] = np.transpose([start.normals for start in starts])
        self._looked_from = np.empty_like(self.points)
        # A particle looks for a new disc when it has gone half the distance between two.
        self._stride_squared = self.points.shape[1] / surfaces.centres.shape[1] / 4
        for _ in range(2):  # the first disc's plane may be met far from its centre
            self._settle(np.ones(self.points.shape[1:], bool))

    def along(self, vectors: Array) -> Array:
        """The part of `vectors` that lies in the surfaces."""
        return np.asarray(vectors - self.normals * dot(vectors, self.normals))

    def move(self, steps: Array) -> None:
        self.points += steps
        drift = self.points - self._looked_from
        self._settle(dot(drift, drift) > self._stride_squared)

    def _settle(self, strayed: Array) -> None:
        shapes, particles = np.nonzero(strayed.T)  # by shape, which keeps the tree in cache
        which = np.s_[:, particles, shapes]
        self._discs[which] = self.surfaces.discs_at(self.points[which], self.normals[which], shapes)
        self.points[:] = self._centres + self.along(self.points - self._centres)
        self.points -= self._outward * (dot(self._outward, self.points) - self._discs[9]).clip(0)
        self._looked_from[which] = self.points[which]
