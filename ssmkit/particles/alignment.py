"""The common frame in which the shapes are compared."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ssmkit.geometry.arrays import Array, nearest_rotation, unit


@dataclass(frozen=True, eq=False)
class Alignment:
    """Lays each shape in the common frame: x -> scale turn (x - centre)."""

    centres: Array  # (3, 1, shapes)
    turns: Array  # (3, 3, shapes)
    scales: Array  # (shapes,)
    follows: bool  # whether Procrustes analysis may change it
    scaling: bool  # and its scales too

    @classmethod
    def unturned(cls, scales: Array, centres: Array | None, scaling: bool = False) -> Self:
        """With `centres` (shapes, 3) it is fixed. Of `scales`, only the ratios count."""
        turns = np.tile(np.eye(3, dtype=np.float32)[..., None], len(scales))
        origins = np.zeros((3, 1, 1)) if centres is None else centres.T[:, None]
        scales = (scales / scales.mean()).astype(np.float32)
        return cls(origins.astype(np.float32), turns, scales, centres is None, scaling)

    def improved(self, points: Array) -> Self:
        """After one more round of generalized Procrustes analysis, on all shapes at once."""
        if not self.follows:
            return self
        centres = points.mean(axis=1, keepdims=True)
        centred, mean = points - centres, self.placed(points).mean(axis=2)
        turns = nearest_rotation(mean @ centred.T).transpose(1, 2, 0).copy()
        scales = np.einsum("dnm,dnm->m", centred, centred) ** -0.5 if self.scaling else self.scales
        return replace(self, centres=centres, turns=turns, scales=scales / scales.mean())

    def placed(self, points: Array) -> Array:
        return np.asarray(
            np.einsum("abm,bnm->anm", self.turns * self.scales, points - self.centres)
        )

    def mean_direction(self, directions: Array) -> Array:
        """Each particle's, over all shapes, in each shape's own frame."""
        mean = unit(np.einsum("abm,bnm->na", self.turns, directions, optimize=True))
        return self.turned_back(mean.T[..., None])

    def turned_back(self, vectors: Array) -> Array:
        return np.asarray(np.einsum("bam,bnm->anm", self.turns, vectors))
