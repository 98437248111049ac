"""Reads surfaces: VTP, VTK, PLY, STL and OBJ, in LPS unless Slicer's tag says RAS."""

from importlib import import_module
from pathlib import Path

import numpy as np
from vtkmodules.vtkCommonCore import vtkCommand, vtkOutputWindow
from vtkmodules.vtkCommonDataModel import vtkPolyData

from ssmkit.errors import InputError
from ssmkit.geometry.mesh import Mesh
from ssmkit.geometry.polydata import from_polydata
from ssmkit.geometry.repair import repaired
from ssmkit.io.files import existing
from ssmkit.io.whole_meshes import is_whole

# By name, so that each format pays only for its own part of VTK.
READERS = {
    ".vtp": ("vtkIOXML", "vtkXMLPolyDataReader"),
    ".vtk": ("vtkIOLegacy", "vtkPolyDataReader"),
    ".ply": ("vtkIOPLY", "vtkPLYReader"),
    ".stl": ("vtkIOGeometry", "vtkSTLReader"),
    ".obj": ("vtkIOGeometry", "vtkOBJReader"),
}
HEADER_BYTES = 1024


def read_mesh(path: Path | str) -> Mesh:
    """Outward triangles, `repaired` if need be. A sound file keeps its vertices and their order."""
    path = existing(path)
    polydata = _triangles(_read(path))
    if polydata.GetNumberOfPolys() and polydata.GetNumberOfPoints():
        mesh = from_polydata(polydata)
        in_range = mesh.faces.min() >= 0 and mesh.faces.max() < len(mesh.vertices)
        if in_range and np.isfinite(mesh.vertices).all() and mesh.area_mm2 > 0:
            signs = (-1, -1, 1) if _is_ras(polydata, path) else 1
            return repaired(mesh.with_vertices(mesh.vertices * signs))
    raise InputError(
        f"{path.name} is damaged, or not a surface ({', '.join(READERS)}). Save or copy it again."
    )


def _read(path: Path) -> vtkPolyData:
    """Empty if the file is of another kind, or damaged."""
    suffix = path.suffix.lower()
    if suffix not in READERS or not is_whole(path):
        return vtkPolyData()
    module, name = READERS[suffix]
    reader, errors = getattr(import_module(f"vtkmodules.{module}"), name)(), []
    for source in (reader, reader.GetExecutive()):
        source.AddObserver("ErrorEvent", lambda *event: errors.append(event))
    reader.SetFileName(str(path))
    # VTK 9.5 tells of a legacy file that ends too soon only by a warning that has no sender.
    window = vtkOutputWindow.GetInstance()
    tag = window.AddObserver(vtkCommand.WarningEvent, lambda *event: errors.append(event))
    reader.Update()
    window.RemoveObserver(tag)
    return vtkPolyData() if errors else reader.GetOutput()


def _triangles(polydata: vtkPolyData) -> vtkPolyData:
    if polydata.GetPolys().IsHomogeneous() == 3 and not polydata.GetNumberOfStrips():
        return polydata
    from vtkmodules.vtkFiltersCore import vtkTriangleFilter

    cutter = vtkTriangleFilter()
    cutter.SetInputData(polydata)
    cutter.Update()
    triangles: vtkPolyData = cutter.GetOutput()
    return triangles


def _is_ras(polydata: vtkPolyData, path: Path) -> bool:
    space = polydata.GetFieldData().GetAbstractArray("SPACE")
    if space is not None:
        return bool(space.GetValue(0) == "RAS")
    with path.open("rb") as file:
        return b"SPACE=RAS" in file.read(HEADER_BYTES)
