"""The nearest points of a mesh."""

from typing import Any

import numpy as np
from vtkmodules.vtkCommonCore import reference
from vtkmodules.vtkCommonDataModel import vtkGenericCell, vtkStaticCellLocator

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import Mesh
from ssmkit.geometry.polydata import to_polydata


def closest_points(mesh: Mesh, points: Array) -> tuple[Array, Array]:
    """The nearest point of `mesh` to each of `points` (n, 3), and the face (n,) that it is on."""
    locator, cell = vtkStaticCellLocator(), vtkGenericCell()
    locator.SetDataSet(to_polydata(mesh))
    locator.BuildLocator()
    found = [0.0] * 3
    outputs: list[Any] = [reference(0), reference(0), reference(0.0)]  # face, part, distance^2
    nearest, faces = np.empty((len(points), 3)), np.empty(len(points), np.intp)
    for row, point in enumerate(points.tolist()):
        locator.FindClosestPoint(point, found, cell, *outputs)
        nearest[row], faces[row] = found, outputs[0].get()
    return nearest, faces
