"""The drawn contours and the one in the making, over the slice views."""

from collections import defaultdict
from typing import Any

import numpy as np

from SSMBuilderLib.display import MEAN
from SSMBuilderLib.logic import SSMBuilderLogic
from ssmkit.geometry.arrays import Array
from ssmkit.scene.overlay import Overlay, Pen
from ssmkit.scene.slices import plane_of
from ssmkit.scene.views import shows, slice_widgets
from ssmkit.segmentation.outlining import Contour, Mode, Plane, Trace, Tracer
from ssmkit.segmentation.outlining.curves import closed

YELLOW, MAGENTA, ORANGE, WHITE = (1.0, 0.9, 0.1), (1.0, 0.4, 1.0), (1.0, 0.4, 0.0), (1.0, 1.0, 1.0)
COLOURS = {Mode.ADD: YELLOW, Mode.SUBTRACT: MAGENTA}
LIVE, CLOSING = Pen(ORANGE, 2), Pen(ORANGE, 1, opacity=0.5)
FIRST_ANCHOR, NEXT_ANCHOR = Pen(WHITE, 9, dots=True), Pen(ORANGE, 6, dots=True)


def planeOf(view: Any) -> Plane:
    plane = plane_of(view.mrmlSliceNode())
    return Plane.through(plane.origin, plane.normal)


class WirePicture:
    def __init__(self, logic: SSMBuilderLogic) -> None:
        self.logic = logic
        self.selected: Contour | None = None
        self.mode = Mode.ADD
        self._plane: Plane | None = None
        self._trace = Trace()
        self._extras: dict[Pen, list[Array]] = {}
        self._overlays: dict[str, Overlay] = {}

    def setTracer(self, tracer: Tracer | None, mouse: Array | None, straight: bool) -> None:
        self._plane, self._trace = (tracer.plane, tracer.trace) if tracer else (None, Trace())
        self._extras = {}
        if tracer and len(self._trace.legs) > 2:
            self._extras[CLOSING] = [tracer.closing(straight)]
        if tracer and self._trace.legs and mouse is not None:
            live = tracer.move(mouse, straight)
            self._extras |= {LIVE: [live], NEXT_ANCHOR: [live[-1:]]}

    def setDragged(self, trace: Trace) -> None:
        self._trace, self._extras = trace, {}

    def showsTrace(self, view: Any) -> bool:
        """Whether the view is on the slice of the contour in the making."""
        plane, outline = planeOf(view), self.logic.outline
        if not (outline and self._plane and self._plane.is_parallel_to(plane)):
            return False
        height = abs(float(plane.heights_mm(self._plane.projected(outline.mean.grid.centre))))
        return height < plane.thickness_mm(outline.mean.grid) / 2

    def drawEverywhere(self) -> None:
        for view in slice_widgets():
            self.drawIn(view)

    def drawIn(self, view: Any) -> None:
        name = view.mrmlSliceNode().GetLayoutName()
        self._overlays[name] = self._overlays.get(name) or Overlay(view)
        isOurs = shows(view, self.logic.display.nodes.get(MEAN))
        self._overlays[name].draw(self._drawn(view) | self._traced(view) if isOurs else {})

    def remove(self) -> None:
        while self._overlays:
            self._overlays.popitem()[1].remove()

    def _drawn(self, view: Any) -> dict[Pen, list[Array]]:
        """Contours on other planes show as dots, which tell how far apart the drawn slices are."""
        outline, plane, strokes = self.logic.outline, planeOf(view), defaultdict(list)
        for contour in outline.drawing.contours if outline else ():
            colour, curve = COLOURS[contour.mode], closed(contour.points)
            if outline and contour.lies_on(plane, outline.mean.grid):
                strokes[Pen(colour, 3 if contour is self.selected else 1.5)].append(curve)
            elif not contour.plane.is_parallel_to(plane):
                crossings = np.flatnonzero(np.diff(plane.heights_mm(curve) > 0))
                strokes[Pen(colour, 4, dots=True)].append(curve[crossings])
        return strokes

    def _traced(self, view: Any) -> dict[Pen, list[Array]]:
        if not (self._plane and self._trace.legs):
            return {}
        curve, anchors, colour = self._trace.curve, self._trace.anchors, COLOURS[self.mode]
        if not self.showsTrace(view):
            isParallel = self._plane.is_parallel_to(planeOf(view))
            return {Pen(colour, 2, opacity=0.3): [curve]} if isParallel else {}
        fixed = {Pen(colour, 2): [curve], Pen(colour, 6, dots=True): [anchors[1:]]}
        return fixed | {FIRST_ANCHOR: [anchors[:1]]} | self._extras
