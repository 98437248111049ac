"""How far a true surface lies from points, along their normals."""

import numpy as np
from scipy.spatial import KDTree

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import Mesh

NEAREST_FACES = 4  # their mean evens out a label's voxel steps


def heights_mm(mesh: Mesh, points: Array, normals: Array, turn_mm: float) -> Array:
    """How far along each normal the like-facing part of `mesh` lies.

    A difference of 1 between two normals counts as a distance of `turn_mm`, so that the far side of
    a thin wall is not taken for the near side.
    """
    centres = mesh.vertices[mesh.faces].mean(axis=1)
    tree = KDTree(np.hstack([centres, turn_mm * mesh.normals()[mesh.faces].mean(axis=1)]))
    heights = np.zeros(len(points))
    for _ in range(2):
        sought = np.hstack([points + heights[:, None] * normals, turn_mm * normals])
        found = centres[tree.query(sought, NEAREST_FACES, eps=0.5)[1]].mean(axis=1)
        heights = np.einsum("nk,nk->n", found - points, normals)
    return heights
