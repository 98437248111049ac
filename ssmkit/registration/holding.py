"""Finds a structure in a wide scan from one point that may be anywhere in it."""

import numpy as np

from ssmkit.geometry.arrays import Array, affine_matrix, apply_affine
from ssmkit.registration.affine import rotation_scores
from ssmkit.registration.level import Pyramid, Reference
from ssmkit.registration.similarity import Metric

PLACES, POSES = 80, 24  # tried, and passed on to the descent
SAMPLES = 300
THICK_SIGMA = 3.0  # voxels; a person clicks in the bulk of a structure more often than at a tip


def poses_about(
    point: Array, near: Reference, shrink: int, moving: Pyramid, metric: Metric
) -> list[Array]:
    """The best of the rigid poses that take some place in the structure to `point`."""
    level = near.at(shrink)
    shares = level.weights.ravel().astype(float)
    chosen = np.random.default_rng(0).choice(len(shares), SAMPLES, p=shares / shares.sum())
    samples = level.image.grid.points().reshape(3, -1)[:, chosen]
    values, scan = level.image.voxels.ravel()[chosen], moving.at(level.spacing_mm)
    found = []
    for place in _places(near):
        rotations, scores = rotation_scores(values, samples - place[:, None], scan, point, metric)
        best = rotations[scores.argmax()]
        found.append((scores.max(), affine_matrix(best, point - best @ place)))
    return [pose for _, pose in sorted(found, key=lambda pair: -pair[0])[:POSES]]


def holding(point: Array, near: Reference, poses: list[Array]) -> Array:
    """Which of `poses` have `point` in the structure or its rim; all of them if none has."""
    places = np.array([apply_affine(np.linalg.inv(pose), point) for pose in poses])
    weights = near.image.with_voxels(near.weights).at(places.T)
    return np.asarray(weights >= weights.max() / 2)


def _places(near: Reference) -> list[Array]:
    """Spread over the structure, and closer together where it is thick."""
    weights = near.image.with_voxels(near.weights)
    thickness = weights.smoothed(THICK_SIGMA * near.spacing_mm, 2 * near.spacing_mm)
    points, depths = thickness.grid.points().reshape(3, -1).T, thickness.voxels.ravel()
    distances, places = np.full(len(points), np.linalg.norm(near.grid.extent_mm)), []
    for _ in range(PLACES):
        places.append(points[(depths**2 * distances).argmax()])
        distances = np.minimum(distances, np.linalg.norm(points - places[-1], axis=1))
    return places
