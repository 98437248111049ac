"""A smooth first guess of where one shape's points lie on another: non-rigid closest points."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.spatial.distance import cdist

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import sum_by
from ssmkit.particles.cloud import Cloud

# Lengths here are in square roots of the surface's area.
NORMAL_LENGTH = 0.06  # a match that faces the other way counts as twice this far off
CONTROLS = 96
REACH = 0.25  # of the kernel: about the size of a bone's parts
AFFINE_FREEDOM = 3.0  # relative to the kernel's: stretching is cheap, and bending dear
OVERSHOOT = 1.6  # closest points always underestimate a move


@dataclass(frozen=True, eq=False)
class Warp:
    """`weights` of a template's basis, and the mean squared `misfit` that they leave."""

    weights: Array
    misfit: float


class Template:
    def __init__(self, cloud: Cloud) -> None:
        self.cloud, self._controls = cloud, cloud.thinned(CONTROLS).points
        values, vectors = np.linalg.eigh(self._kernel(self._controls))
        # In this basis, the bending of a warp is the sum of its squared weights.
        self._whitening = vectors / np.sqrt(values.clip(1e-9))
        self._basis = self.basis(cloud.points).astype(np.float32)

    def _kernel(self, points: Array) -> Array:
        distances = cdist(points, self._controls) / REACH
        affine = AFFINE_FREEDOM * (1 + points @ self._controls.T / REACH**2)
        return np.asarray((1 + distances) * np.exp(-distances) + affine)

    def basis(self, points: Array) -> Array:
        """(n, controls): a warp moves `points` by this times its weights."""
        return np.asarray(self._kernel(points) @ self._whitening)

    def fitted(self, target: Cloud, stiffnesses: Array) -> Warp:
        """One round of matching, in both directions, for each of `stiffnesses`."""
        basis, start = self._basis, self.cloud.points
        count, weights = len(start), np.zeros((CONTROLS, 3))
        theirs = target.features(NORMAL_LENGTH)
        for stiffness in stiffnesses:
            moves = basis @ weights
            ours = Cloud(start + moves, self.cloud.normals).features(NORMAL_LENGTH)
            forth, back = nearest(ours, theirs), nearest(theirs, ours)
            owners = np.append(np.arange(count), back)
            gaps = np.vstack([theirs[forth], theirs]) - ours[owners]
            votes = np.bincount(owners).astype(np.float32)[:, None]
            wanted = votes * moves + OVERSHOOT * sum_by(owners, gaps[:, :3], count)
            system = basis.T @ (votes * basis) + stiffness * len(owners) * np.eye(CONTROLS)
            weights = cho_solve(cho_factor(system), basis.T @ wanted)
        return Warp(weights, float((gaps**2).sum(axis=1).mean()))


def nearest(queries: Array, points: Array) -> Array:
    """For a few hundred points, one matrix product beats any tree."""
    left = np.column_stack([queries, np.ones(len(queries))]).astype(np.float32)
    right = np.vstack([-2 * points.T, (points**2).sum(axis=1)]).astype(np.float32)
    return np.asarray((left @ right).argmin(axis=1))
