"""The static costs of intelligent scissors (Mortensen and Barrett 1995) on one plane."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array, unit
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image
from ssmkit.segmentation.outlining.lean import leaning, uphill
from ssmkit.segmentation.outlining.plane import Plane, voxel_mm

STEPS = np.array([(u, v) for u in (-1, 0, 1) for v in (-1, 0, 1) if u or v])

PIXELS_PER_VOXEL = 3  # at most; finer rasters add time and no accuracy
PIXEL_BUDGET = 384**2  # bounds the time of a search, whatever the size of the slice
BLUR_VOXELS = 0.45  # hides the creases of trilinear interpolation and keeps thin cortex
STRONG_PERCENTILE = 99  # a full-strength edge; the maximum would let metal flatten the rest
PLAIN_STRENGTH = 0.3  # of a full-strength edge; the zero crossings of weaker ones may be noise
CROSSING_VOXELS = 0.35  # how far from a zero crossing its benefit reaches
# Near the paper's 0.43, 0.43 and 0.14.
CROSSING_WEIGHT, MAGNITUDE_WEIGHT, DIRECTION_WEIGHT = 0.4, 0.4, 0.2


@dataclass(frozen=True, eq=False)
class EdgeMap:
    """Costs per unit length: of each pixel (u, v), and of leaving it by `STEPS` (u, v, 8)."""

    raster: Grid
    pixel_costs: Array
    direction_costs: Array
    uphill: Array  # (2, u, v)

    @classmethod
    def of(cls, image: Image, plane: Plane, lean_mm: float = 0) -> Self:
        """Edges count as lying `lean_mm` to the bright side of where they are steepest."""
        raster = _raster(image.grid, plane)
        voxel_pixels = voxel_mm(image.grid) / raster.spacing_mm[0]
        values = image.at(raster.points())[..., 0]
        values = gaussian_filter(values - values.min(), BLUR_VOXELS * voxel_pixels, mode="nearest")
        sides = uphill(values)
        values = leaning(values, sides * (lean_mm / raster.spacing_mm[0]))
        gradient = np.stack(list(np.gradient(values)), axis=-1)
        magnitude = np.linalg.norm(gradient, axis=-1)
        strong = max(np.percentile(magnitude, STRONG_PERCENTILE), 0.1 * magnitude.max(), 1e-20)
        strength = np.minimum(magnitude / strong, 1)
        clarity = np.minimum(strength / PLAIN_STRENGTH, 1)
        crossing = _zero_crossings(gradient / strong, CROSSING_VOXELS * voxel_pixels) * clarity
        pixel_costs = CROSSING_WEIGHT * (1 - crossing) + MAGNITUDE_WEIGHT * (1 - np.sqrt(strength))
        return cls(raster, pixel_costs, DIRECTION_WEIGHT * _direction_costs(gradient), sides)


def _raster(grid: Grid, plane: Plane) -> Grid:
    heights = plane.heights_mm(grid.corners)
    if max(heights.min(), -heights.max()) > 0.501 * plane.thickness_mm(grid):
        raise InputError("This slice lies outside the image. Move to one that shows the anatomy.")
    pixels = np.prod(plane.raster(grid, voxel_mm(grid), grid.corners).shape)
    zoom = min(np.sqrt(PIXEL_BUDGET / pixels), PIXELS_PER_VOXEL)
    return plane.raster(grid, voxel_mm(grid) / zoom, grid.corners)


def _zero_crossings(gradient: Array, width_pixels: float) -> Array:
    """1 on the Laplacian's zero crossings, fading with the distance from them."""
    laplacian = np.gradient(gradient[..., 0], axis=0) + np.gradient(gradient[..., 1], axis=1)
    slope = np.stack(np.gradient(laplacian), axis=-1)
    # The Laplacian falls uphill through an edge; where it rises, the gradient is at its weakest.
    fall = np.maximum(-(slope * unit(gradient)).sum(axis=-1), 1e-6)
    return np.asarray(1 / (1 + (laplacian / (fall * width_pixels)) ** 2))


def _direction_costs(gradient: Array) -> Array:
    """The paper's f_D: the angles between a link and the edge at its two ends, scaled to 0..1."""
    tangent = unit(gradient[..., ::-1] * np.array([1, -1], np.float32))
    padded, (nu, nv) = np.pad(tangent, ((1, 1), (1, 1), (0, 0)), "edge"), tangent.shape[:2]
    costs = np.empty((nu, nv, len(STEPS)), np.float32)
    for k, ((du, dv), link) in enumerate(zip(STEPS, unit(STEPS).astype("f4"), strict=True)):
        here, there = tangent @ link, padded[1 + du : 1 + du + nu, 1 + dv : 1 + dv + nv] @ link
        cosines = np.stack([np.abs(here), np.sign(here) * there]).clip(-1, 1)
        costs[..., k] = np.arccos(cosines).sum(axis=0) * (2 / (3 * np.pi))
    return costs
