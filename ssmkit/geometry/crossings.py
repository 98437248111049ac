"""Where a surface passes through itself."""

import numpy as np

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import Mesh


def crossing_vertices(mesh: Mesh) -> Array:
    """(n,) whether each vertex belongs to a triangle that cuts one facing the other way.

    That is how a smooth surface meets itself: across a thin part, or across a narrow gap.
    """
    from scipy.spatial import KDTree  # slow to load, and only workers need it

    corners, normals = mesh.vertices[mesh.faces], mesh.area_vectors()
    centres = corners.mean(axis=1)
    reach = 2 * np.median(np.linalg.norm(corners - centres[:, None], axis=2))
    pairs = KDTree(centres, balanced_tree=False).query_pairs(reach, output_type="ndarray")
    pairs = pairs[_dot(*normals.take(pairs.T, axis=0)) < 0]
    first, second = mesh.faces[pairs.T]
    pairs = pairs[~(first[:, :, None] == second[:, None]).any(axis=(1, 2))]
    one, other = np.vstack([pairs, pairs[:, ::-1]]).T
    cutting = _pierces(corners[one], corners[other], normals[other])
    crossing = np.zeros(len(mesh.vertices), bool)
    crossing[mesh.faces[np.concatenate([one[cutting], other[cutting]])]] = True
    return crossing


def _pierces(triangles: Array, targets: Array, normals: Array) -> Array:
    """Whether an edge of each of `triangles` (m, 3, 3) passes through its target."""
    heights = _dot(triangles - targets[:, :1], normals[:, None])
    next_heights = np.roll(heights, 1, axis=1)
    spans = heights * next_heights < 0
    share = heights / np.where(spans, heights - next_heights, 1)
    hits = triangles + share[..., None] * (np.roll(triangles, 1, axis=1) - triangles)
    inward = np.cross(normals[:, None], np.roll(targets, -1, axis=1) - targets)
    inside = (_dot(hits[:, :, None] - targets[:, None], inward[:, None]) >= 0).all(axis=2)
    return np.asarray((spans & inside).any(axis=1))


def _dot(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("...k,...k->...", a, b))
