"""The entropy of the shapes as a set (Hontani 2010, equations 5 to 7)."""

import numpy as np

from ssmkit.geometry.arrays import Array, nearest_rotation


def ensemble_gradient(points: Array, alpha: float) -> Array:
    """Equation 7, Y (Y'Y / N + alpha I)^-1, for aligned `points` (3, N, shapes)."""
    count, shapes = points.shape[1:]
    rows = points.reshape(-1, shapes)
    deviations = rows - rows @ np.full((shapes, 1), 1 / shapes, rows.dtype)
    gram = (deviations.T @ deviations).astype(float) / count
    inverse = np.linalg.inv(gram + alpha * np.eye(shapes)).astype(rows.dtype)
    return np.asarray((deviations @ inverse).reshape(points.shape))


class Alignment:
    """Each shape's place in the common frame: one round of Procrustes at each `update`."""

    def __init__(self, shapes: int) -> None:
        self._turns = np.tile(np.eye(3, dtype=np.float32)[..., None], shapes)
        self._scales, self._centres = np.ones(shapes, np.float32), np.zeros((3, 1, 1), np.float32)

    def update(self, points: Array, scales: Array | None) -> None:
        """With no `scales` given, all shapes get the same size."""
        self._centres = points.mean(axis=1, keepdims=True)
        centred, mean = points - self._centres, self.placed(points).mean(axis=2)
        turns = nearest_rotation((mean @ centred.swapaxes(0, 2)).astype(float))
        self._turns = np.ascontiguousarray(turns.transpose(1, 2, 0), np.float32)
        if scales is None:
            scales = 1 / np.sqrt(np.einsum("dnm,dnm->m", centred, centred))
        self._scales = (scales / scales.mean()).astype(np.float32)

    def placed(self, points: Array) -> Array:
        return np.asarray(self.turned(points - self._centres) * self._scales)

    def turned(self, vectors: Array) -> Array:
        return np.asarray(np.einsum("abm,bnm->anm", self._turns, vectors))

    def turned_back(self, vectors: Array) -> Array:
        return np.asarray(np.einsum("bam,bnm->anm", self._turns, vectors))
