"""A smooth first guess of where one shape's points lie on another: non-rigid closest points."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.spatial.distance import cdist

from ssmkit.geometry.arrays import Array, unit
from ssmkit.geometry.mesh import sum_by
from ssmkit.particles.cloud import Cloud

# Lengths here are in square roots of the surface's area.
NORMAL_LENGTH = 0.06  # a match that faces the other way counts as twice this far off
CONTROLS = 96  # the descent supplies all finer detail
REACH = 0.25  # of the kernel: about the size of a bone's parts
AFFINE_FREEDOM = 3.0  # relative to the kernel's: stretching is cheap, and bending dear
TANGENT = 0.02  # the step along the surface that shows how a warp turns it
OVERSHOOT = 1.6  # closest points always underestimate a move


@dataclass(frozen=True, eq=False)
class Warp:
    """`weights` of a template's basis, and the mean squared `misfit` that they leave."""

    weights: Array
    misfit: float


@dataclass(frozen=True, eq=False)
class Warpable:
    """`rest` (3, n, 3) is some points and two tangents at each; `basis` (3, n, k) moves them."""

    rest: Array
    basis: Array

    def warped(self, weights: Array) -> Cloud:
        points, first, second = self.rest + self.basis @ weights.astype(np.float32)
        return Cloud(points, unit(np.cross(first, second)))


class Template:
    """The shape that is bent onto the others. All clouds are centred, and of unit area."""

    def __init__(self, cloud: Cloud) -> None:
        self._controls = cloud.thinned(CONTROLS).points
        values, vectors = np.linalg.eigh(self._kernel(self._controls))
        # In this basis, the bending of a warp is the sum of its squared weights.
        self._whitening = vectors / np.sqrt(values.clip(1e-9))
        self._own = self.warpable(cloud)

    def _kernel(self, points: Array) -> Array:
        """Matern's of order 3/2, plus one for affine maps."""
        distances = cdist(points, self._controls) / REACH
        affine = AFFINE_FREEDOM * (1 + points @ self._controls.T / REACH**2)
        return np.asarray((1 + distances) * np.exp(-distances) + affine)

    def warpable(self, cloud: Cloud) -> Warpable:
        """Of any points of the template's surface."""
        first = unit(np.cross(cloud.normals, np.eye(3)[np.abs(cloud.normals).argmin(axis=1)]))
        tangents = TANGENT * np.array([first, np.cross(cloud.normals, first)])
        at_points = self._kernel(cloud.points)
        kernels = [at_points, *(self._kernel(cloud.points + t) - at_points for t in tangents)]
        basis = np.array(kernels) @ self._whitening
        return Warpable(np.array([cloud.points, *tangents]), basis.astype(np.float32))

    def fitted(self, target: Cloud, stiffnesses: Array) -> Warp:
        """One round of matching, in both directions, for each of `stiffnesses`."""
        basis, start = self._own.basis[0], self._own.rest[0]
        count, weights = len(start), np.zeros((CONTROLS, 3))
        theirs = target.features(NORMAL_LENGTH)
        for stiffness in stiffnesses:
            ours = self._own.warped(weights).features(NORMAL_LENGTH)
            forth, back = nearest(ours, theirs), nearest(theirs, ours)
            owners = np.append(np.arange(count), back)
            gaps = np.vstack([theirs[forth], theirs]) - ours[owners]
            votes = np.bincount(owners).astype(np.float32)[:, None]
            wanted = votes * (ours[:, :3] - start) + OVERSHOOT * sum_by(owners, gaps[:, :3], count)
            system = basis.T @ (votes * basis) + stiffness * len(owners) * np.eye(CONTROLS)
            weights = cho_solve(cho_factor(system), basis.T @ wanted)
        return Warp(weights, float((gaps**2).sum(axis=1).mean()))


def nearest(queries: Array, points: Array) -> Array:
    """For a few hundred points, one matrix product beats any tree."""
    left = np.column_stack([queries, np.ones(len(queries))]).astype(np.float32)
    right = np.vstack([-2 * points.T, (points**2).sum(axis=1)]).astype(np.float32)
    return np.asarray((left @ right).argmin(axis=1))
