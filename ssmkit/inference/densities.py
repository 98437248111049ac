"""One density in space for each point of a model, as a Gaussian mixture or as weighted samples."""

from dataclasses import dataclass

import numpy as np

from ssmkit.geometry.arrays import Array

# Keeps logarithms finite, and float32 products clear of the denormal numbers that slow BLAS.
LEAST_LOG = -35.0


@dataclass(frozen=True, eq=False)
class Belief:
    """`samples` (n, k, 3), and `weights` (n, k) that sum to 1 for each point."""

    samples: Array
    weights: Array

    @property
    def means(self) -> Array:
        return np.asarray((self.weights[:, None] @ self.samples)[:, 0])

    @property
    def covariances(self) -> Array:
        centred = self.samples - self.means[:, None]
        return np.asarray((centred * self.weights[..., None]).mT @ centred)

    def resampled(self, count: int) -> Array:
        """(n, count, 3) samples of equal weight."""
        return picked(self.samples, stratified(self.weights, count))


@dataclass(frozen=True, eq=False)
class Mixtures:
    """Equation 16: `weights` (n, w) and `centres` (n, w, 3), with one covariance (n, 3, 3) each."""

    weights: Array
    centres: Array
    covariances: Array

    def log_components(self, points: Array) -> Array:
        """(n, k, w) each weighted component at `points` (n, k, 3), up to a factor for each n."""
        kernel = log_kernel(points, self.centres, self.covariances)
        kernel += np.log(self.weights + 1e-30).astype(np.float32)[:, None]
        return kernel

    def log_density(self, points: Array) -> Array:
        return log_sum(self.log_components(points))


def log_kernel(first: Array, second: Array, covariances: Array) -> Array:
    """(n, a, b) -d^2 / 2 for the Mahalanobis distances from `first` (n, a, 3) to `second`."""
    whiten = np.linalg.inv(np.linalg.cholesky(covariances)).mT
    centre = second.mean(axis=1, keepdims=True)
    # With two more columns, one matrix product gives a.b - a.a / 2 - b.b / 2.
    a, b = (np.ones((*points.shape[:2], 5), np.float32) for points in (first, second))
    for rows, points, column in ((a, first, 3), (b, second, 4)):
        rows[..., :3] = white = (points - centre) @ whiten
        rows[..., column] = np.einsum("nki,nki->nk", white, white) / -2
    return np.asarray(a @ np.ascontiguousarray(b.mT))


def relative(logs: Array) -> Array:
    """The exponential, scaled so that the largest along the last axis is 1."""
    return np.asarray(np.exp(np.maximum(logs - logs.max(axis=-1, keepdims=True), LEAST_LOG)))


def shares(logs: Array) -> Array:
    """The exponential, scaled to sum to 1 along the last axis."""
    weights = relative(logs)
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def log_sum(logs: Array) -> Array:
    return np.asarray(logs.max(axis=-1) + np.log(relative(logs).sum(axis=-1)))


def stratified(weights: Array, count: int) -> Array:
    """(n, count) indices at evenly spaced quantiles of each row of `weights` (n, w)."""
    totals = np.cumsum(weights, axis=1, dtype=float)
    ends = np.rint(totals * (count / totals[:, -1:])).astype(np.intp)
    repeats = np.diff(ends, axis=1, prepend=0).ravel()
    return np.tile(np.arange(weights.shape[1]), len(weights)).repeat(repeats).reshape(-1, count)


def picked(rows: Array, indices: Array) -> Array:
    """`rows` (n, w, ...) at each row's own `indices` (n, k)."""
    return np.asarray(rows[np.arange(len(rows))[:, None], indices])


def along(covariances: Array, directions: Array) -> Array:
    """(n,) variances along unit `directions` (n, 3)."""
    return np.asarray(np.einsum("ni,nij,nj->n", directions, covariances, directions))


def outer(vectors: Array) -> Array:
    return np.asarray(vectors[..., :, None] * vectors[..., None, :])
