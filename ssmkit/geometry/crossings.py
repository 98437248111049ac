"""Where a surface passes through itself."""

import numpy as np

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import Mesh


def crossing_vertices(mesh: Mesh) -> Array:
    """(n,) whether each vertex belongs to a triangle that cuts one facing the other way.

    That is how a smooth surface meets itself: across a thin part, or across a narrow gap.
    """
    corners, normals = mesh.vertices[mesh.faces], mesh.area_vectors()
    centres = corners.mean(axis=1)
    reach = 2 * np.median(np.linalg.norm(corners - centres[:, None], axis=2))
    pairs = _near_pairs(centres, reach)
    pairs = pairs[_dot(*normals.take(pairs.T, axis=0)) < 0]
    first, second = mesh.faces[pairs.T]
    pairs = pairs[~(first[:, :, None] == second[:, None]).any(axis=(1, 2))]
    one, other = np.vstack([pairs, pairs[:, ::-1]]).T
    cutting = _pierces(corners[one], corners[other], normals[other])
    crossing = np.zeros(len(mesh.vertices), bool)
    crossing[mesh.faces[np.concatenate([one[cutting], other[cutting]])]] = True
    return crossing


def _near_pairs(points: Array, reach: float) -> Array:
    """(m, 2) pairs in the same or touching cubes. SciPy's tree takes longer to import than this."""
    cells = ((points - points.min(axis=0)) / reach).astype(np.int64) + 1
    _, ny, nz = cells.max(axis=0) + 2
    keys = cells @ (ny * nz, nz, 1)
    order = np.argsort(keys)
    keys, own = keys[order], np.arange(len(keys))
    # Three cubes in a row along z are one run of the sorted keys, and each pair is met once.
    rows = keys + np.array([0, nz, ny * nz - nz, ny * nz, ny * nz + nz])[:, None]
    starts = np.maximum(np.searchsorted(keys, rows - 1), own + 1).ravel()
    counts = np.searchsorted(keys, rows + 2).ravel() - starts
    others = np.arange(counts.sum()) + (starts + counts - np.cumsum(counts)).repeat(counts)
    return np.asarray(order[np.column_stack([np.tile(own, len(rows)).repeat(counts), others])])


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
