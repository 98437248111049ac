"""Keeps every part of each surface near a particle.

The paper's entropy is measured only at the particles, so it hardly sees a patch that has none. The
ensemble term then empties the tips of long processes, and the ends of long shafts.
"""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from ssmkit.geometry.arrays import Array
from ssmkit.particles.sliding import dot

REACH = 0.6  # spacings; a perfect honeycomb leaves no point further than 0.62 from a particle
SLACK = 0.08  # probes this much nearer are watched too, as they may soon be out of reach
PULL = 120.0  # for each spacing out of reach, if a particle's whole share of the area were so


class Coverage:
    """Each of `probes` (shapes, n, 3) that is out of reach draws its nearest particle."""

    def __init__(self, probes: Array, trees: Sequence[KDTree]) -> None:
        found = [tree.query(points) for tree, points in zip(trees, probes, strict=True)]
        distances, particles = (np.array(part) for part in zip(*found, strict=True))
        far = distances > REACH - SLACK
        self._probes = np.ascontiguousarray(probes[far].T, np.float32)
        self._owners = particles[far] * len(trees) + np.nonzero(far)[0]
        self._pull = PULL * trees[0].n / probes.shape[1]

    def forces(self, points: Array) -> Array:
        flat = points.reshape(3, -1)
        offsets = self._probes - flat.take(self._owners, axis=1)
        offsets *= self._pull * (1 - REACH / np.sqrt(dot(offsets, offsets).clip(REACH**2)))
        forces = np.array([np.bincount(self._owners, row, flat.shape[1]) for row in offsets], "f4")
        return forces.reshape(points.shape)
