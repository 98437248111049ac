"""Clicking points, and dragging a surface's vertices, in the slice views and the 3D view."""

from collections.abc import Callable
from typing import Any

import numpy as np
import slicer
import vtk

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.closest import closest_points
from ssmkit.geometry.mesh import Mesh
from ssmkit.geometry.polydata import to_polydata
from ssmkit.scene.event import Event
from ssmkit.scene.frames import to_lps, to_ras
from ssmkit.scene.slice_input import SliceInput
from ssmkit.scene.slices import mouse_position, plane_of
from ssmkit.scene.views import is_three_d, renderer_of, view_of

GRAB_PIXELS = 10  # a press this near an outline takes hold of it
DRAG_PIXELS = 3  # a hand moves less than this in a click

Surface = Callable[[], Mesh | None]


def pixel_of(widget: Any) -> Array:
    return np.array(view_of(widget).interactor().GetEventPosition(), float)


def surface_point(widget: Any, mesh: Mesh) -> Array | None:
    """Where the mouse is on `mesh` in the 3D view, or on its outline in a slice view."""
    if not is_three_d(widget):
        point = mouse_position(widget)
        nearest = closest_points(mesh, point[None])[0][0]
        reach_mm = GRAB_PIXELS * plane_of(widget.mrmlSliceNode()).pixel_mm
        return nearest if np.linalg.norm(nearest - point) <= reach_mm else None
    locator, hit = vtk.vtkStaticCellLocator(), [0.0] * 3
    locator.SetDataSet(to_polydata(mesh))
    locator.BuildLocator()
    ray = _unprojected(widget, 0), _unprojected(widget, 1)
    found = locator.IntersectWithLine(
        *ray, 1e-6, vtk.reference(0.0), hit, [0.0] * 3, vtk.reference(0)
    )
    return np.array(hit) if found else None


class PointPicker:
    """While started, `picked` gives the widget and the LPS point of each click: anywhere in a
    slice view, or on `surface()` in 3D. A drag still turns, pans and zooms the views."""

    def __init__(self, surface: Surface = lambda: None) -> None:
        self.picked: Event[[Any, Array]] = Event()
        self._surface = surface
        self._pressed: Array | None = None
        handlers = {"LeftButtonPressEvent": self._onPress, "LeftButtonReleaseEvent": self._onUp}
        self.input = SliceInput(handlers, threeD=True)

    def _onPress(self, widget: Any) -> None:
        self._pressed = pixel_of(widget) if _is_free(widget) else None

    def _onUp(self, widget: Any) -> None:
        pressed, self._pressed = self._pressed, None
        if pressed is None or np.linalg.norm(pixel_of(widget) - pressed) > DRAG_PIXELS:
            return
        if not is_three_d(widget):
            self.picked.emit(widget, mouse_position(widget))
        elif (mesh := self._surface()) and (point := surface_point(widget, mesh)) is not None:
            self.picked.emit(widget, point)


class SurfaceDragger:
    """While `input` is started, a press on `surface()` takes hold of its nearest vertex.

    `dragged` and then `dropped` give the vertex and its new LPS place, in the slice or parallel to
    the screen. `clicked` gives a vertex that was let go unmoved. Off the surface, the mouse is
    Slicer's.
    """

    def __init__(self, surface: Surface) -> None:
        self.dragged: Event[[int, Array]] = Event()
        self.dropped: Event[[int, Array]] = Event()
        self.clicked: Event[[int]] = Event()
        self._surface, self._moved = surface, False
        self._held: tuple[int, Array, Array] | None = None  # a vertex, its place, and the pixel
        handlers = {
            "LeftButtonPressEvent": self._onPress,
            "MouseMoveEvent": self._onMove,
            "LeftButtonReleaseEvent": self._onRelease,
        }
        self.input = SliceInput(handlers, threeD=True)

    def _onPress(self, widget: Any) -> bool:
        mesh, self._held, self._moved = self._surface(), None, False
        if mesh and _is_free(widget) and (point := surface_point(widget, mesh)) is not None:
            vertex = int(np.linalg.norm(mesh.vertices - point, axis=1).argmin())
            self._held = vertex, mesh.vertices[vertex], pixel_of(widget)
        return self._held is not None

    def _onMove(self, widget: Any) -> bool:
        if self._held:
            vertex, place, pixel = self._held
            self._moved |= bool(np.linalg.norm(pixel_of(widget) - pixel) > DRAG_PIXELS)
            if self._moved:
                self.dragged.emit(vertex, _beside(widget, place))
        return self._held is not None

    def _onRelease(self, widget: Any) -> bool:
        held, self._held = self._held, None
        if held and self._moved:
            self.dropped.emit(held[0], _beside(widget, held[1]))
        elif held:
            self.clicked.emit(held[0])
        return held is not None


def _is_free(widget: Any) -> bool:
    """Whether a press is meant for no tool of Slicer's, such as panning or window/level."""
    keys, node = view_of(widget).interactor(), slicer.app.applicationLogic().GetInteractionNode()
    isHeld = keys.GetShiftKey() or keys.GetControlKey() or keys.GetAltKey()
    return not isHeld and node.GetCurrentInteractionMode() == node.ViewTransform


def _beside(widget: Any, point: Array) -> Array:
    """Under the mouse: on the slice, or as far from the camera as `point`."""
    if not is_three_d(widget):
        return mouse_position(widget)
    renderer = renderer_of(view_of(widget))
    renderer.SetWorldPoint(*to_ras(point), 1)
    renderer.WorldToDisplay()
    return _unprojected(widget, renderer.GetDisplayPoint()[2])


def _unprojected(widget: Any, depth: float) -> Array:
    renderer = renderer_of(view_of(widget))
    renderer.SetDisplayPoint(*pixel_of(widget), depth)
    renderer.DisplayToWorld()
    return to_lps(np.array(renderer.GetWorldPoint()[:3]))
