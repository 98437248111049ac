"""What a fit shows of its own error, and what that error was where the truth is known."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ssmkit.geometry.arrays import Array
from ssmkit.inference.estimate import Estimate
from ssmkit.inference.examples import Outline
from ssmkit.inference.solids import signed_distances_mm

WIDE_POOLING = 1.5  # of the points' spacing
LEAST_MISMATCH = 0.02  # closer matches than this are no better


@dataclass(frozen=True, eq=False)
class Signs:
    """`values` (n, signs) grow with the error to expect. `mismatch` is of the whole scan."""

    values: Array
    scanned: Array
    mismatch: float

    @classmethod
    def of(cls, estimate: Estimate) -> Self:
        evidence, frame = estimate.posterior.evidence, estimate.posterior.shape.frame
        before, after = (estimate.spreads_mm(estimate.normals, k)[:, 0] for k in (0, -1))
        travel = np.einsum("nk,nk->n", estimate.means - frame.bases, frame.normals)
        mismatch = np.where(evidence.scanned, evidence.mismatch, 1) + LEAST_MISMATCH
        stretches = np.log(np.linalg.svd(estimate.slopes, compute_uv=False))
        local = np.column_stack(
            [np.log(before), np.log(mismatch), np.abs(travel), np.linalg.norm(stretches, axis=1)]
        )
        wide = frame.pooled(frame.spread(local), WIDE_POOLING)
        overall = np.median(local[:, :2], axis=0)
        values = np.column_stack([np.log(after), local, wide, np.tile(overall, (len(local), 1))])
        return cls(values, evidence.scanned, float(np.exp(overall[1])))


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
