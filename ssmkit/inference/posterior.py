"""The model's joint density for one scan (equations 12 and 13), and its marginals."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Self

import numpy as np

from ssmkit.geometry.arrays import Array
from ssmkit.inference.appearance import Evidence
from ssmkit.inference.densities import Belief, Mixtures, along, outer, shares
from ssmkit.inference.mixture_scheme import propagate_mixtures
from ssmkit.inference.particle_scheme import propagate_particles
from ssmkit.inference.shape import PointShape

ITERATIONS = 8  # the beliefs have settled by then
SAMPLES = 48  # a point; more change the means by far less than their error
LIKELIHOOD_POWER = 1.3  # pooling over vertices averages their evidence, where it should add some
KERNEL_STEPS = 0.4  # the width of a component across the surface
HELD_SD_MM = 0.05  # about what a mouse can tell


class Scheme(StrEnum):
    PARTICLES = "particles"
    MIXTURES = "mixtures"


@dataclass(frozen=True, eq=False)
class Posterior:
    """All in the normalised space, and before calibration. `potentials` are equation 13's."""

    shape: PointShape
    evidence: Evidence
    potentials: Mixtures
    scheme: Scheme

    @classmethod
    def given(cls, shape: PointShape, evidence: Evidence, scheme: Scheme) -> Self:
        """The likelihood varies only across the surface, so it cuts each prior into slices."""
        normals, means, heights = shape.frame.normals, shape.means, evidence.heights_mm
        variance = along(shape.covariances, normals)[:, None]
        travel = heights - np.einsum("nk,nk->n", means - shape.frame.bases, normals)[:, None]
        lean = (shape.covariances @ normals[..., None])[..., 0] / variance
        kernel = (KERNEL_STEPS * evidence.step_mm) ** 2 * outer(normals)
        potentials = Mixtures(
            shares(LIKELIHOOD_POWER * evidence.logs - travel**2 / (2 * variance)),
            means[:, None] + travel[..., None] * lean[:, None],
            shape.covariances - variance[..., None] * outer(lean) + kernel,
        )
        return cls(shape, evidence, potentials, scheme)

    @cached_property
    def history(self) -> list[Belief]:
        """Before any message, and after each iteration."""
        run = propagate_particles if self.scheme is Scheme.PARTICLES else propagate_mixtures
        return run(self.potentials, self.shape.graph, ITERATIONS, SAMPLES)

    def clamped(self, points: Array, positions: Array) -> Self:
        """With the given `points` (k,) known to be at `positions` (k, 3)."""
        centres, covariances = self.potentials.centres.copy(), self.potentials.covariances.copy()
        centres[points], covariances[points] = positions[:, None], HELD_SD_MM**2 * np.eye(3)
        return replace(self, potentials=Mixtures(self.potentials.weights, centres, covariances))
