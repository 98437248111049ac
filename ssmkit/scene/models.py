"""Meshes as model nodes."""

from typing import Any

import numpy as np
import slicer
import vtk
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import Mesh
from ssmkit.scene.frames import to_lps, to_ras, world_transform


def add_model(mesh: Mesh, name: str) -> Any:
    """A model that shows in 3D, and as its outline in the slice views."""
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLModelNode", name)
    set_mesh(node, mesh)
    node.CreateDefaultDisplayNodes()
    node.GetDisplayNode().SetVisibility2D(True)
    node.GetDisplayNode().SetSliceIntersectionThickness(2)
    return node


def set_mesh(node: Any, mesh: Mesh) -> None:
    """Replace the model's surface, and with it any scalars."""
    surface, faces = vtk.vtkPolyData(), vtk.vtkCellArray()
    faces.SetData(3, numpy_to_vtk(mesh.faces.astype(np.int64).ravel(), deep=True))
    surface.SetPolys(faces)
    surface.SetPoints(vtk.vtkPoints())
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
    triangles = vtk.vtkTriangleFilter(pass_lines=False, pass_verts=False)
    triangles.SetInputData(node.GetPolyData() or vtk.vtkPolyData())
    triangles.Update()
    surface = triangles.GetOutput()
    if not surface.GetNumberOfPolys():
        raise InputError(f"The model {node.GetName()} has no faces. Choose a surface model.")
    transform, points = world_transform(node), vtk.vtkPoints()
    transform.TransformPoints(surface.GetPoints(), points)
    faces = vtk_to_numpy(surface.GetPolys().GetConnectivityArray()).reshape(-1, 3)
    # A mirror turns the surface inside out.
    corner, jacobian = surface.GetPoint(0), [[0.0] * 3 for _ in range(3)]
    transform.InternalTransformDerivative(corner, [0.0] * 3, jacobian)
    winding = -1 if np.linalg.det(jacobian) < 0 else 1
    return Mesh(to_lps(vtk_to_numpy(points.GetData())), faces[:, ::winding].astype(np.int64))


def _floats(values: Array) -> Any:
    return numpy_to_vtk(values.astype(np.float32), deep=True)


def _place(surface: Any, mesh: Mesh) -> None:
    surface.GetPoints().SetData(_floats(to_ras(mesh.vertices)))
    surface.GetPointData().SetNormals(_floats(to_ras(mesh.normals())))


def _check_count(surface: Any, rows: Array) -> None:
    # VTK would read past the end of a short array, and take the application down.
    if len(rows) != surface.GetNumberOfPoints():
        raise ValueError(f"{len(rows)} rows for a model of {surface.GetNumberOfPoints()} vertices")
