"""What a fit shows of its own error, and what that error was where the truth is known."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.solids import signed_distances_mm
from ssmkit.inference.estimate import Estimate
from ssmkit.inference.examples import Outline

WIDE_POOLING = 1.5  # of the points' spacing
LEAST_MISMATCH = 0.02  # closer matches than this are no better
ORDINARY_RATIO = 2.0  # by which one place matches worse than most in any scan


def scan_mismatch(estimate: Estimate) -> float:
    """The logarithm of how unlike the training scans this one is, at its median point."""
    return float(np.median(_log_mismatches(estimate)))


def _log_mismatches(estimate: Estimate) -> Array:
    evidence = estimate.posterior.evidence
    return np.asarray(np.log(np.where(evidence.scanned, evidence.mismatch, 1) + LEAST_MISMATCH))


@dataclass(frozen=True, eq=False)
class Signs:
    """What makes larger errors likelier, mostly as logarithms. All but the last two are (n,)."""

    vagueness: Array  # of the likelihoods about the point
    spread: Array  # of its belief across the surface, after propagation
    nearby_spread: Array  # of the beliefs around it, before propagation
    travel: Array  # in steps, by which the image overruled the normalisation around it
    strain: Array  # of the normalisation around it
    oddity: Array  # how much worse the scan matches here than elsewhere
    scanned: Array
    overall_spread: float
    mismatch: float

    @classmethod
    def of(cls, estimate: Estimate) -> Self:
        evidence, frame = estimate.posterior.evidence, estimate.posterior.shape.frame
        before, after = (np.log(estimate.spreads_mm(estimate.normals, k)[:, 0]) for k in (0, -1))
        heights_mm = np.einsum("nk,nk->n", estimate.means - frame.bases, frame.normals)
        strain = np.linalg.norm(np.log(np.linalg.svd(estimate.slopes, compute_uv=False)), axis=1)
        local = np.column_stack([before, np.abs(heights_mm) / evidence.step_mm, strain])
        nearby_spread, travel, strain = frame.pooled(frame.spread(local), WIDE_POOLING).T
        travel -= np.median(travel)  # a scan's overall travel says nothing of its error
        mismatch = scan_mismatch(estimate)
        oddity = (_log_mismatches(estimate) - mismatch - np.log(ORDINARY_RATIO)).clip(0)
        own = evidence.vagueness, after, nearby_spread, travel, strain, oddity, evidence.scanned
        return cls(*own, float(before.mean()), mismatch)


@dataclass(frozen=True, eq=False)
class Trial:
    """A fit to a scan that the model has not learnt from. `errors_mm` (n,) are positive outside."""

    person: str
    signs: Signs
    errors_mm: Array
    volume_error_mm3: float
    area_mm2: float

    @classmethod
    def of(cls, estimate: Estimate, outline: Outline, person: str) -> Self:
        surface = estimate.surface
        points = surface.vertices[estimate.posterior.shape.frame.anchors]
        return cls(
            person,
            Signs.of(estimate),
            signed_distances_mm(points, outline.exact),
            surface.volume_mm3 - outline.smooth.volume_mm3,
            surface.area_mm2,
        )
