"""Even triangles of a chosen number, by edge splits, collapses and flips (Botsch and Kobbelt 2004).

Each operation is made at once on a set of edges too far apart to disturb each other, and only where
it keeps the surface a manifold of the same topology.
"""

from collections.abc import Callable

import numpy as np

from ssmkit.geometry.arrays import Array, unit
from ssmkit.geometry.mesh import Mesh, Neighbours

POLISH_ROUNDS = 4
UNEVEN = 1.4  # an edge this many times the mean is split, and a short one collapsed in its place


class _Edges:
    """Each edge a-b of a closed mesh once, between the faces (a, b, c) and (b, a, d)."""

    def __init__(self, mesh: Mesh) -> None:
        tails, heads = mesh.half_edges()
        self.count = len(mesh.vertices)
        order = np.argsort(self.key(tails, heads))
        left, right = order[0::2], order[1::2]
        apexes = mesh.faces[:, (2, 0, 1)].ravel()
        self.ends = np.stack([tails[left], heads[left], apexes[left], apexes[right]])
        self.faces = np.stack([left // 3, right // 3])
        a, b = mesh.vertices.take(self.ends[:2], axis=0)
        self.middles, self.lengths = (a + b) / 2, np.linalg.norm(a - b, axis=1)

    def key(self, a: Array, b: Array) -> Array:
        return np.asarray(np.minimum(a, b) * self.count + np.maximum(a, b))


def remeshed(mesh: Mesh, count: int, project: Callable[[Mesh], Mesh]) -> Mesh:
    """`mesh` with `count` evenly spread vertices. `project` puts moved ones back on the surface.

    There may be more if so few cannot hold the surface's holes.
    """
    for _ in range(POLISH_ROUNDS):
        edges = _Edges(mesh)
        mesh = _split(mesh, edges, edges.lengths > UNEVEN * _even_length(mesh, count), count)
        mesh = _resized(mesh, count)
        for _ in range(2):
            mesh = _relaxed(_flipped(mesh))
        mesh = project(mesh)
    return mesh


def _even_length(mesh: Mesh, count: int) -> float:
    return float(np.sqrt(mesh.area_mm2 / count * 2 / np.sqrt(3)))


def _resized(mesh: Mesh, count: int) -> Mesh:
    while excess := len(mesh.vertices) - count:
        edges = _Edges(mesh)
        if excess < 0:
            mesh = _split(mesh, edges, edges.lengths >= np.median(edges.lengths), -excess)
            continue
        smaller = _collapsed(mesh, edges, excess)
        if len(smaller.vertices) == len(mesh.vertices):
            break
        mesh = smaller
    return mesh


def _apart(claims: Array, preference: Array, passes: int = 3) -> Array:
    """Columns of `claims` that share no entry, lowest `preference` first."""
    waiting, chosen = np.argsort(preference, kind="stable"), []
    size = claims.max(initial=0) + 1
    for _ in range(passes):
        wanted, rank = claims[:, waiting], np.arange(len(waiting))
        first = np.full(size, len(waiting))
        np.minimum.at(first, wanted.ravel(), np.tile(rank, len(wanted)))
        wins = (first[wanted] == rank).all(axis=0)
        chosen.append(waiting[wins])
        taken = np.zeros(size, bool)
        taken[wanted[:, wins]] = True
        waiting = waiting[~taken[wanted].any(axis=0)]
    winners = np.concatenate(chosen)
    return np.asarray(winners[np.argsort(preference[winners], kind="stable")])


def _split(mesh: Mesh, edges: _Edges, long: Array, most: int) -> Mesh:
    chosen = np.flatnonzero(long)
    chosen = chosen[_apart(edges.faces[:, chosen], -edges.lengths[chosen])][:most]
    a, b, c, d = edges.ends[:, chosen]
    new = len(mesh.vertices) + np.arange(len(chosen))
    added = np.hstack([[a, new, c], [new, b, c], [b, new, d], [new, a, d]]).T
    kept = np.delete(mesh.faces, edges.faces[:, chosen].ravel(), axis=0)
    return Mesh(np.vstack([mesh.vertices, edges.middles[chosen]]), np.vstack([kept, added]))


def _collapsed(mesh: Mesh, edges: _Edges, most: int) -> Mesh:
    neighbours = Neighbours(mesh)
    chosen = np.argsort(edges.lengths, kind="stable")[
        : min(6 * most + 200, len(edges.lengths) // 2)
    ]
    a, b, c, d = edges.ends[:, chosen]
    ring_a, ring_b = neighbours.rings[:, a], neighbours.rings[:, b]
    # The link condition: with a third common neighbour, the collapse would pinch a tube shut.
    others = np.where((ring_a == a) | (ring_a == b), -1, ring_a)
    common = sum((others == row).sum(axis=0) for row in ring_b)
    chosen = chosen[(common == 2) & (np.minimum(*neighbours.degrees[[c, d]]) > 3)]
    chosen = chosen[_apart(edges.ends[:, chosen], edges.lengths[chosen])]
    # Two collapses joined by an edge could pinch together what neither does alone.
    rank = np.full(len(mesh.vertices), len(chosen))
    rank[edges.ends[:2, chosen]] = np.arange(len(chosen))
    nearby = rank[neighbours.rings[:, edges.ends[:2, chosen]]].min(axis=(0, 1))
    chosen = chosen[nearby == np.arange(len(chosen))][:most]
    a, b = edges.ends[:2, chosen]
    vertices, merged = mesh.vertices.copy(), np.arange(len(mesh.vertices))
    vertices[a], merged[b] = edges.middles[chosen], a
    faces = merged[np.delete(mesh.faces, edges.faces[:, chosen].ravel(), axis=0)]
    return Mesh(vertices, faces).compacted()


def _flipped(mesh: Mesh) -> Mesh:
    """Flip the edges whose opposite angles sum to more than a straight one (Delaunay's rule)."""
    edges = _Edges(mesh)
    a, b, c, d = mesh.vertices.take(edges.ends, axis=0)
    cosines = (unit(a - c) * unit(b - c) + unit(a - d) * unit(b - d)).sum(axis=1)
    chosen = np.flatnonzero(cosines < -1e-3)
    new_keys = edges.key(*edges.ends[2:, chosen])
    chosen = chosen[~np.isin(new_keys, edges.key(*edges.ends[:2]))]
    chosen = chosen[_apart(edges.ends[:, chosen], cosines[chosen])]
    a, b, c, d = edges.ends[:, chosen]
    faces = mesh.faces.copy()
    faces[edges.faces[:, chosen]] = np.transpose([[a, d, c], [b, c, d]], (0, 2, 1))
    return Mesh(mesh.vertices, faces)


def _relaxed(mesh: Mesh) -> Mesh:
    """Slide each vertex along the surface toward the middle of its neighbours."""
    neighbours = Neighbours(mesh)
    for _ in range(2):
        pull, normals = neighbours.pull(mesh.vertices), mesh.normals()
        slide = pull - (pull * normals).sum(axis=1, keepdims=True) * normals
        mesh = mesh.with_vertices(mesh.vertices + 0.7 * slide)
    return mesh
