"""A posterior carried into the patient's own space, before calibration."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import Mesh
from ssmkit.geometry.transform import Transform
from ssmkit.inference.densities import Belief, along
from ssmkit.inference.normalisation import jacobians
from ssmkit.inference.posterior import HELD_SD_MM, Posterior

KERNEL_SHARE = 0.5  # of a cloud's spread comes from the kernels about its samples (equation 17)


@dataclass(frozen=True, eq=False)
class Estimate:
    """`transform` takes the normalised space to the patient's.

    `fault` says what is plainly wrong with the scan, if anything is.
    """

    posterior: Posterior
    transform: Transform
    fault: str = ""

    @cached_property
    def means(self) -> Array:
        """(n, 3), in the normalised space."""
        return self.posterior.history[-1].means

    @cached_property
    def surface(self) -> Mesh:
        return self.surface_through(self.means)

    @cached_property
    def normals(self) -> Array:
        return np.asarray(self.surface.normals()[self.posterior.shape.frame.anchors])

    @cached_property
    def slopes(self) -> Array:
        return jacobians(self.transform, self.means)

    def surface_through(self, means: Array) -> Mesh:
        return self.transform.warp(self.posterior.shape.frame.surface(means))

    def covariances(self, iteration: int = -1) -> Array:
        own = _covariances(self.posterior.history[iteration])
        return np.asarray(self.slopes @ own @ self.slopes.mT)

    def spreads_mm(self, normals: Array, iteration: int = -1) -> Array:
        """(n, 2) standard deviations along `normals`, and along a direction across them."""
        covariances = self.covariances(iteration)
        normal = along(covariances, normals)
        tangential = (np.trace(covariances, axis1=1, axis2=2) - normal) / 2
        return np.asarray(np.sqrt(np.c_[normal, tangential]))

    def deviations_mm(self, count: int, iteration: int) -> Array:
        """(n, count, 3) samples of an iteration's beliefs, less the final means."""
        belief, rng = self.posterior.history[iteration], np.random.default_rng(0)
        kept = np.sqrt(1 - KERNEL_SHARE**2)
        kernels = _covariances(belief) - kept**2 * belief.covariances
        noise = rng.standard_normal((len(kernels), count, 3)) @ np.linalg.cholesky(kernels).mT
        means = belief.means[:, None]
        samples = means + kept * (belief.resampled(count) - means) + noise
        return np.asarray((samples - self.means[:, None]) @ self.slopes.mT)


def _covariances(belief: Belief) -> Array:
    return np.asarray(belief.covariances + HELD_SD_MM**2 * np.eye(3))
