"""Polylines, as arrays of shape (points, dimensions)."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ssmkit.geometry.arrays import Array


def arc_lengths(curve: Array) -> Array:
    """The distance along `curve` to each of its points."""
    return np.append(0, np.linalg.norm(np.diff(curve, axis=0), axis=1).cumsum())


def evenly_spaced(curve: Array, step: float) -> Array:
    """Points at most `step` apart along `curve`, with the same two ends."""
    along = arc_lengths(curve)
    stops = np.linspace(0, along[-1], int(np.ceil(along[-1] / step)) + 1)
    return np.column_stack([np.interp(stops, along, column) for column in curve.T])


def closed(curve: Array) -> Array:
    return np.vstack([curve, curve[:1]])


def smoothed(curve: Array, sigma_points: float) -> Array:
    """Without its pixel steps, and with the same two ends."""
    rim = int(4 * sigma_points + 1)
    padded = np.pad(curve, ((rim, rim), (0, 0)), "reflect", reflect_type="odd")
    once = gaussian_filter1d(padded, sigma_points, axis=0)
    # Adding back the smoothed residual (Tukey's twicing) keeps bends from shrinking.
    result = (once + gaussian_filter1d(padded - once, sigma_points, axis=0))[rim:-rim]
    result[[0, -1]] = curve[[0, -1]]
    return np.asarray(result)


def enclosed(polygon: Array, shape: tuple[int, ...]) -> Array:
    """Which pixel centres of a 2D raster `polygon` (n, 2) winds around."""
    start, end = polygon, np.roll(polygon, -1, axis=0)
    rows = np.arange(shape[0])[:, None]
    above = start[:, 0] <= rows
    row, side = np.nonzero(above != np.roll(above, -1, axis=1))
    origin, step = start[side], (end - start)[side]
    column = np.ceil(origin[:, 1] + (row - origin[:, 0]) * step[:, 1] / step[:, 0])
    crossings = np.zeros((shape[0], shape[1] + 1), np.int16)
    np.add.at(
        crossings, (row, column.clip(0, shape[1]).astype(int)), np.where(step[:, 0] > 0, 1, -1)
    )
    return np.asarray(crossings.cumsum(axis=1, dtype=np.int16)[:, :-1] != 0)
