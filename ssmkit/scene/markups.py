"""Points and boxes as markups nodes, which the user can drag."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, Self

import numpy as np
import slicer

from ssmkit.geometry.arrays import Array, affine_matrix, unit
from ssmkit.geometry.grid import Grid
from ssmkit.scene.frames import lps_matrix, ras_matrix, to_lps, to_ras


@dataclass(frozen=True, eq=False)
class Box:
    """In LPS. The columns of `axes` (3 x 3) are unit vectors along the sides, `size_mm` long."""

    centre: Array
    axes: Array
    size_mm: Array

    @classmethod
    def around(cls, grid: Grid) -> Self:
        """To the outer faces of the grid's voxels."""
        return cls(grid.centre, unit(grid.to_world[:3, :3].T).T, grid.extent_mm + grid.spacing_mm)

    @property
    def corners(self) -> Array:
        """(8, 3), as `Image.cropped` takes them."""
        offsets = np.array(list(product((-0.5, 0.5), repeat=3))) * self.size_mm
        return np.asarray(self.centre + offsets @ self.axes.T)


def add_points(points: Array, name: str) -> Any:
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLMarkupsFiducialNode", name)
    set_points(node, points)
    return node


def add_marks(name: str, colour: tuple[float, float, float], size: float = 3) -> Any:
    """Points that only show places, and leave the mouse alone. `size` is in % of the view."""
    node = add_points(np.empty((0, 3)), name)
    node.SetLocked(True)
    display = node.GetDisplayNode()
    display.SetSelectedColor(*colour)
    display.SetGlyphScale(size)
    display.SetTextScale(4)
    return node


def set_marks(node: Any, points: Array, labels: Sequence[str] = ()) -> None:
    with slicer.util.NodeModify(node):
        set_points(node, points)
        for index in range(len(points)):
            node.SetNthControlPointLabel(index, labels[index] if labels else "")


def set_points(node: Any, points: Array) -> None:
    """Make `points` (n, 3) the node's control points."""
    slicer.util.updateMarkupsControlPointsFromArray(node, to_ras(points), world=True)


def points_of(node: Any) -> Array:
    """(n, 3) control points, without one that is still following the mouse or was skipped."""
    placed = [
        node.GetNthControlPointPositionWorld(index)
        for index in range(node.GetNumberOfControlPoints())
        if node.GetNthControlPointPositionStatus(index) == node.PositionDefined
    ]
    return to_lps(np.reshape(placed, (-1, 3)))


def add_box(box: Box, name: str) -> Any:
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLMarkupsROINode", name)
    set_box(node, box)
    display = node.GetDisplayNode()
    display.SetFillOpacity(0.05)  # the scan inside is what the user is looking at
    display.SetPropertiesLabelVisibility(False)
    return node


def set_box(node: Any, box: Box) -> None:
    """Place an ROI node, which leaves any parent transform."""
    # The same box, with its last axis turned round if need be: an ROI's frame is right-handed.
    axes = box.axes * (1, 1, np.sign(np.linalg.det(box.axes)))
    node.SetAndObserveTransformNodeID(None)
    node.SetAndObserveObjectToNodeMatrix(ras_matrix(affine_matrix(axes, box.centre)))
    node.SetSize(*box.size_mm)


def box_of(node: Any) -> Box:
    to_world = lps_matrix(node.GetObjectToWorldMatrix())
    scale = np.linalg.norm(to_world[:3, :3], axis=0)
    return Box(to_world[:3, 3], to_world[:3, :3] / scale, scale * node.GetSize())
