"""Signs at each vertex that a subject's mesh has gone wrong. None needs the truth."""

import numpy as np

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.crossings import crossing_vertices
from ssmkit.geometry.mesh import Mesh, Neighbours

SIGNS = np.dtype(
    [
        ("mismatch", "f2"),  # one less the local correlation of scan and mean image
        ("edge", "f2"),  # how unlike the mean image's the profile across the surface is
        ("blur", "f2"),  # 0 if intensities inside and outside are distinct, 1 if they are alike
        ("strain", "f2"),  # how unevenly registration stretched the edges, as a log ratio
        ("travel", "f2"),  # how far refinement moved the vertex, in voxels
        ("tangled", "?"),  # the surface folds over or cuts itself here
        ("outside", "?"),  # beyond the scan
    ]
)


def shape_signs(template: Mesh, warped: Mesh, mesh: Mesh, voxel_mm: float) -> dict[str, Array]:
    """Those of the `SIGNS` that the meshes alone show."""
    tails, heads = template.half_edges()
    before, after = (
        np.linalg.norm(m.vertices[tails] - m.vertices[heads], axis=1) for m in (template, warped)
    )
    stretch = np.log((after + 1e-6) / (before + 1e-6))
    strain = np.bincount(tails, (stretch - stretch.mean()) ** 2) / np.bincount(tails)
    normals = mesh.normals()
    creased = np.einsum("nk,nk->n", normals, normals + Neighbours(mesh).pull(normals)) < 0
    return {
        "strain": np.sqrt(strain),
        "travel": np.linalg.norm(mesh.vertices - warped.vertices, axis=1) / voxel_mm,
        "tangled": creased | crossing_vertices(mesh),
    }
