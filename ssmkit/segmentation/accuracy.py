"""A mesh's distance from a true label (Heitz 2005, section 4.1)."""

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkDoubleArray
from vtkmodules.vtkFiltersCore import vtkImplicitPolyDataDistance

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.mesh import Mesh
from ssmkit.geometry.polydata import to_polydata

SAMPLES = 3000  # on each surface


def distances_mm(points: Array, mesh: Mesh) -> Array:
    field, result = vtkImplicitPolyDataDistance(), vtkDoubleArray()
    field.SetInput(to_polydata(mesh))
    field.FunctionValue(numpy_to_vtk(np.ascontiguousarray(points, float), deep=True), result)
    return np.asarray(np.abs(vtk_to_numpy(result)))


def surface_error_mm(mesh: Mesh, truth: Mesh, scanned: Grid) -> tuple[float, float]:
    """The mean and 90th percentile, both ways and by area, of what lies within the scan."""
    errors = []
    for source, target in ((mesh, truth), (truth, mesh)):
        points = _spread_over(source)
        within = scanned.contains(points)
        errors.append(distances_mm(points[within] if within.any() else points, target))
    both = np.concatenate(errors)
    return float(both.mean()), float(np.percentile(both, 90))


def _spread_over(mesh: Mesh) -> Array:
    areas = np.cumsum(np.linalg.norm(mesh.area_vectors(), axis=1))
    faces = mesh.faces[np.searchsorted(areas, (np.arange(SAMPLES) + 0.5) / SAMPLES * areas[-1])]
    shares = np.random.default_rng(0).dirichlet(np.ones(3), SAMPLES)
    return np.asarray((shares[..., None] * mesh.vertices[faces]).sum(axis=1))
