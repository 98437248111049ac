"""Surfaces as .vtp files, tagged as LPS for Slicer."""

from pathlib import Path

from vtkmodules.vtkIOXML import vtkXMLPolyDataReader

from ssmkit.errors import InputError
from ssmkit.geometry.mesh import Mesh
from ssmkit.geometry.polydata import from_polydata
from ssmkit.io.files import existing


def read_mesh(path: Path | str) -> Mesh:
    reader = vtkXMLPolyDataReader()
    reader.SetFileName(str(existing(path)))
    if reader.CanReadFile(str(path)):
        reader.Update()
    polydata = reader.GetOutput()
    if polydata.GetPolys().IsHomogeneous() != 3:
        raise InputError(f"{Path(path).name} is damaged, or not a .vtp surface of triangles.")
    mesh, space = from_polydata(polydata), polydata.GetFieldData().GetAbstractArray("SPACE")
    is_ras = space is not None and space.GetValue(0) == "RAS"
    return mesh.with_vertices(mesh.vertices * (-1, -1, 1)) if is_ras else mesh
