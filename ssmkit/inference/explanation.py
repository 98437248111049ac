"""Why one point is where it is (Figure 4)."""

from dataclasses import dataclass

import numpy as np

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image
from ssmkit.inference.densities import LEAST_LOG, log_kernel, relative
from ssmkit.inference.estimate import Estimate
from ssmkit.inference.normalisation import unapplied

VOXELS = 24  # across


@dataclass(frozen=True, eq=False)
class Explanation:
    """Small images about the point, in the patient's space, each scaled to a peak of 1.

    `joint` is the prior times the likelihood. `posterior` is after the neighbours have been heard:
    the Gaussian of the calibrated covariance.
    """

    prior: Image
    likelihood: Image
    joint: Image
    posterior: Image


def explained(estimate: Estimate, point: int, mean: Array, covariance: Array) -> Explanation:
    shape, evidence = estimate.posterior.shape, estimate.posterior.evidence
    extent_mm = float(np.ptp(evidence.heights_mm)) * 1.5
    grid = Grid.covering(mean, np.full(3, extent_mm), extent_mm / VOXELS)
    places = grid.points().reshape(3, -1).T.astype(float)
    sources = unapplied(estimate.transform, places)
    heights = (sources - shape.frame.bases[point]) @ shape.frame.normals[point]
    own = evidence.logs[point] - evidence.logs[point].max()
    likelihood = np.interp(heights, evidence.heights_mm, own, LEAST_LOG, LEAST_LOG)

    def gaussian(points: Array, centre: Array, spread: Array) -> Array:
        return log_kernel(points[None], centre[None, None], spread[None]).ravel()

    prior = gaussian(sources, shape.means[point], shape.covariances[point])
    logs = (prior, likelihood, prior + likelihood, gaussian(places, mean, covariance))
    volumes = (relative(values).reshape(grid.shape).astype(np.float32) for values in logs)
    return Explanation(*(Image(volume, grid.to_world) for volume in volumes))
