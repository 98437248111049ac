"""A model's shapes in the 3D view: one, or several side by side."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any

import numpy as np
import slicer
from slicer.i18n import tr as _

from SSMBuilderLib.display import SURFACE_COLOUR, pin
from SSMBuilderLib.explore.shaper import Shaper
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import Mesh
from ssmkit.scene.captions import Caption
from ssmkit.scene.colours import Palette, Scale, colour_by, recolour, uncolour
from ssmkit.scene.markups import add_marks, set_marks
from ssmkit.scene.models import add_model, move_vertices
from ssmkit.scene.owned_nodes import OwnedNodes
from ssmkit.scene.shape_row import ShapeRow
from ssmkit.scene.views import bare_three_d, look_at, three_d_view

SHAPE, PINS = "Shape", "Pins"
PIN_COLOUR = (0.0, 0.5, 1.0)
SCALE_SD = 2  # the colours span this many SD of the most variable part, whatever the shape
ROOM = 1.12  # for shapes that are larger than the mean, and for the caption


class Colouring(StrEnum):
    PLAIN = "plain"
    DISTANCE = "distance"
    OUTWARD = "outward"
    VARIATION = "variation"


def scaleOf(shaper: Shaper, colouring: Colouring) -> Scale | None:
    reach_mm = SCALE_SD * shaper.reach_mm
    match colouring:
        case Colouring.DISTANCE:
            return Scale.reaching(_("Moved (mm)"), Palette.AMOUNT, reach_mm)
        case Colouring.OUTWARD:
            return Scale.reaching(_("Outward (mm)"), Palette.SIGNED, reach_mm / 2)
        case Colouring.VARIATION:
            return Scale.reaching(_("Varies (SD, mm)"), Palette.AMOUNT, shaper.reach_mm)
    return None


def valuesOf(shaper: Shaper, colouring: Colouring, shape: Mesh) -> Array:
    """(n,) mm. Moves are from the whole model's mean."""
    if colouring is Colouring.VARIATION:
        return shaper.sd_mm
    moves = shape.vertices - shaper.whole.mean.vertices
    if colouring is Colouring.OUTWARD:
        return np.asarray(np.einsum("nk,nk->n", moves, shaper.normals))
    return np.asarray(np.sqrt(np.einsum("nk,nk->n", moves, moves)))


class ShapeView:
    """Holds the 3D view from when it is made until `close`. `shapes` are those on show."""

    def __init__(self, nodes: OwnedNodes, mean: Mesh) -> None:
        self._nodes, self._mean = nodes, mean
        self._restore = bare_three_d()
        self.caption = Caption(three_d_view())
        self.shapes: dict[str, Mesh] = {}
        self.values: dict[str, Array] = {}
        self._row: ShapeRow | None = None
        self._scale: Scale | None = None
        self._frame(keepAngle=False)

    def show(self, shape: Mesh, scale: Scale | None, values: Array) -> None:
        """Quick when only the vertices and values have changed."""
        if self._row:
            self._removeRow()
            self._frame(keepAngle=True)
        self.shapes, self.values = {"": shape}, {"": values} if scale else {}
        if not (node := self._nodes.get(SHAPE)):
            node = pin(self._nodes.put(SHAPE, add_model(shape, _("Shape"))))
            node.GetDisplayNode().SetVisibility2D(False)
            _paint(node, self._scale, values, legend=True)
        if scale != self._scale:
            self._scale = scale
            _paint(node, scale, values, legend=True)
        with slicer.util.NodeModify(node):
            move_vertices(node, shape)
            if scale:
                recolour(node, values)

    def showRow(
        self, shapes: Mapping[str, Mesh], scale: Scale | None, values: Mapping[str, Array]
    ) -> None:
        with slicer.util.RenderBlocker():
            self._removeRow()
            self._nodes.remove(SHAPE, PINS)
            self.shapes, self.values = dict(shapes), dict(values) if scale else {}
            self._row = ShapeRow(self._nodes, shapes)
            for index, (name, node) in enumerate(zip(shapes, self._row.models, strict=True)):
                _paint(node, scale, values[name], legend=not index)

    def showPins(self, places: list[Array]) -> None:
        if places:
            node = self._nodes.get(PINS) or self._nodes.put(PINS, add_marks(_("Pins"), PIN_COLOUR))
            set_marks(node, np.array(places))
        else:
            self._nodes.remove(PINS)

    def close(self) -> None:
        self._removeRow()
        self._nodes.remove(SHAPE, PINS)
        self.caption.remove()
        self._restore()

    def _frame(self, keepAngle: bool) -> None:
        centre = self._mean.vertices.mean(axis=0)
        look_at(centre + ROOM * (self._mean.vertices - centre), keep_angle=keepAngle)

    def _removeRow(self) -> None:
        if self._row:
            self._row.remove()
        self._row = None


def _paint(node: Any, scale: Scale | None, values: Array, legend: bool) -> None:
    node.GetDisplayNode().SetColor(*SURFACE_COLOUR)
    if scale:
        colour_by(node, values, scale, legend)
    else:
        uncolour(node)
