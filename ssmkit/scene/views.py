"""Pointing the slice views and the 3D view at things."""

from typing import Any

import numpy as np
import slicer

from ssmkit.geometry.arrays import Array, unit
from ssmkit.scene.frames import to_ras

# In RAS: from the front, a little to the left and above, which shows more than any one axis does.
VIEWPOINT = np.array([-0.6, 0.6, 0.55])
DISTANCE_RADII = 4.3  # a sphere then just fits into the camera's 30 degrees
BODY_MM = 1000  # no scan reaches further than this behind its middle


def slice_widgets() -> list[Any]:
    layouts = slicer.app.layoutManager()
    return [layouts.sliceWidget(name) for name in layouts.sliceViewNames()] if layouts else []


def shows(slice_widget: Any, volume: Any) -> bool:
    shown = slice_widget.mrmlSliceCompositeNode().GetBackgroundVolumeID()
    return volume is not None and shown == volume.GetID()


def show_volume(volume: Any) -> None:
    """Fit a volume into each slice view. One that shows it already stays as the user has it."""
    for widget in slice_widgets():
        if not shows(widget, volume):
            widget.mrmlSliceCompositeNode().SetBackgroundVolumeID(volume.GetID())
            widget.sliceLogic().FitSliceToBackground()
            widget.sliceLogic().SnapSliceOffsetToIJK()


def look_at(points: Array) -> None:
    """Fill the 3D view with `points` (n, 3)."""
    if camera := _camera():
        ras = to_ras(points)
        centre = (ras.min(axis=0) + ras.max(axis=0)) / 2
        distance = DISTANCE_RADII * np.linalg.norm(ras - centre, axis=1).max()
        camera.SetFocalPoint(*centre)
        camera.SetPosition(*(centre + distance * unit(VIEWPOINT)))
        camera.SetViewUp(0, 0, 1)
        camera.GetCamera().OrthogonalizeViewUp()
        unclip()


def unclip() -> None:
    """Make room in the 3D view for a surface that has grown: Slicer fits it to what was there."""
    if camera := _camera():
        distance = camera.GetCamera().GetDistance()
        camera.GetCamera().SetClippingRange(distance / 50, distance + BODY_MM)


def _camera() -> Any:
    layouts = slicer.app.layoutManager()
    return layouts and layouts.threeDViewCount and layouts.threeDWidget(0).threeDView().cameraNode()
