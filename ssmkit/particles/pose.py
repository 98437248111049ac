"""Turns shapes in any pose to face as the template does."""

import numpy as np
from scipy.ndimage import distance_transform_edt
from scipy.spatial.transform import Rotation

from ssmkit.geometry.arrays import Array, affine_matrix, nearest_rotation
from ssmkit.particles.cloud import Cloud
from ssmkit.particles.warp import NORMAL_LENGTH, Template

PROBES, RIGID_ROUNDS = 128, 12  # enough to find each start's basin; the warp does the rest
CELLS = 56  # along the table of nearest points, which makes them finer than the probes
SPINS = 12  # about the long axis, where a bone's other two axes are too alike to trust
FINALISTS = 6  # a shape as plain as an ellipsoid has four poses that fit alike
ALIKE_DEGREES = 30  # a warp undoes this much, so such poses count as one
HOPELESS = 2.0  # times the best rigid misfit
TRIAL_STIFFNESSES = np.geomspace(3e-2, 1e-3, 6)  # a suppler warp would fit any pose
BENEFIT_OF_DOUBT = 1.15  # by this much misfit, a pose must beat the one that the shape came in


class PoseFinder:
    """All clouds are centred, and of unit area."""

    def __init__(self, template: Template, dense: Cloud) -> None:
        self._template, self._dense, self._axes = template, dense, principal_axes(dense)[1]
        half_width = 1.2 * np.abs(dense.points).max()
        self._low, self._cell = -half_width, 2 * half_width / CELLS
        owners = np.full(CELLS**3, -1)
        owners[self._cell_of(dense.points)] = np.arange(len(dense.points))
        owners = owners.reshape((CELLS,) * 3)
        cells = distance_transform_edt(owners < 0, return_distances=False, return_indices=True)
        self._nearest = owners[tuple(cells)].ravel()

    def _cell_of(self, points: Array) -> Array:
        index = ((points - self._low) / self._cell).astype(np.int32).clip(0, CELLS - 1)
        return np.asarray((index[..., 0] * CELLS + index[..., 1]) * CELLS + index[..., 2])

    def pose(self, cloud: Cloud) -> Array:
        """The rigid 4 x 4 matrix, never a mirroring, that lays `cloud` on the template.

        A rigid fit cannot tell the sides of a nearly symmetric bone apart, as bones differ by more
        than their sides do. So the best few poses are compared again after a stiff warp.
        """
        starts = self._axes @ _turns() @ principal_axes(cloud)[1].T
        turns, shifts, misfits = self._settled(
            cloud.thinned(PROBES), np.vstack([[np.eye(3)], starts])
        )
        finalists: list[int] = []
        for k in np.argsort(misfits, kind="stable"):
            if len(finalists) == FINALISTS or misfits[k] > HOPELESS * misfits.min():
                break
            if not any(_alike(turns[k], turns[other]) for other in finalists):
                finalists.append(int(k))
        poses = [(affine_matrix(turns[k], shifts[k]), 1.0) for k in finalists]
        # Shapes often come aligned, and a symmetric one would gain nothing by being turned.
        if _alike(turns[0], np.eye(3)):
            poses.append((np.eye(4), BENEFIT_OF_DOUBT))
        if len(poses) == 1:
            return poses[0][0]
        warped = [
            self._template.fitted(cloud.moved(pose), TRIAL_STIFFNESSES).misfit / benefit
            for pose, benefit in poses
        ]
        return poses[int(np.argmin(warped))][0]

    def _settled(self, probes: Cloud, turns: Array) -> tuple[Array, Array, Array]:
        """Iterated closest points from all of `turns` (k, 3, 3) at once."""
        centre = probes.points.mean(axis=0)
        centred, shifts = probes.points - centre, np.zeros((len(turns), 3))
        for _ in range(RIGID_ROUNDS):
            moved = probes.points @ turns.mT + shifts[:, None]
            matches = self._nearest.take(self._cell_of(moved))
            targets = self._dense.points.take(matches, axis=0)
            turns = nearest_rotation(targets.mT @ centred)
            shifts = np.full(PROBES, 1 / PROBES) @ targets - turns @ centre
        twists = probes.normals @ turns.mT - self._dense.normals[matches]
        squares = (moved - targets) ** 2 + (NORMAL_LENGTH * twists) ** 2
        return turns, shifts, squares.sum(axis=2).mean(axis=1)


def principal_axes(cloud: Cloud) -> tuple[Array, Array]:
    """The spreads (3,), least first, and a rotation with their axes as columns."""
    variances, axes = np.linalg.eigh(np.cov(cloud.points.T))
    return np.sqrt(variances.clip(0)), axes * np.linalg.det(axes)


def _alike(turn: Array, other: Array) -> bool:
    return bool(np.vdot(turn, other) > 1 + 2 * np.cos(np.radians(ALIKE_DEGREES)))


def _turns() -> Array:
    """Every way to pair two sets of principal axes, and the spins between about the longest."""
    spins = Rotation.from_rotvec(np.outer(np.arange(SPINS) * 2 * np.pi / SPINS, (0, 0, 1)))
    swaps = Rotation.create_group("O").as_matrix()
    spun = spins.as_matrix()
    return np.vstack([spun, spun * (1, -1, -1), swaps[np.abs(swaps[:, 2, 2]) < 0.5]])
