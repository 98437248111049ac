"""Mends the faults that meshes from other programs commonly have."""

import numpy as np

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import Mesh, sum_by

FLAT = 0.002  # volume / area^1.5 (a ball has 0.094) under which a sheet has no inside to go by
SMALLEST_PIECE = 0.1  # of the largest piece's area


def repaired(mesh: Mesh) -> Mesh:
    """With duplicate vertices joined, no repeated or collapsed faces, and all faces outward.

    A mesh with none of these faults keeps its vertices and faces, in their order.
    """
    tails, heads = mesh.half_edges()
    count = len(mesh.vertices)
    forth, back = np.sort(tails * count + heads), np.sort(heads * count + tails)
    is_sound = (forth == back).all() and np.diff(forth).all() and (tails != heads).all()
    if is_sound and mesh.volume_mm3 > 0:
        return mesh
    mesh = _welded(mesh)
    return _outward(mesh) if len(mesh.faces) else mesh


def without_fragments(mesh: Mesh) -> Mesh:
    piece = components(*mesh.half_edges(), len(mesh.vertices))[mesh.faces[:, 0]]
    areas = np.bincount(piece, np.linalg.norm(mesh.area_vectors(), axis=1))
    return Mesh(mesh.vertices, mesh.faces[areas[piece] >= SMALLEST_PIECE * areas.max()]).compacted()


def components(a: Array, b: Array, count: int) -> Array:
    """(count,) the number of each node's connected piece, in the graph of the edges a-b."""
    # SciPy takes longer to import than a sound mesh takes to read.
    from scipy.sparse import coo_array, csgraph

    graph = coo_array((np.ones(len(a), bool), (a, b)), (count, count))
    return np.asarray(csgraph.connected_components(graph, directed=False)[1])


def edge_groups(mesh: Mesh) -> tuple[Array, Array]:
    """Half-edges that are alone on their edge (r,), and the pairs that share one (2, e)."""
    tails, heads = mesh.half_edges()
    keys = np.minimum(tails, heads) * len(mesh.vertices) + np.maximum(tails, heads)
    order = np.argsort(keys)
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    sizes = np.diff(starts, append=len(keys))
    pairs = starts[sizes == 2]
    return order[starts[sizes == 1]], order[np.stack([pairs, pairs + 1])]


def _first_equal(rows: Array) -> Array:
    """(n,) for each of `rows`, the index of the first that equals it."""
    order = np.lexsort(rows.T)
    is_new = np.append(True, np.diff(rows[order], axis=0).any(axis=1))
    first = np.empty_like(order)
    first[order] = order[is_new][np.cumsum(is_new) - 1]
    return first


def _welded(mesh: Mesh) -> Mesh:
    faces = _first_equal(mesh.vertices)[mesh.faces]
    corners = np.sort(faces, axis=1)
    kept = np.diff(corners).all(axis=1) & (_first_equal(corners) == np.arange(len(faces)))
    if kept.all() and (faces == mesh.faces).all():
        return mesh
    return Mesh(mesh.vertices, faces[kept]).compacted()


def _outward(mesh: Mesh) -> Mesh:
    count, tails = len(mesh.faces), mesh.faces.ravel()
    left, right = edge_groups(mesh)[1]
    # Node f is face f as it is, and f + count the same face turned over. Nodes that agree join.
    a, b = left // 3, right // 3 + count * (tails[left] == tails[right])
    sides = components(np.append(a, a + count), np.append(b, (b + count) % (2 * count)), 2 * count)
    piece = np.minimum(sides[:count], sides[count:])
    sign = np.where(sides[:count] == piece, 1, -1)
    vectors, centres = mesh.area_vectors(), mesh.vertices[mesh.faces].mean(axis=1)
    weights = np.linalg.norm(vectors, axis=1)
    areas = np.bincount(piece, weights)
    middles = sum_by(piece, centres * weights[:, None], len(areas)) / areas.clip(1e-30)[:, None]
    volumes = np.bincount(piece, sign * ((centres - middles[piece]) * vectors).sum(axis=1)) / 3
    votes = np.where(np.abs(volumes) > FLAT * areas**1.5, volumes, np.bincount(piece, sign))
    turned = (sign > 0) != (votes[piece] >= 0)
    return Mesh(mesh.vertices, np.where(turned[:, None], mesh.faces[:, ::-1], mesh.faces))
