"""A mesh's distance from a true label (Heitz 2005, section 4.1)."""

import numpy as np

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.mesh import Mesh
from ssmkit.geometry.solids import signed_distances_mm

SAMPLES = 3000  # on each surface


def distances_mm(points: Array, mesh: Mesh) -> Array:
    return np.asarray(np.abs(signed_distances_mm(points, mesh)))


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
