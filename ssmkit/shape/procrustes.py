"""Generalized Procrustes analysis (Gower 1975; Heitz 2005, section 3.6)."""

import numpy as np

from ssmkit.geometry.arrays import Array, affine_matrix, apply_affine, nearest_rotation

MOST_ROUNDS = 50
SETTLED = 1e-9  # of the shapes' size


def superimposing(points: Array, target: Array, scaling: bool) -> Array:
    """The 4 x 4 matrix that lays `points` (n, 3) on `target` (n, 3), and never mirrors.

    Scaling leaves the difference perpendicular to the target (tangent coordinates), so that no
    mode of a model holds any change of size.
    """
    centre, target_centre = points.mean(axis=0), target.mean(axis=0)
    centred = target - target_centre
    covariance = centred.T @ (points - centre)
    linear = nearest_rotation(covariance)
    if scaling:
        linear *= np.vdot(centred, centred) / np.vdot(linear, covariance)
    return affine_matrix(linear, target_centre - linear @ centre)


def aligned(shapes: Array, scaling: bool) -> Array:
    """`shapes` (N, n, 3) about the origin, in their average pose and at their average size."""
    shapes = shapes - shapes.mean(axis=1, keepdims=True)
    size = np.linalg.norm(shapes, axis=(1, 2)).mean()
    mean = shapes[0]
    for _ in range(MOST_ROUNDS):
        matrices = np.array([superimposing(shape, mean, scaling) for shape in shapes])
        moved = np.array([apply_affine(*pair) for pair in zip(matrices, shapes, strict=True)])
        # Undoing the average turn keeps the patient's axes, whichever shape came first.
        turn = nearest_rotation(nearest_rotation(matrices[:, :3, :3]).mean(axis=0))
        previous, mean = mean, moved.mean(axis=0) @ turn
        if scaling:
            mean *= size / np.linalg.norm(mean)
        if np.linalg.norm(mean - previous) < SETTLED * size:
            break
    return moved
