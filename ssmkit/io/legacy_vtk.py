"""Surfaces saved as legacy .vtk files, for the tools that read no other kind."""

from pathlib import Path

from vtkmodules.vtkIOLegacy import vtkPolyDataWriter

from ssmkit.geometry.mesh import Mesh
from ssmkit.geometry.polydata import to_polydata
from ssmkit.io.files import write_bytes

FILE_VERSION = 42  # 4.2; programs built on VTK 8 cannot read the triangles of 5.1


def write_legacy_mesh(mesh: Mesh, path: Path | str) -> None:
    writer = vtkPolyDataWriter()
    writer.SetInputData(to_polydata(mesh))
    writer.SetHeader("ssmkit output. SPACE=LPS")
    writer.SetFileVersion(FILE_VERSION)
    writer.WriteToOutputStringOn()
    writer.Write()
    write_bytes(writer.GetOutputStdString().encode(), path)
