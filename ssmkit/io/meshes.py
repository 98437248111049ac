"""Surfaces as .vtp files, tagged as LPS for Slicer."""

from pathlib import Path

from vtkmodules.vtkCommonCore import vtkStringArray
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader, vtkXMLPolyDataWriter

from ssmkit.errors import InputError
from ssmkit.geometry.mesh import Mesh
from ssmkit.geometry.polydata import from_polydata, to_polydata
from ssmkit.io.files import existing, write_bytes


def write_mesh(mesh: Mesh, path: Path | str) -> None:
    if Path(path).suffix.lower() != ".vtp":
        raise InputError(f"Surfaces are saved as .vtp files; {Path(path).name} is not one.")
    polydata, space = to_polydata(mesh), vtkStringArray()
    space.SetName("SPACE")
    space.InsertNextValue("LPS")
    polydata.GetFieldData().AddArray(space)
    writer = vtkXMLPolyDataWriter()
    writer.SetInputData(polydata)
    writer.SetCompressorTypeToNone()
    writer.WriteToOutputStringOn()
    writer.Write()
    write_bytes(writer.GetOutputString().encode(), path)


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
