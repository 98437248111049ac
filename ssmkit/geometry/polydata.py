"""Meshes as VTK holds them."""

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData

from ssmkit.geometry.mesh import Mesh


def to_polydata(mesh: Mesh) -> vtkPolyData:
    points, cells, polydata = vtkPoints(), vtkCellArray(), vtkPolyData()
    points.SetData(numpy_to_vtk(np.ascontiguousarray(mesh.vertices, float), deep=True))
    cells.SetData(3, numpy_to_vtk(mesh.faces.astype(np.int32).ravel(), deep=True))
    polydata.SetPoints(points)
    polydata.SetPolys(cells)
    return polydata


def from_polydata(polydata: vtkPolyData) -> Mesh:
    """`polydata` holds triangles, and at least one."""
    vertices = vtk_to_numpy(polydata.GetPoints().GetData()).astype(float)
    faces = vtk_to_numpy(polydata.GetPolys().GetConnectivityArray()).reshape(-1, 3)
    return Mesh(vertices, faces.astype(np.intp))
