"""An evenly spread subset of some points."""

import numpy as np

from ssmkit.geometry.arrays import Array


def spread(points: Array, count: int) -> Array:
    """Indices of `count` of `points` (n, 3), each the farthest from those before it.

    With a count of 0, or of n or more, all of them in their own order.
    """
    if not 0 < count < len(points):
        return np.arange(len(points))
    columns = np.ascontiguousarray(points.T)
    chosen = [int(((points - points.mean(axis=0)) ** 2).sum(axis=1).argmax())]
    gaps = np.full(len(points), np.inf)
    while len(chosen) < count:
        np.minimum(gaps, ((columns - columns[:, chosen[-1], None]) ** 2).sum(axis=0), out=gaps)
        gaps[chosen[-1]] = -1  # or duplicate points would let it be chosen again
        chosen.append(int(gaps.argmax()))
    return np.array(chosen)
