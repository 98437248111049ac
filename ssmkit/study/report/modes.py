"""The first modes at -2 SD, the mean and +2 SD (Heitz 2005, Figure 5)."""

from dataclasses import dataclass

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator
from PIL import Image as Pictures

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import Mesh
from ssmkit.shape.model import ShapeModel
from ssmkit.study.report.shading import shaded
from ssmkit.study.report.views import VIEWS, View, jpeg

MODES, SHOWN_SD = 3, 2.0
PIXELS = 300
MARGIN = 1.1  # leaves room for the letters of the directions
# From bone white, and ever darker, so that it reads in grey and to the colour-blind.
COLOURS = ("#f2efe6", "#fed976", "#fd8d3c", "#e31a1c", "#7a0177")


@dataclass(frozen=True)
class Mode:
    """`pictures` holds the JPEGs at -2 SD, the mean and +2 SD for each view."""

    share: float
    largest_mm: float
    pictures: dict[View, list[bytes]]


def draw_modes(model: ShapeModel) -> tuple[list[Mode], list[float]]:
    """With the legend's ticks in mm, evenly spaced along `COLOURS`. All share one scale."""
    mean, steps = model.mean, SHOWN_SD * np.eye(min(MODES, model.mode_count))
    pairs = [(model.instance(-step), model.instance(step)) for step in steps]
    moves_mm = [np.linalg.norm(plus.vertices - mean.vertices, axis=1) for _, plus in pairs]
    ticks = np.asarray(MaxNLocator(7, steps=[1, 2, 5, 10]).tick_values(0, np.max(moves_mm)))
    palette = LinearSegmentedColormap.from_list("displacement", COLOURS)
    points = np.vstack([shape.vertices for pair in pairs for shape in pair])
    centre, extent = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0)
    scale = PIXELS / (MARGIN * extent.max())
    # The two views in which the shape is broadest hide the least of it.
    views = sorted(VIEWS, key=lambda view: np.abs(view.axes[2]) @ extent)[:2]
    height = int(MARGIN * scale * max(np.abs(view.down) @ extent for view in views))

    def picture(shape: Mesh, moved_mm: Array, view: View) -> bytes:
        placed = (shape.vertices - centre) @ view.axes.T * scale + (PIXELS / 2, height / 2, 0)
        colours = palette(moved_mm / ticks[-1])[:, :3]
        return jpeg(
            Pictures.fromarray(shaded(shape.with_vertices(placed), colours, PIXELS, height))
        )

    still = {view: picture(mean, 0 * moves_mm[0], view) for view in views}
    modes = [
        Mode(
            variance / model.total_variance,
            float(moved.max()),
            {v: [picture(minus, moved, v), still[v], picture(plus, moved, v)] for v in views},
        )
        for (minus, plus), moved, variance in zip(pairs, moves_mm, model.variances, strict=False)
    ]
    return modes, ticks.tolist()
