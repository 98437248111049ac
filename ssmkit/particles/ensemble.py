"""The entropy of the shapes as a set (Hontani 2010, equations 5 to 7)."""

import numpy as np

from ssmkit.geometry.arrays import Array

WEIGHT = 0.8  # against the entropy of the surfaces; more buys little and leaves wider gaps
# A mode is anatomy, and is resisted less, if its variance passes a share of the largest's and a
# floor in squared spacings. Shrinking such a mode only crowds the particles of unusual shapes.
ANATOMY_SHARE, ANATOMY_FLOOR = 0.45, 0.3
FEW_PARTICLES = 125  # so few slide freely along the largest mode, unless all variance is resisted


def mode_stiffnesses(variances: Array, alpha: float, count: int) -> Array:
    """How hard each mode is pulled toward the mean. Equation 7 has 1 / (variance + alpha)."""
    relief = 1 + (variances / (ANATOMY_FLOOR + ANATOMY_SHARE * variances.max())) ** 2
    return np.asarray(WEIGHT / (variances + alpha) / relief + min(FEW_PARTICLES / count, 1) ** 2)


def ensemble_gradient(points: Array, alpha: float) -> Array:
    """Equation 7, Y (Y'Y / N + alpha I)^-1, mode by mode, for aligned `points` (3, N, shapes)."""
    count, shapes = points.shape[1:]
    rows = points.reshape(-1, shapes)
    deviations = rows - rows @ np.full((shapes, 1), 1 / shapes, rows.dtype)
    variances, modes = np.linalg.eigh((deviations.T @ deviations).astype(float) / count)
    inverse = modes * mode_stiffnesses(variances.clip(0), alpha, count) @ modes.T
    return np.asarray((deviations @ inverse.astype(rows.dtype)).reshape(points.shape))
