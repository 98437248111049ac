"""Questions about a closed surface: what is inside it, and how far away it is."""

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkDoubleArray
from vtkmodules.vtkFiltersCore import vtkImplicitPolyDataDistance
from vtkmodules.vtkImagingStencil import vtkImageStencilToImage, vtkPolyDataToImageStencil

from ssmkit.geometry.arrays import Array, apply_affine
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image
from ssmkit.geometry.mesh import Mesh
from ssmkit.geometry.polydata import to_polydata


def filled(mesh: Mesh, grid: Grid) -> Image:
    """1 at the voxels whose centres are inside `mesh`."""
    stencil, mask = vtkPolyDataToImageStencil(), vtkImageStencilToImage()
    indices = apply_affine(grid.to_index, mesh.vertices)
    stencil.SetInputData(to_polydata(mesh.with_vertices(indices)))
    stencil.SetOutputWholeExtent([bound for size in grid.shape for bound in (0, size - 1)])
    mask.SetInputConnection(stencil.GetOutputPort())
    mask.Update()
    voxels = vtk_to_numpy(mask.GetOutput().GetPointData().GetScalars())
    return Image(voxels.reshape(grid.shape, order="F").astype(np.uint8), grid.to_world)


def signed_distances_mm(points: Array, mesh: Mesh) -> Array:
    """From `points` (n, 3) to the nearest place on `mesh`; negative inside it."""
    field, distances = vtkImplicitPolyDataDistance(), vtkDoubleArray()
    field.SetInput(to_polydata(mesh))
    field.FunctionValue(numpy_to_vtk(np.ascontiguousarray(points, float), deep=True), distances)
    return np.array(vtk_to_numpy(distances))
