"""Keeps particles on their surfaces.

Arrays of particles are float32 (3, particles, shapes), so that a neighbour's place on all shapes is
one row of memory. Lengths are in particle spacings: the square root of a particle's share of area.
"""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from ssmkit.geometry.arrays import Array
from ssmkit.particles.cloud import Cloud, Sheet

NORMAL_LENGTH = 0.5  # spacings; a disc that faces the other way counts as twice this far off
LEASH = 0.6  # spacings from its disc's centre, where a particle stops: at a corner or a sharp edge
ASTRAY = 0.3  # a cosine; a particle that faces further from its fellows has gone round an edge


def dot(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("k...,k...->...", a, b))


def shortened(vectors: Array, longest: float) -> Array:
    return np.asarray(vectors * (longest / np.sqrt(dot(vectors, vectors).clip(longest**2))))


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


def _discs(cloud: Cloud, rim: Cloud) -> Array:
    """(n, 10): centre, normal, the way off a nearby rim or zero, and the rim's place that way."""
    distances, index = KDTree(rim.points).query(cloud.points, distance_upper_bound=LEASH)
    near, edges = np.isfinite(distances), np.zeros((len(cloud.points), 4))
    edges[near] = np.column_stack([rim.normals, dot(rim.normals.T, rim.points.T)])[index[near]]
    return np.hstack([cloud.points, cloud.normals, edges], dtype=np.float32)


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

    def face(self, normals: Array) -> None:
        """Bring back the particles that face far from `normals`, if a better disc is near."""
        astray = dot(self.normals, normals) < ASTRAY
        self.normals[:, astray] = normals[:, astray]
        self._settle(astray)

    def _settle(self, strayed: Array) -> None:
        shapes, particles = np.nonzero(strayed.T)  # by shape, which keeps the tree in cache
        which = np.s_[:, particles, shapes]
        self._discs[which] = self.surfaces.discs_at(self.points[which], self.normals[which], shapes)
        self.points[:] = self._centres + shortened(self.along(self.points - self._centres), LEASH)
        self.points -= self._outward * (dot(self._outward, self.points) - self._discs[9]).clip(0)
        self._looked_from[which] = self.points[which]
