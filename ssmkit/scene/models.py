"""Meshes as model nodes."""

from typing import Any

import numpy as np
import slicer
import vtk
from vtkmodules.util.numpy_support import numpy_to_vtk

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import Mesh
from ssmkit.geometry.polydata import from_polydata, to_polydata
from ssmkit.scene.frames import to_lps, to_ras, world_transform


def add_model(mesh: Mesh, name: str) -> Any:
    """A model that shows in 3D, and as its outline in the slice views. With no faces, as dots."""
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLModelNode", name)
    set_mesh(node, mesh)
    node.CreateDefaultDisplayNodes()
    node.GetDisplayNode().SetVisibility2D(True)
    node.GetDisplayNode().SetSliceIntersectionThickness(2)
    node.GetDisplayNode().SetPointSize(7)
    return node


def set_mesh(node: Any, mesh: Mesh) -> None:
    """Replace the model's surface, and with it any scalars."""
    surface = to_polydata(mesh)
    if not len(mesh.faces):
        dots = vtk.vtkCellArray()
        dots.InsertNextCell(len(mesh.vertices), range(len(mesh.vertices)))
        surface.SetVerts(dots)
    _place(surface, mesh)
    node.SetAndObservePolyData(surface)


def move_vertices(node: Any, mesh: Mesh) -> None:
    """Give the model the vertices of `mesh`, which has its faces. Scalars stay."""
    surface = node.GetPolyData()
    _check_count(surface, mesh.vertices)
    _place(surface, mesh)
    surface.Modified()


def set_scalars(node: Any, name: str, values: Array) -> None:
    """Colour the model by `values` (n,), through its display node's colour table and range."""
    surface, display = node.GetPolyData(), node.GetDisplayNode()
    _check_count(surface, values)
    array = _floats(values)
    array.SetName(name)
    surface.GetPointData().AddArray(array)
    surface.Modified()
    with slicer.util.NodeModify(display):
        display.SetActiveScalar(name, vtk.vtkAssignAttribute.POINT_DATA)
        display.SetScalarVisibility(True)


def mesh_of(node: Any) -> Mesh:
    surface = node.GetPolyData()
    if surface is None or not surface.GetNumberOfPolys() + surface.GetNumberOfStrips():
        raise InputError(f"The model {node.GetName()} has no faces. Choose a surface model.")
    transform = world_transform(node)
    triangles, placed = vtk.vtkTriangleFilter(), vtk.vtkTransformFilter()
    triangles.SetInputData(surface)
    placed.SetInputConnection(triangles.GetOutputPort())
    placed.SetTransform(transform)
    placed.Update()
    mesh = from_polydata(placed.GetOutput())
    # A mirror turns the surface inside out.
    jacobian = [[0.0] * 3 for _ in range(3)]
    transform.InternalTransformDerivative(surface.GetPoint(0), [0.0] * 3, jacobian)
    winding = -1 if np.linalg.det(jacobian) < 0 else 1
    return Mesh(to_lps(mesh.vertices), np.ascontiguousarray(mesh.faces[:, ::winding]))


def _floats(values: Array) -> Any:
    return numpy_to_vtk(values.astype(np.float32), deep=True, array_type=vtk.VTK_FLOAT)


def _place(surface: Any, mesh: Mesh) -> None:
    surface.GetPoints().SetData(_floats(to_ras(mesh.vertices)))
    if len(mesh.faces):
        normals = vtk.vtkTriangleMeshPointNormals()  # NumPy is too slow for a slider
        surface.GetPointData().SetNormals(None)
        normals.SetInputData(surface)
        normals.Update()
        surface.GetPointData().SetNormals(normals.GetOutput().GetPointData().GetNormals())


def _check_count(surface: Any, rows: Array) -> None:
    # VTK would read past the end of a short array, and take the application down.
    if len(rows) != surface.GetNumberOfPoints():
        raise ValueError(f"{len(rows)} rows for a model of {surface.GetNumberOfPoints()} vertices")
