"""Compactness, generalization and specificity (Heitz 2005, section 4.2; Davies 2002).

The training shapes are points in the space of the modes, so all the fitting is done there.
"""

from collections.abc import Sequence

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.shape.model import LIMIT_SD, ShapeModel

MOST_MODES = 20
SPARE_MODES = 30
MOST_VERTICES = 4000  # a mean over more is the same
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
    scatter, thinned = (points**2).sum(axis=0), _thinned(model)
    for group in range(groups.max() + 1):
        out = points[groups == group]
        centre = -out.sum(axis=0) / (len(points) - len(out))
        axes = _leading_axes(
            scatter, np.vstack([out, centre * np.sqrt(len(points) - len(out))]), count
        )
        for row in np.flatnonzero(groups == group):
            deviation = points[row] - centre
            parts = np.vstack([0 * deviation, (axes @ deviation)[:, None] * axes])
            errors[row] = _mean_distances(thinned, deviation - np.cumsum(parts, axis=0))
    return errors


def specificity(
    model: ShapeModel, rng: np.random.Generator | int = 0, most_modes: int = MOST_MODES
) -> Array:
    """Mean vertex distance in mm from random shapes of 1, 2, ... modes to the nearest subject."""
    points = _training_points(model)
    draws = np.random.default_rng(rng).normal(size=(SAMPLES, model.mode_count))
    draws = draws.clip(-LIMIT_SD, LIMIT_SD) * np.sqrt(model.variances)
    distances, thinned = [], _thinned(model)
    for count in range(1, min(most_modes, model.mode_count) + 1):
        samples = draws * (np.arange(model.mode_count) < count)
        nearest = ((points**2).sum(axis=1) - 2 * samples @ points.T).argmin(axis=1)
        distances.append(_mean_distances(thinned, samples - points[nearest]).mean())
    return np.array(distances)


def _training_points(model: ShapeModel) -> Array:
    if model.variances.sum() < model.total_variance * (1 - 1e-9):
        raise InputError("This figure needs the whole model, not a truncated one.")
    return np.asarray(model.scores * np.sqrt(model.variances))


def _leading_axes(scatter: Array, removed: Array, count: int) -> Array:
    """(count, k) eigenvectors of diag(`scatter`) less the outer products of the `removed` rows.

    Beyond the first modes they lie along those rows, so a small subspace holds them.
    """
    first = count + SPARE_MODES
    if len(scatter) > first + 3 * len(removed):
        tails = np.vstack([removed[:, first:] * scatter[first:] ** power for power in range(3)])
        basis = np.hstack(
            [np.eye(len(scatter), first), np.pad(np.linalg.qr(tails.T)[0], ((first, 0), (0, 0)))]
        )
    else:
        basis = np.eye(len(scatter))
    along = removed @ basis
    values, vectors = np.linalg.eigh((basis.T * scatter) @ basis - along.T @ along)
    kept = (basis @ vectors) * (values > 1e-10 * scatter.max(initial=0))
    return np.asarray(kept.T[::-1][:count])


def _thinned(model: ShapeModel) -> Array:
    return np.ascontiguousarray(model.modes[:, :: len(model.mean.vertices) // MOST_VERTICES + 1])


def _mean_distances(modes: Array, weights: Array) -> Array:
    moves = np.tensordot(weights.astype(np.float32), modes, 1)
    moves *= moves
    return np.asarray(np.sqrt(moves[..., 0] + moves[..., 1] + moves[..., 2]).mean(axis=1))
