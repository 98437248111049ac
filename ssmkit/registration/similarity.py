"""How unlike two images are, with the exact derivative by each voxel of the warped one."""

from enum import StrEnum
from functools import cache
from typing import Protocol

import numpy as np

from ssmkit.geometry.arrays import Array, along_axes, gaussian_rows
from ssmkit.geometry.spline import cubic, cubic_slope

WINDOW_SIGMA = 0.9  # voxels; wider windows let strong edges drown faint ones beside them
WINDOW_STRIDE = 2  # windows overlap so much that every second one says the same
NOISE_VARIANCE = 1e-3  # of intensities in [0, 1]: flatter windows count for little
BINS = 32
NMI_GAIN = 3.0  # brings NMI's range to that of correlation, so that one stiffness serves both


class Metric(StrEnum):
    CORRELATION = "correlation"
    NMI = "nmi"


class Similarity(Protocol):
    def __call__(self, warped: Array) -> tuple[float, Array]: ...


def similarity(metric: Metric, fixed: Array, weights: Array) -> Similarity:
    """The cost of a warped image against `fixed`, each voxel counting as `weights` says."""
    if metric is Metric.NMI:
        return MutualInformation(fixed, weights)
    return LocalCorrelation(fixed, weights)


@cache
def _windows(count: int) -> Array:
    centres = np.arange((count - 1) % WINDOW_STRIDE / 2, count, WINDOW_STRIDE)
    return gaussian_rows(centres, count, WINDOW_SIGMA)


class LocalCorrelation:
    """Minus the weighted mean, over Gaussian windows, of the correlation coefficient."""

    def __init__(self, fixed: Array, weights: Array) -> None:
        self._gather = [_windows(n) for n in fixed.shape]
        self._spread = [np.ascontiguousarray(rows.T) for rows in self._gather]
        self._fixed = fixed
        self._mean, square, weights = along_axes(
            self._gather, np.stack([fixed, fixed * fixed, weights])
        )
        deviation = np.sqrt(square - self._mean**2 + NOISE_VARIANCE)
        self._weights = weights / (weights.size * deviation)
        self._products = np.empty((3, *fixed.shape), np.float32)

    def __call__(self, warped: Array) -> tuple[float, Array]:
        products = self._products
        products[0] = warped
        np.multiply(warped, warped, out=products[1])
        np.multiply(warped, self._fixed, out=products[2])
        mean, square, cross = sums = along_axes(self._gather, products)
        variance = square - mean * mean + NOISE_VARIANCE
        by_covariance = self._weights / np.sqrt(variance)
        correlation = (cross - mean * self._mean) * by_covariance
        by_variance = correlation / variance
        sums[0] = by_covariance * self._mean - by_variance * mean
        sums[1], sums[2] = by_variance, by_covariance
        gradient, by_square, by_cross = along_axes(self._spread, sums)
        by_square *= warped
        by_cross *= self._fixed
        gradient += by_square
        gradient -= by_cross
        return -float(correlation.sum(dtype=float)), gradient


class MutualInformation:
    """Minus Studholme's normalised mutual information, (H(F) + H(M)) / H(F, M), above its floor.

    The warped image is binned through a cubic Parzen window, which makes the histogram smooth.
    """

    def __init__(self, fixed: Array, weights: Array) -> None:
        self._rows = np.rint(fixed.clip(0, 1).ravel() * (BINS - 1)).astype(np.intp) * BINS
        self._shares = weights.ravel() / max(float(weights.sum()), 1e-9)
        self._gain = NMI_GAIN * float(weights.mean())

    def __call__(self, warped: Array) -> tuple[float, Array]:
        span = BINS - 3.001
        place = warped.clip(0, 1).ravel() * span
        first = np.floor(place)
        cells = self._rows + first.astype(np.intp) + np.arange(4)[:, None]
        offsets = place - first - np.arange(-1, 3, dtype=np.float32)[:, None]
        counts = np.bincount(cells.ravel(), (cubic(offsets) * self._shares).ravel(), BINS * BINS)
        joint = counts.reshape(BINS, BINS) + 1e-12
        fixed, moving = joint.sum(axis=1), joint.sum(axis=0)
        joint_entropy = max(_entropy(joint), 1e-6)
        nmi = (_entropy(fixed) + _entropy(moving)) / joint_entropy
        by_cell = self._gain * span * (np.log(moving) - nmi * np.log(joint)) / joint_entropy
        gradient = (by_cell.astype(np.float32).take(cells) * cubic_slope(offsets)).sum(axis=0)
        return self._gain * (1 - nmi), (gradient * self._shares).reshape(warped.shape)


def _entropy(probabilities: Array) -> float:
    return -float((probabilities * np.log(probabilities)).sum())
