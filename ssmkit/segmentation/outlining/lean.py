"""Which side of a blurred edge the user takes for the boundary.

An edge is a voxel or two wide, and conventions differ: bone is usually outlined on the dark side of
its steepest slope. One click says little about that, but a few dozen do.
"""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import map_coordinates

from ssmkit.geometry.arrays import Array

PRIOR_CLICKS = 12  # imagined clicks right on the edge, so that the first few shakes teach little
LARGEST_VOXELS = 0.5  # further than this is a careless hand rather than a convention
FAINT_SLOPE = 0.03  # of the steepest; a fainter slope has no side to speak of


def usual_lean_mm(leans_mm: Sequence[float], voxel_mm: float) -> float:
    """From how far to the bright side of its edge each click fell."""
    limit = LARGEST_VOXELS * voxel_mm
    return float(np.clip(sum(leans_mm) / (len(leans_mm) + PRIOR_CLICKS), -limit, limit))


def uphill(values: Array) -> Array:
    """(2, u, v) unit vectors toward the bright side, fading out where `values` are flat."""
    gradient = np.array(np.gradient(values))
    slope = np.hypot(*gradient)
    return np.asarray(gradient / (slope + FAINT_SLOPE * slope.max() + 1e-20))


def leaning(values: Array, shifts: Array) -> Array:
    """`values` (u, v) with their edges moved by `shifts` (2, u, v) pixels."""
    sources = np.indices(values.shape) - shifts
    return np.asarray(map_coordinates(values, sources, order=1, mode="nearest"))
