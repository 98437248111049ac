"""One drawn slice as a signed distance map."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.grid import Grid
from ssmkit.segmentation.outlining.curves import enclosed
from ssmkit.segmentation.outlining.drawing import Contour, Mode
from ssmkit.segmentation.outlining.plane import to_pixels

SUBPIXELS = 3  # along a pixel's side; odd, so that one of them lies on the pixel's centre


def filled(contours: Sequence[Contour], raster: Grid, zoom: int = 1) -> Array:
    """Which pixels of `raster`, magnified by `zoom`, the contours of one slice leave inside."""
    inside = np.zeros([zoom * (n - 1) + 1 for n in raster.shape[:2]], bool)
    for contour in contours:
        polygon = zoom * to_pixels(raster, contour.points)
        low = np.floor(polygon.min(axis=0)).clip(0).astype(int)
        high = np.ceil(polygon.max(axis=0) + 1).clip(0).astype(int)
        box = inside[low[0] : high[0], low[1] : high[1]]
        box[enclosed(polygon - low, box.shape)] = contour.mode is Mode.ADD
    return inside


def signed_distances(contours: Sequence[Contour], raster: Grid) -> Array:
    """(u, v) millimetres to the boundary, negative inside, and finer than a pixel close to it."""
    fine = filled(contours, raster, SUBPIXELS)
    inside = fine[::SUBPIXELS, ::SUBPIXELS]
    if inside.all() or not inside.any():
        return np.asarray(np.where(inside, -1, 1) * raster.extent_mm.max(), np.float32)
    # A pixel's share of inside subpixels places the boundary within it, at a ninth of the cost of
    # a fine distance transform.
    share = ndimage.uniform_filter(fine.astype("f4"), 2 * SUBPIXELS - 1)[::SUBPIXELS, ::SUBPIXELS]
    near = (0.5 - share) * (2 * SUBPIXELS - 1) / SUBPIXELS
    near = np.where(inside, np.minimum(near, -0.01), np.maximum(near, 0.01))
    rim = ndimage.binary_dilation(inside) & ~ndimage.binary_erosion(inside)
    away, nearest = ndimage.distance_transform_edt(~rim, return_indices=True)
    pixels = np.where(inside, -1, 1) * (away + np.abs(near[tuple(nearest)]))
    return np.asarray(pixels * raster.spacing_mm[0], np.float32)


def piece_depths(distances: Array, neighbour: Array | None = None) -> Array:
    """(u, v) the greatest depth of the inside piece that is nearest to each pixel.

    Pieces that overlap the inside of `neighbour` are given a depth of infinity.
    """
    pieces, count = ndimage.label(distances < 0)
    depths = np.zeros(count + 1, np.float32)
    np.maximum.at(depths, pieces[pieces > 0], -distances[pieces > 0])
    if neighbour is not None:
        depths[pieces[neighbour < 0]] = np.inf
    if np.isinf(depths[1:]).all():
        return np.full_like(distances, np.inf)
    nearest = ndimage.distance_transform_edt(
        pieces == 0, return_distances=False, return_indices=True
    )
    return np.asarray(depths[pieces[tuple(nearest)]])
