"""The template surface (Heitz 2005, section 3.2)."""

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkFiltersCore import vtkFlyingEdges3D

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array, apply_affine
from ssmkit.geometry.image import Image
from ssmkit.geometry.mesh import Mesh, Neighbours
from ssmkit.geometry.polydata import from_polydata
from ssmkit.geometry.remesh import remeshed

BLUR_VOXELS = 0.3  # more would thin the processes of a bone
EDGE_VOXELS = 1.3  # of the default mesh: as fine as the image can tell
DEFAULT_VERTICES = (1000, 20_000)
SMALLEST_PIECE = 0.1  # of the largest piece's volume; smaller ones are slips of the hand
TAUBIN_PASSES = 2


def template_surface(outline: Image, vertices: int | None = None) -> Mesh:
    """A closed, even, smooth mesh of where `outline` (0 outside, 1 inside) exceeds one half."""
    voxel_mm = float(outline.grid.spacing_mm.min())
    field = _field(outline)
    # The voxels' own volume: a majority vote and marching cubes both shave convex shapes.
    volume = float(field.voxels.sum() * abs(np.linalg.det(field.to_world)))
    field = field.smoothed(BLUR_VOXELS * voxel_mm)
    whole = isosurface(field)
    mesh = _main_pieces(whole)
    volume -= whole.volume_mm3 - mesh.volume_mm3
    if vertices is None:
        even = mesh.area_mm2 / (np.sqrt(3) / 2 * (EDGE_VOXELS * voxel_mm) ** 2)
        vertices = int(np.clip(even, *DEFAULT_VERTICES))
    mesh = remeshed(mesh, vertices, lambda moved: _onto(field, moved, voxel_mm))
    return _with_volume(_taubin(mesh), volume)


def isosurface(field: Image) -> Mesh:
    """Marching cubes at one half, wound outward. It is closed if `field` is 0 along its border."""
    volume = vtkImageData()
    volume.SetDimensions(field.voxels.shape)
    volume.GetPointData().SetScalars(numpy_to_vtk(field.voxels.ravel("F"), deep=True))
    contour = vtkFlyingEdges3D()
    contour.SetInputData(volume)
    contour.SetValue(0, 0.4999)  # just off one half, which tied votes hit exactly
    contour.ComputeNormalsOff()
    contour.Update()
    surface = contour.GetOutput()
    if not surface.GetNumberOfPolys():
        raise InputError("The outline encloses nothing thicker than a voxel.")
    mesh = from_polydata(surface)
    mesh = mesh.with_vertices(apply_affine(field.to_world, mesh.vertices))
    return mesh if mesh.volume_mm3 > 0 else Mesh(mesh.vertices, mesh.faces[:, ::-1].copy())


def piece_volumes(outline: Image) -> Array:
    """In mm³, of each closed piece of an outline. An enclosed cavity's is negative."""
    return _pieces(isosurface(_field(outline)))[1]


def _field(outline: Image) -> Image:
    if not (outline.voxels > 0.5).any():
        raise InputError("The outline is empty.")
    outline = outline.cropped(outline.bounds(0.5), 3 * outline.grid.spacing_mm.min())
    return outline.with_voxels(outline.voxels.astype(np.float32)).padded(2)


def _pieces(mesh: Mesh) -> tuple[Array, Array]:
    """The piece that each face belongs to, and each piece's volume."""
    rings, piece = Neighbours(mesh).rings, np.arange(len(mesh.vertices))
    while ((lowest := np.minimum(piece, piece[rings].min(axis=0))) != piece).any():
        piece = lowest[lowest[lowest]]
    of_face = np.unique(piece[mesh.faces[:, 0]], return_inverse=True)[1]
    return of_face, np.bincount(of_face, mesh.cone_volumes())


def _main_pieces(mesh: Mesh) -> Mesh:
    """Without stray islands and enclosed cavities."""
    of_face, volumes = _pieces(mesh)
    kept = volumes[of_face] >= SMALLEST_PIECE * volumes.max()
    return Mesh(mesh.vertices, mesh.faces[kept]).compacted()


def _onto(field: Image, mesh: Mesh, voxel_mm: float) -> Mesh:
    """Slide the vertices along their normals to the field's half level."""
    vertices, normals = mesh.vertices, mesh.normals()
    for _ in range(3):
        vertices = vertices + normals * ((field.at(vertices.T) - 0.5) * voxel_mm)[:, None]
    return mesh.with_vertices(vertices)


def _taubin(mesh: Mesh) -> Mesh:
    """Taubin's shrink-and-swell smoothing, which takes the voxel steps and leaves the shape."""
    neighbours, vertices = Neighbours(mesh), mesh.vertices
    for rate in (0.6, -0.62) * TAUBIN_PASSES:
        vertices = vertices + rate * neighbours.pull(vertices)
    return mesh.with_vertices(vertices)


def _with_volume(mesh: Mesh, volume_mm3: float) -> Mesh:
    for _ in range(2):
        offset = (volume_mm3 - mesh.volume_mm3) / mesh.area_mm2
        mesh = mesh.with_vertices(mesh.vertices + offset * mesh.normals())
    return mesh
