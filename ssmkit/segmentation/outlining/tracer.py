"""Tracing one contour with the mouse."""

from dataclasses import dataclass, replace

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.image import Image
from ssmkit.segmentation.outlining.cooling import Cooling
from ssmkit.segmentation.outlining.drawing import Contour, Drawing, Mode
from ssmkit.segmentation.outlining.history import History
from ssmkit.segmentation.outlining.plane import Plane, voxel_mm
from ssmkit.segmentation.outlining.trace import Leg, Trace
from ssmkit.segmentation.outlining.wire import Scissors, Wire

SAME_SPOT_VOXELS = 0.5  # a first click retrains the wire, so a second may snap a little aside
SMALLEST_AREA_VOXELS = 0.5  # a contour with less is a slip, and would blank its slice


@dataclass(frozen=True, eq=False)
class _Live:
    """What following the mouse needs, for one state of the trace."""

    trace: Trace
    costs: Array
    wire: Wire | None
    cooling: Cooling


@dataclass(frozen=True, eq=False)
class _Grip:
    """An anchor being dragged, and the wires from its neighbours (by the side they are on)."""

    trace: Trace
    index: int
    wires: dict[int, Wire]


class Tracer:
    """Turns mouse positions on `plane` into a contour. It learns from the contours of `earlier`.

    With `straight`, a point is taken as it is and reached in a straight line.
    """

    def __init__(self, image: Image, plane: Plane, earlier: Drawing | None = None) -> None:
        self.plane = plane
        self._voxel_mm = voxel_mm(image.grid)
        self._scissors = Scissors(image, plane, earlier.contours if earlier else ())
        self.history = History(Trace())
        self._live = self._prepared(self.trace)
        self._grip: _Grip | None = None

    @property
    def trace(self) -> Trace:
        return self.history.present

    def move(self, point: Array, straight: bool = False) -> Array:
        """The curve (n, 3) that a click here would add. Its last point is the anchor to be."""
        live, leg = self._current(), self._leg(self._placed(point, straight), straight)
        if live.wire is not None:
            live.cooling.watch(live.wire.pixels_to(live.wire.anchor if straight else leg.anchor))
        return leg.curve

    def click(self, point: Array, straight: bool = False) -> None:
        """Add an anchor. A second click on the same spot, as in a double click, adds none."""
        leg = self._leg(self._placed(point, straight), straight)
        if not straight:
            leg = replace(leg, lean_mm=self._scissors.lean_mm(point, leg.anchor))
        if not self.trace.legs or self._apart(leg.anchor, self.trace.legs[-1].anchor):
            self._push(self.trace.with_leg(leg))

    def cool(self) -> bool:
        """Freeze the settled part of the wire, if any. That takes as long as a click."""
        pixel = self._current().cooling.settled_pixel()
        if pixel is not None:
            anchor = self._scissors.points_at(np.array(pixel))
            self._push(self.trace.with_leg(self._leg(anchor, straight=False)))
        return pixel is not None

    def remove_last(self) -> None:
        if self.trace.legs:
            self._push(Trace(self.trace.legs[:-1]))

    def undo(self) -> None:
        self.history.undo()
        self._current()

    def redo(self) -> None:
        self.history.redo()
        self._current()

    def anchor_near(self, point: Array, radius_mm: float) -> int | None:
        """The index of the nearest anchor, if one is within `radius_mm`."""
        distances = np.linalg.norm(self.trace.anchors - self.plane.projected(point), axis=1)
        return int(distances.argmin()) if (distances <= radius_mm).any() else None

    def drag(self, index: int, point: Array, straight: bool = False) -> Trace:
        """The trace as it would be with anchor `index` here. Only the first call searches."""
        legs, wires = list(self.trace.legs), self._gripped(index).wires
        anchor = self._placed(point, straight)
        legs[index] = Leg(anchor[None], straight)
        for side in (-1, 1):
            if 0 <= index + side < len(legs):
                wire = None if straight else wires.get(side)
                neighbour = legs[index + side].anchor
                curve = np.array([neighbour, anchor]) if wire is None else wire.curve_to(anchor)
                legs[index + max(side, 0)] = Leg(curve[::-side], wire is None)
        return Trace(tuple(legs))

    def drop(self, index: int, point: Array, straight: bool = False) -> None:
        """End a drag, as one step to undo."""
        self._push(self.drag(index, point, straight))

    def closing(self, straight: bool = False) -> Array:
        """The curve (n, 3) that `close` would add, from the last anchor to the first."""
        return (
            self._leg(self.trace.legs[0].anchor, straight).curve
            if self.trace.legs
            else self.trace.curve
        )

    def close(self, mode: Mode = Mode.ADD, straight: bool = False) -> Contour:
        """The finished contour. The trace stays as it is."""
        points = np.vstack([self.trace.curve, self.closing(straight)[1:-1]])
        area_mm2 = np.linalg.norm(np.cross(points, np.roll(points, 1, axis=0)).sum(axis=0)) / 2
        if area_mm2 < SMALLEST_AREA_VOXELS * self._voxel_mm**2:
            raise InputError("The contour encloses nothing yet. Add more points around the shape.")
        leans_mm = tuple(leg.lean_mm for leg in self.trace.legs if leg.lean_mm is not None)
        return Contour(self.plane, points, mode, leans_mm)

    def _apart(self, a: Array, b: Array) -> bool:
        return bool(np.linalg.norm(a - b) > SAME_SPOT_VOXELS * self._voxel_mm)

    def _placed(self, point: Array, straight: bool) -> Array:
        point = self.plane.projected(np.asarray(point, float))
        return point if straight else self._scissors.snapped(point, self._current().costs)

    def _leg(self, anchor: Array, straight: bool) -> Leg:
        wire = self._current().wire
        if wire is None:
            return Leg(anchor[None], straight)
        return Leg(np.array([wire.anchor, anchor]) if straight else wire.curve_to(anchor), straight)

    def _push(self, trace: Trace) -> None:
        self.history.push(trace)
        self._current()  # search now, so that the next mouse move need not

    def _current(self) -> _Live:
        if self._live.trace is not self.trace:
            self._live = self._prepared(self.trace)
        return self._live

    def _prepared(self, trace: Trace) -> _Live:
        costs = self._scissors.costs(trace.curves)
        wire = self._scissors.wire(trace.anchors[-1], costs, trace.curves) if trace.legs else None
        return _Live(trace, costs, wire, Cooling(self._scissors.voxel_pixels))

    def _gripped(self, index: int) -> _Grip:
        if self._grip is None or self._grip.trace is not self.trace or self._grip.index != index:
            legs, costs = self.trace.legs, self._current().costs
            others = [leg.curve for k, leg in enumerate(legs) if k not in (0, index, index + 1)]
            wires = {
                side: self._scissors.wire(legs[index + side].anchor, costs, others)
                for side in (-1, 1)
                if 0 <= index + side < len(legs) and not legs[index + max(side, 0)].straight
            }
            self._grip = _Grip(self.trace, index, wires)
        return self._grip
