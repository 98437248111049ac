"""Compactness, generalization and specificity (Heitz 2005, section 4.2; Davies 2002).

The training shapes are points in the space of the modes, so all the fitting is done there.
"""

from collections.abc import Sequence

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.shape.model import LIMIT_SD, ShapeModel

MOST_MODES = 20
SAMPLES = 100


def compactness(model: ShapeModel) -> Array:
    """(k,) the share of all variance that the first 1, 2, ... modes hold."""
    return np.asarray(np.cumsum(model.variances) / model.total_variance)


def generalization(
    model: ShapeModel, most_modes: int = MOST_MODES, persons: Sequence[str] | None = None
) -> Array:
    """Mean vertex error in mm of each left-out shape (rows) with 0, 1, ... modes (columns).

    Scans of the same one of `persons` are left out together. The alignment is that of all shapes.
    """
    points = _training_points(model)
    groups = np.unique(model.subjects if persons is None else persons, return_inverse=True)[1]
    if not groups.any():
        raise InputError("Leaving one person out needs scans of at least two.")
    count = min(most_modes, len(points) - np.bincount(groups).max() - 1, model.mode_count)
    errors = np.empty((len(points), count + 1))
    for group in range(groups.max() + 1):
        rest = points[groups != group]
        centre = rest.mean(axis=0)
        _, spreads, axes = np.linalg.svd(rest - centre, full_matrices=False)
        axes = (axes * (spreads > 1e-6 * spreads.max(initial=0))[:, None])[:count]
        for row in np.flatnonzero(groups == group):
            deviation = points[row] - centre
            parts = np.vstack([0 * deviation, (axes @ deviation)[:, None] * axes])
            errors[row] = _mean_distances(model, deviation - np.cumsum(parts, axis=0))
    return errors


def specificity(
    model: ShapeModel, rng: np.random.Generator | int = 0, most_modes: int = MOST_MODES
) -> Array:
    """Mean vertex distance in mm from random shapes of 1, 2, ... modes to the nearest subject."""
    points = _training_points(model)
    draws = np.random.default_rng(rng).normal(size=(SAMPLES, model.mode_count))
    draws = draws.clip(-LIMIT_SD, LIMIT_SD) * np.sqrt(model.variances)
    distances = []
    for count in range(1, min(most_modes, model.mode_count) + 1):
        samples = draws * (np.arange(model.mode_count) < count)
        nearest = ((points**2).sum(axis=1) - 2 * samples @ points.T).argmin(axis=1)
        distances.append(_mean_distances(model, samples - points[nearest]).mean())
    return np.array(distances)


def _training_points(model: ShapeModel) -> Array:
    if model.variances.sum() < model.total_variance * (1 - 1e-9):
        raise InputError("This figure needs the whole model, not a truncated one.")
    return np.asarray(model.scores * np.sqrt(model.variances))


def _mean_distances(model: ShapeModel, weights: Array) -> Array:
    moves = np.tensordot(weights.astype(np.float32), model.modes, 1)
    moves *= moves
    return np.asarray(np.sqrt(moves[..., 0] + moves[..., 1] + moves[..., 2]).mean(axis=1))
