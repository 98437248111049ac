"""What follows when a person says where some points belong.

A point's error is partly that of its belief, and partly the model's own, which calibration found.
Propagation runs again with the points clamped, which mends the first. What is then left at the held
points is spread by the measured correlation of errors (kriging). A move that is unusually long, or
along the surface, takes only the points nearby with it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import Mesh
from ssmkit.inference.correlation import Correlation
from ssmkit.inference.estimate import Estimate
from ssmkit.inference.normalisation import unapplied

BELIEF_SHARE = 0.2  # of a correction goes through propagation; most of an error is the model's
USUAL_SD = 2.0  # a larger miss is a local mistake, and says little of the rest of the surface
LONGEST_CLAMP_SD = 3.0  # farther off, the neighbours have no candidates to follow with


@dataclass(frozen=True, eq=False)
class Hold:
    """`point` belongs at `position` (3,), in the patient's space."""

    point: int
    position: Array


@dataclass(frozen=True, eq=False)
class Correction:
    """`remaining` (n, n) is the covariance of the errors, in their earlier standard deviations."""

    estimate: Estimate
    surface: Mesh
    remaining: Array


def corrected(
    free: Estimate, sd_mm: Array, correlation: Correlation, holds: Sequence[Hold]
) -> Correction:
    if not holds:
        return Correction(free, free.surface, correlation.matrix)
    latest = {hold.point: hold.position for hold in holds}
    points, positions = np.array(list(latest)), np.array(list(latest.values()))
    moves = BELIEF_SHARE * (unapplied(free.transform, positions) - free.means[points])
    excess = np.linalg.norm(moves, axis=1) / (LONGEST_CLAMP_SD * sd_mm[points])
    clamps = free.means[points] + moves / np.maximum(excess, 1)[:, None]
    estimate = replace(free, posterior=free.posterior.clamped(points, clamps))

    frame, normals, surface = free.posterior.shape.frame, estimate.normals, estimate.surface
    left = positions - surface.vertices[frame.anchors[points]]
    across = np.einsum("nk,nk->n", left, normals[points])
    measured, sd_held = correlation.matrix, sd_mm[points]
    gains, scores = _gains(measured[points], points), (across / sd_held).clip(-USUAL_SD, USUAL_SD)
    shifts = normals * (sd_mm * (gains @ scores))[:, None]
    shifts += _gains(correlation.nearby(points), points) @ (left - shifts[points])
    return Correction(
        estimate,
        surface.with_vertices(surface.vertices + frame.spread(shifts)),
        measured - gains @ measured[points],
    )


def _gains(rows: Array, points: Array) -> Array:
    """(n, k) how each point follows the held `points`, given their `rows` (k, n) of a kernel."""
    return np.linalg.solve(rows[:, points], rows).T
