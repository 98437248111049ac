"""The entropy of the shapes as a set (Hontani 2010, equations 5 to 7)."""

import numpy as np

from ssmkit.geometry.arrays import Array

WEIGHT = 0.7  # against the entropy of the surfaces; more buys little and leaves wider gaps
ANATOMY = 2.5  # squared spacings; a mode with more variance is real, and is resisted less
FEW_PARTICLES = 100  # so few slide freely along the largest mode, unless all variance is resisted


def mode_stiffnesses(variances: Array, alpha: float, count: int) -> Array:
    """How hard each mode is pulled toward the mean. Equation 7 has 1 / (variance + alpha)."""
    entropy = WEIGHT / (variances + alpha) / (1 + variances / ANATOMY)
    return np.asarray(entropy + min(FEW_PARTICLES / count, 1) ** 2)


def ensemble_gradient(points: Array, alpha: float) -> Array:
    """Equation 7, Y (Y'Y / N + alpha I)^-1, mode by mode, for aligned `points` (3, N, shapes)."""
    count, shapes = points.shape[1:]
    rows = points.reshape(-1, shapes)
    deviations = rows - rows @ np.full((shapes, 1), 1 / shapes, rows.dtype)
    variances, modes = np.linalg.eigh((deviations.T @ deviations).astype(float) / count)
    inverse = modes * mode_stiffnesses(variances.clip(0), alpha, count) @ modes.T
    return np.asarray((deviations @ inverse.astype(rows.dtype)).reshape(points.shape))
