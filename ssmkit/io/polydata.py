"""Surfaces and point clouds saved as .vtp files, tagged as LPS for Slicer."""

from pathlib import Path

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonCore import vtkStringArray
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData
from vtkmodules.vtkIOXML import vtkXMLPolyDataWriter

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import Mesh
from ssmkit.geometry.polydata import to_polydata
from ssmkit.io.files import write_bytes


def write_mesh(mesh: Mesh, path: Path | str, **point_arrays: Array) -> None:
    """The first of `point_arrays`, each (n,) or (n, k), is the one that viewers colour by."""
    _write(to_polydata(mesh), Path(path), point_arrays)


def write_points(points: Array, path: Path | str, **point_arrays: Array) -> None:
    polydata, cells = to_polydata(Mesh(points, np.empty((0, 3), int))), vtkCellArray()
    cells.SetData(1, numpy_to_vtk(np.arange(len(points), dtype=np.int32), deep=True))
    polydata.SetVerts(cells)
    _write(polydata, Path(path), point_arrays)


def _write(polydata: vtkPolyData, path: Path, point_arrays: dict[str, Array]) -> None:
    if path.suffix.lower() != ".vtp":
        raise InputError(f"Surfaces are saved as .vtp files; {path.name} is not one.")
    for name, values in point_arrays.items():
        array = numpy_to_vtk(np.ascontiguousarray(values), deep=True)
        array.SetName(name)
        polydata.GetPointData().AddArray(array)
    polydata.GetPointData().SetActiveScalars(next(iter(point_arrays), ""))
    space = vtkStringArray()
    space.SetName("SPACE")
    space.InsertNextValue("LPS")
    polydata.GetFieldData().AddArray(space)
    writer = vtkXMLPolyDataWriter()
    writer.SetInputData(polydata)
    writer.SetCompressorTypeToNone()
    writer.WriteToOutputStringOn()
    writer.Write()
    write_bytes(writer.GetOutputString().encode(), path)
