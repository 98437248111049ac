"""What follows when a person says where some points belong.

A point's error is partly that of its belief, and partly the model's own, which calibration found.
Propagation runs again with the points clamped, which mends the first. What is then left at the held
points is spread by the measured correlation of errors (kriging).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import Mesh
from ssmkit.inference.estimate import Estimate
from ssmkit.inference.normalisation import unapplied

BELIEF_SHARE = 0.5  # of a correction goes through propagation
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
    free: Estimate, sd_mm: Array, correlations: Array, holds: Sequence[Hold]
) -> Correction:
    if not holds:
        return Correction(free, free.surface, correlations)
    latest = {hold.point: hold.position for hold in holds}
    points, positions = np.array(list(latest)), np.array(list(latest.values()))
    moves = BELIEF_SHARE * (unapplied(free.transform, positions) - free.means[points])
    excess = np.linalg.norm(moves, axis=1) / (LONGEST_CLAMP_SD * sd_mm[points])
    clamps = free.means[points] + moves / np.maximum(excess, 1)[:, None]
    estimate = replace(free, posterior=free.posterior.clamped(points, clamps))

    frame, normals, surface = free.posterior.shape.frame, estimate.normals, estimate.surface
    left = positions - surface.vertices[frame.anchors[points]]
    across = np.einsum("nk,nk->n", left, normals[points])
    gains = np.linalg.solve(correlations[np.ix_(points, points)], correlations[points]).T
    # A move along the surface carries the neighbours with it, so that the mesh does not fold.
    slides = gains @ (left - across[:, None] * normals[points])
    shifts = normals * (sd_mm * (gains @ (across / sd_mm[points])))[:, None] + slides
    return Correction(
        estimate,
        surface.with_vertices(surface.vertices + frame.spread(shifts)),
        correlations - gains @ correlations[points],
    )
