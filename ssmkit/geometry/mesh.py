"""Triangle meshes."""

from dataclasses import dataclass

import numpy as np

from ssmkit.geometry.arrays import Array, unit


@dataclass(frozen=True, eq=False)
class Mesh:
    """`vertices` (n, 3) in LPS millimetres, and `faces` (m, 3) wound to face outward."""

    vertices: Array
    faces: Array

    def with_vertices(self, vertices: Array) -> "Mesh":
        return Mesh(vertices, self.faces)

    def area_vectors(self) -> Array:
        """(m, 3) face normals, each as long as its face's area."""
        a, b, c = self.vertices.take(self.faces.T, axis=0)
        return np.cross(b - a, c - a) / 2

    def normals(self) -> Array:
        """(n, 3) outward unit normals at the vertices."""
        return unit(
            sum_by(self.faces.ravel(), self.area_vectors().repeat(3, 0), len(self.vertices))
        )

    @property
    def area_mm2(self) -> float:
        return float(np.linalg.norm(self.area_vectors(), axis=1).sum())

    @property
    def volume_mm3(self) -> float:
        return float(self.cone_volumes().sum())

    def cone_volumes(self) -> Array:
        """(m,) signed volumes from the centroid to each face. They sum to a closed piece's."""
        apexes = self.vertices[self.faces[:, 0]] - self.vertices.mean(axis=0)
        return np.asarray(np.einsum("mk,mk->m", apexes, self.area_vectors()) / 3)

    def half_edges(self) -> tuple[Array, Array]:
        """Tails and heads (3m,). Half-edge 3f + k leaves corner k of face f."""
        return self.faces.ravel(), self.faces[:, (1, 2, 0)].ravel()

    def compacted(self) -> "Mesh":
        """Without the vertices that no face uses."""
        used = np.bincount(self.faces.ravel(), minlength=len(self.vertices)) > 0
        return Mesh(self.vertices[used], (np.cumsum(used) - 1)[self.faces])


def sum_by(groups: Array, rows: Array, count: int) -> Array:
    """(count, k) sums of `rows` (n, k) by group."""
    return np.stack([np.bincount(groups, column, count) for column in rows.T], axis=1)


class Neighbours:
    """The ring of vertices around each vertex of a closed mesh."""

    def __init__(self, mesh: Mesh) -> None:
        tails, heads = mesh.half_edges()
        count, order = len(mesh.vertices), np.argsort(tails, kind="stable")
        self.degrees = np.bincount(tails, minlength=count)
        slots = np.arange(len(tails)) - (np.cumsum(self.degrees) - self.degrees).repeat(
            self.degrees
        )
        # (largest degree, n); short rings are filled up with the vertex itself.
        self.rings = np.tile(np.arange(count), (self.degrees.max(), 1))
        self.rings[slots, tails[order]] = heads[order]

    def pull(self, values: Array) -> Array:
        """The umbrella Laplacian: the ring's mean of `values` (n, ...) less the vertex's own."""
        total = values.take(self.rings, axis=0).sum(axis=0) - len(self.rings) * values
        return np.asarray((total.T / self.degrees.astype(values.dtype)).T)

    def blurred(self, values: Array, passes: int) -> Array:
        for _ in range(passes):
            values = values + 0.8 * self.pull(values)
        return values
