"""How badly a registration came out, judged from the images alone."""

import numpy as np

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.image import Image
from ssmkit.geometry.transform import Transform
from ssmkit.registration.level import Level, Pyramid
from ssmkit.registration.similarity import NOISE_VARIANCE, Metric

WINDOW_SIGMA = 2.0  # voxels; wider than registration's own, which it can satisfy by contortion
MISMATCH_FLOOR = 0.02  # so that a cohort that is all but perfect has no outliers
LEAST_COVERED = 0.5


def local_mismatch(fixed: Image, warped: Array, metric: Metric) -> tuple[Image, Array]:
    """One less the local correlation, and from 0 to 1 how much detail `fixed` has there."""
    sigma = WINDOW_SIGMA * float(fixed.grid.spacing_mm[0])
    f, w = fixed.voxels, warped
    means = [fixed.with_voxels(v).smoothed(sigma, sigma) for v in (f, w, f * f, w * w, f * w)]
    f, w, ff, ww, fw = (mean.voxels for mean in means)
    own, other = ff - f * f + NOISE_VARIANCE, ww - w * w + NOISE_VARIANCE
    correlation = (fw - f * w) / np.sqrt(own * other)
    # NMI is chosen for scans whose contrast may be reversed.
    mismatch = 1 - (np.abs(correlation) if metric is Metric.NMI else correlation)
    return means[0].with_voxels(mismatch), (1 - NOISE_VARIANCE / own).clip(0) ** 4


def overall_mismatch(fixed: Level, moving: Pyramid, transform: Transform, metric: Metric) -> float:
    """The mean where there is detail: near 0 for a perfect match, and near 1 for none."""
    scan = moving.at(fixed.spacing_mm)
    index = scan.index_of(transform.on(fixed.image.grid))
    weights = fixed.weights * scan.sampler.covers(index)
    if weights.sum() < LEAST_COVERED * fixed.weights.sum():
        return 1.0
    mismatch, detail = local_mismatch(fixed.image, scan.sampler.values(index), metric)
    weights = fixed.image.with_voxels(weights).resampled(mismatch.grid).voxels * detail
    return float(np.average(mismatch.voxels, weights=weights + 1e-9))
