"""A mesh's outline on a scan, in three planes side by side."""

import numpy as np
from PIL import Image as Pictures
from PIL import ImageDraw

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.image import Image
from ssmkit.geometry.mesh import Mesh
from ssmkit.geometry.sections import section
from ssmkit.registration.intensity import Window
from ssmkit.study.report.views import VIEWS, View

FIELD = 1.2  # times the mesh's longest side, to show what lies around it
RIM = 0.08  # of the field; air or padding further from the surface would wash the greys out
PERCENTILES = (4, 99.5)  # of that rim; a little lung beside a bone may go black
OVERSAMPLING = 2  # Pillow's lines have no smooth edges of their own
OUTLINE, MARK = (255, 214, 10), (60, 220, 255)
MARK_RADIUS, LINE_WIDTH = 0.06, 0.0065  # of a view's width


def three_planes(scan: Image, mesh: Mesh, spot: Array | None, pixels: int) -> Pictures.Image:
    """Through `spot` (3,), which is ringed, or else through the middle of the mesh."""
    low, high = mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)
    centre, width_mm = (low + high) / 2, FIELD * (high - low).max()
    near = scan.cropped(centre[None], width_mm)
    offsets = np.linspace(-RIM, RIM, 5)[:, None, None] * width_mm * mesh.normals()
    rim = np.percentile(near.at((mesh.vertices + offsets).reshape(-1, 3).T), PERCENTILES)
    # A mesh that has missed its scan lies on one grey, and is the one most worth seeing.
    grey = (Window(*rim) if rim[0] < rim[1] else Window.of(scan)).apply(near)
    through = mesh.vertices.mean(axis=0) if spot is None else spot
    strip = Pictures.new("RGB", (len(VIEWS) * pixels, pixels))
    for number, view in enumerate(VIEWS):
        away = view.axes[2]
        middle = centre + away * ((through - centre) @ away)
        tile = _slice(grey, view, middle, width_mm, pixels)
        to_pixels = view.axes[:2].T * OVERSAMPLING * pixels / width_mm
        half = OVERSAMPLING * pixels / 2
        lines = Pictures.new("L", (OVERSAMPLING * pixels,) * 2)
        draw = ImageDraw.Draw(lines)
        for ends in ((section(mesh, middle, away) - middle) @ to_pixels + half).reshape(-1, 4):
            draw.line(ends.tolist(), 255, max(round(2 * half * LINE_WIDTH), 3))
        tile.paste(OUTLINE, mask=lines.reduce(OVERSAMPLING))
        if spot is not None:
            at, radius = ((spot - middle) @ to_pixels + half) / OVERSAMPLING, MARK_RADIUS * pixels
            ImageDraw.Draw(tile).ellipse([*(at - radius), *(at + radius)], outline=MARK, width=2)
        strip.paste(tile, (number * pixels, 0))
    return strip


def _slice(grey: Image, view: View, middle: Array, width_mm: float, pixels: int) -> Pictures.Image:
    """Sampled no finer than it has to be, and then enlarged."""
    count = min(pixels, int(2 * width_mm / grey.grid.spacing_mm.min()) + 2)
    steps = ((np.arange(count) + 0.5) / count - 0.5) * width_mm
    right, down, _ = view.axes[:, :, None, None]
    index = grey.index_of(middle[:, None, None] + right * steps + down * steps[:, None])
    values = 255 * grey.sampler.values(index) * grey.sampler.covers(index)
    picture = Pictures.fromarray(values.astype(np.uint8))
    return picture.resize((pixels, pixels), Pictures.Resampling.BILINEAR).convert("RGB")
