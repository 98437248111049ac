"""Between the engine's LPS and Slicer's RAS."""

from typing import Any

import numpy as np
import slicer
import vtk

from ssmkit.geometry.arrays import Array

# A half turn about the long axis: its own inverse, and it leaves the winding of faces alone.
HALF_TURN = np.diag([-1.0, -1.0, 1.0, 1.0])


def to_ras(lps: Array) -> Array:
    """Points or vectors (..., 3)."""
    ras = np.array(lps, float)
    for axis in (0, 1):  # several times as quick as multiplying by a row of three
        ras[..., axis] *= -1
    return ras


to_lps = to_ras


def ras_matrix(to_world: Array) -> Any:
    """The vtkMatrix4x4 into RAS of a 4 x 4 matrix into LPS."""
    return slicer.util.vtkMatrixFromArray(HALF_TURN @ to_world)


def lps_matrix(matrix: Any) -> Array:
    """The 4 x 4 matrix into LPS of a vtkMatrix4x4 into RAS."""
    return np.asarray(HALF_TURN @ slicer.util.arrayFromVTKMatrix(matrix))


def world_transform(node: Any) -> Any:
    """The VTK transform, linear or not, from a node's own RAS coordinates to the world's."""
    transform = vtk.vtkGeneralTransform()
    slicer.vtkMRMLTransformNode.GetTransformBetweenNodes(
        node.GetParentTransformNode(), None, transform
    )
    return transform
