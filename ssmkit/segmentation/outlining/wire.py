"""The live wire on one slice: from an anchor, along the edges, to anywhere."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import map_coordinates

from ssmkit.geometry.arrays import Array, unit
from ssmkit.geometry.image import Image
from ssmkit.segmentation.outlining.curves import closed, evenly_spaced, smoothed
from ssmkit.segmentation.outlining.drawing import Contour
from ssmkit.segmentation.outlining.edges import EdgeMap
from ssmkit.segmentation.outlining.lean import usual_lean_mm
from ssmkit.segmentation.outlining.plane import Plane, from_pixels, to_pixels, voxel_mm
from ssmkit.segmentation.outlining.search import PathTree, PixelGraph
from ssmkit.segmentation.outlining.training import Trainer

LENGTH_COST = 0.02  # just enough to keep the wire from roaming; more makes it cut corners
UNLIKE_COST = 0.7  # at most, for a pixel that looks nothing like the accepted boundary
RETRACE_COST = 2.5  # above any pixel's own, so that a contour closes the far way round
RETRACE_VOXELS = 0.7  # half the width of the strip that accepted boundary takes up
SNAP_VOXELS = 2.0  # an anchor goes this far at most: beyond a shaky hand, short of the next edge
SNAP_COST = 0.3  # of going that far, in the units of a pixel's cost
FLAT_COST = 0.05  # costs that differ by less show no edge
SMOOTHING_VOXELS = 1.2  # takes the raster's steps out of a path and leaves the anatomy's bends


class Scissors:
    """The costs of one slice, as taught by the `earlier` contours, on any plane."""

    def __init__(self, image: Image, plane: Plane, earlier: Sequence[Contour] = ()) -> None:
        leans_mm = [lean for contour in earlier for lean in contour.leans_mm]
        self._lean_mm = usual_lean_mm(leans_mm, voxel_mm(image.grid))
        self._edges = EdgeMap.of(image, plane, self._lean_mm)
        self.raster = self._edges.raster
        self.voxel_pixels = voxel_mm(image.grid) / float(self.raster.spacing_mm[0])
        self._graph = PixelGraph(self._edges.direction_costs + LENGTH_COST)
        self._trainer = Trainer(image, self.raster, [closed(c.points) for c in earlier])

    def costs(self, accepted: Sequence[Array] = ()) -> Array:
        """The pixel costs (u, v), trained also on the `accepted` curves of this slice."""
        unlikeness = self._trainer.unlikeness(accepted)
        return np.asarray(self._edges.pixel_costs + UNLIKE_COST * unlikeness)

    def snapped(self, point: Array, costs: Array) -> Array:
        """The best boundary point near `point`, or the point itself where nothing stands out."""
        centre = self._inside(to_pixels(self.raster, point))
        radius = max(SNAP_VOXELS * self.voxel_pixels, 1)
        pixels = self._inside(centre.round() + _disc(radius)).astype(int)
        nearby = costs[tuple(pixels.T)]
        scores = nearby + SNAP_COST * ((pixels - centre) ** 2).sum(axis=1) / radius**2
        flat = np.ptp(nearby) < FLAT_COST
        return from_pixels(self.raster, centre if flat else pixels[scores.argmin()])

    def lean_mm(self, click: Array, anchor: Array) -> float:
        """How far to the bright side of its edge fell a `click` that snapped to `anchor`."""
        side = self._edges.uphill.reshape(2, -1)[:, self.pixel_at(anchor)]
        # Snapping stops short of the edge, toward the click, which would hide part of the lean.
        across = np.outer(np.linspace(-1, 1, 13), unit(side) * self.voxel_pixels)
        line = self._inside(to_pixels(self.raster, anchor) + across)
        edge = line[map_coordinates(self._edges.pixel_costs, line.T, order=1).argmin()]
        miss = to_pixels(self.raster, click) - edge
        miss = miss.clip(-SNAP_VOXELS * self.voxel_pixels, SNAP_VOXELS * self.voxel_pixels)
        return float(self._lean_mm + side @ miss * self.raster.spacing_mm[0])

    def wire(self, anchor: Array, costs: Array, avoided: Sequence[Array] = ()) -> "Wire":
        """Search from `anchor`, keeping off the `avoided` curves."""
        if avoided:
            line = np.vstack([evenly_spaced(to_pixels(self.raster, c), 1) for c in avoided])
            strip = line.round()[:, None] + _disc(RETRACE_VOXELS * self.voxel_pixels)
            costs = costs.copy()
            costs[tuple(self._inside(strip).astype(int).T)] = RETRACE_COST
        return Wire(self, anchor, self._graph.search(self.pixel_at(anchor), costs))

    def pixel_at(self, point: Array) -> int:
        """The flat index of the pixel nearest to `point`."""
        u, v = self._inside(to_pixels(self.raster, point)).round()
        return int(u * self.raster.shape[1] + v)

    def points_at(self, pixels: Array) -> Array:
        return from_pixels(self.raster, np.stack(np.divmod(pixels, self.raster.shape[1]), axis=-1))

    def _inside(self, pixels: Array) -> Array:
        return np.asarray(pixels.clip(0, np.array(self.raster.shape[:2]) - 1))


@dataclass(frozen=True, eq=False)
class Wire:
    """The cheapest paths from `anchor`. Reading one off takes no search."""

    scissors: Scissors
    anchor: Array
    tree: PathTree

    def pixels_to(self, point: Array) -> Array:
        return self.tree.path_to(self.scissors.pixel_at(point))

    def curve_to(self, point: Array) -> Array:
        """A smooth curve (n, 3) that starts exactly at the anchor and ends exactly at `point`."""
        between = self.scissors.points_at(self.pixels_to(point)[1:-1])
        curve = np.vstack([self.anchor, between, point])
        # A coarse raster has longer steps to hide.
        return smoothed(curve, SMOOTHING_VOXELS * max(self.scissors.voxel_pixels, 2))


def _disc(radius: float) -> Array:
    """(n, 2) whole offsets no longer than `radius`."""
    reach = int(radius)
    offsets = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T
    return np.asarray(offsets[(offsets**2).sum(axis=1) <= radius**2])
