"""Pointing the slice views and the 3D view at things."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import slicer

from ssmkit.geometry.arrays import Array, unit
from ssmkit.scene.frames import to_ras

# In RAS: from the front, a little to the left and above, which shows more than any one axis does.
VIEWPOINT = np.array([-0.6, 0.6, 0.55])
DISTANCE_RADII = 4.3  # a sphere then just fits into the camera's 30 degrees
PARALLEL_RADII = 1.1  # the same without perspective
BODY_MM = 1000  # no scan reaches further than this behind its middle


def slice_widgets(names: Sequence[str] = ()) -> list[Any]:
    """Those with these names, or all."""
    layouts = slicer.app.layoutManager()
    present = layouts.sliceViewNames() if layouts else ()
    return [layouts.sliceWidget(name) for name in present if name in (names or present)]


def three_d_widget() -> Any:
    """None if there is none."""
    layouts = slicer.app.layoutManager()
    return layouts.threeDWidget(0) if layouts and layouts.threeDViewCount else None


def three_d_view() -> Any:
    return three_d_widget().threeDView()


def is_three_d(widget: Any) -> bool:
    return hasattr(widget, "threeDView")


def view_of(widget: Any) -> Any:
    return widget.threeDView() if is_three_d(widget) else widget.sliceView()


def renderer_of(view: Any) -> Any:
    return view.renderWindow().GetRenderers().GetFirstRenderer()


def show_only_in(node: Any, widgets: Sequence[Any]) -> None:
    """Keep a model or markups out of all other slice and 3D views."""
    views = (w.mrmlViewNode() if is_three_d(w) else w.mrmlSliceNode() for w in widgets)
    node.GetDisplayNode().SetViewNodeIDs([view.GetID() for view in views])


def shows(slice_widget: Any, volume: Any) -> bool:
    shown = slice_widget.mrmlSliceCompositeNode().GetBackgroundVolumeID()
    return volume is not None and shown == volume.GetID()


def show_volume(volume: Any, names: Sequence[str] = ()) -> None:
    """Fit a volume into each slice view. One that shows it already stays as the user has it."""
    for widget in slice_widgets(names):
        if not shows(widget, volume):
            widget.mrmlSliceCompositeNode().SetBackgroundVolumeID(volume.GetID())
            widget.sliceLogic().FitSliceToBackground()
            widget.sliceLogic().SnapSliceOffsetToIJK()


def look_at(points: Array, abreast: float = 1, keep_angle: bool = False) -> None:
    """Fill the 3D view with `points` (n, 3), or make room for so many of them side by side."""
    if camera := _camera():
        ras = to_ras(points)
        centre = (ras.min(axis=0) + ras.max(axis=0)) / 2
        view = three_d_view()
        radius = np.linalg.norm(ras - centre, axis=1).max()
        radius *= max(1, abreast * view.height / max(view.width, 1))
        distance = DISTANCE_RADII * radius
        if camera.GetParallelProjection():
            view.mrmlViewNode().SetFieldOfView(PARALLEL_RADII * radius)
            camera.SetParallelScale(PARALLEL_RADII * radius)
        present = np.subtract(camera.GetPosition(), camera.GetFocalPoint()), camera.GetViewUp()
        direction, up = present if keep_angle else (VIEWPOINT, (0, 0, 1))
        camera.SetFocalPoint(*centre)
        camera.SetPosition(*(centre + distance * unit(direction)))
        camera.SetViewUp(*up)
        camera.GetCamera().OrthogonalizeViewUp()
        unclip()


def face(point: Array) -> None:
    """Turn the 3D view so that it looks at its centre from the side of `point`."""
    if camera := _camera():
        centre = np.array(camera.GetFocalPoint())
        direction = unit(to_ras(point) - centre)
        camera.SetPosition(*(centre + camera.GetCamera().GetDistance() * direction))
        camera.SetViewUp(*((0, 0, 1) if abs(direction[2]) < 0.95 else (0, 1, 0)))
        camera.GetCamera().OrthogonalizeViewUp()
        unclip()


def bare_three_d() -> Callable[[], None]:
    """Take Slicer's box out of the 3D view, and its perspective, so that shapes in different
    places can be compared. Gives the function that puts them back."""
    node = three_d_view().mrmlViewNode()

    def set_look(mode: int, box: int, labels: int) -> None:
        node.SetRenderMode(mode)
        node.SetBoxVisible(box)
        node.SetAxisLabelsVisible(labels)

    before = node.GetRenderMode(), node.GetBoxVisible(), node.GetAxisLabelsVisible()
    set_look(node.Orthographic, 0, 0)
    return lambda: set_look(*before)


def unclip() -> None:
    """Make room in the 3D view for a surface that has grown: Slicer fits it to what was there."""
    if camera := _camera():
        distance = camera.GetCamera().GetDistance()
        camera.GetCamera().SetClippingRange(distance / 50, distance + BODY_MM)


def _camera() -> Any:
    return three_d_widget() and three_d_view().cameraNode()
