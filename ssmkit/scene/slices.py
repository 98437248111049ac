"""Where a slice view and its mouse are in the patient."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import slicer

from ssmkit.geometry.arrays import Array, apply_affine
from ssmkit.scene.frames import lps_matrix, to_ras
from ssmkit.scene.views import slice_widgets

FRAME_MARGIN = 1.35  # leaves the neighbouring anatomy in sight


@dataclass(frozen=True, eq=False)
class SlicePlane:
    """A point on a view's plane, and unit vectors to the screen's right and top, in LPS."""

    origin: Array
    right: Array
    up: Array
    pixel_mm: float  # of the screen, at the present zoom

    @property
    def normal(self) -> Array:
        return np.cross(self.right, self.up)


def plane_of(slice_node: Any) -> SlicePlane:
    right, up, _, origin = lps_matrix(slice_node.GetSliceToRAS())[:3].T
    pixel_mm = np.linalg.norm(lps_matrix(slice_node.GetXYToRAS())[:3, 0])
    return SlicePlane(origin, right, up, float(pixel_mm))


def mouse_position(slice_widget: Any) -> Array:
    """The LPS point (3,) under the mouse at the view's latest event."""
    x, y = slice_widget.sliceView().interactor().GetEventPosition()
    to_world = lps_matrix(slice_widget.mrmlSliceNode().GetXYToRAS())
    return apply_affine(to_world, np.array([x, y, 0.0]))


def jump_to(point: Array) -> None:
    """Centre every slice view on an LPS point."""
    for node in slicer.util.getNodesByClass("vtkMRMLSliceNode"):
        node.JumpSliceByCentering(*to_ras(point))


def slide_to(point: Array, names: Sequence[str] = ()) -> None:
    """Bring the slice views through an LPS point, without panning them."""
    for widget in slice_widgets(names):
        widget.mrmlSliceNode().JumpSliceByOffsetting(*to_ras(point))


def frame_slices(points: Array, names: Sequence[str] = (), margin: float = FRAME_MARGIN) -> None:
    """Centre the slice views on `points` (n, 3), and zoom them alike so that all are in sight."""
    centre, width_mm = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0).max()
    for widget in slice_widgets(names):
        node = widget.mrmlSliceNode()
        pixels = np.maximum(node.GetDimensions()[:2], 1)
        with slicer.util.NodeModify(node):
            field = margin * width_mm * pixels / pixels.min()
            node.SetFieldOfView(*field, node.GetFieldOfView()[2])
            node.SetXYZOrigin(0, 0, 0)
            node.JumpSliceByCentering(*to_ras(centre))
