"""A surface as many small oriented discs, which need no sound triangles to slide over."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from ssmkit.geometry.arrays import Array, affine_matrix, apply_affine, unit
from ssmkit.geometry.mesh import Mesh
from ssmkit.geometry.repair import components, edge_groups

DISCS_A_PARTICLE, FEWEST_DISCS = 8, 8000  # with fewer, the discs' edges show as noise in a model
PLASTIC = 1.324717957244746  # the R2 sequence, of this number's powers, fills a square evenly
MOST_BLURS = 8  # of the normals; finer noise than this has averaged out already
SHORTEST_RIM = 4.0  # particle spacings around; particles step over smaller holes


@dataclass(frozen=True, eq=False)
class Cloud:
    """`points` and unit `normals`, each (n, 3), spread evenly by area."""

    points: Array
    normals: Array

    def moved(self, similarity: Array) -> "Cloud":
        turned = unit(self.normals @ similarity[:3, :3].T)
        return Cloud(apply_affine(similarity, self.points), turned)

    def thinned(self, count: int) -> "Cloud":
        """`count` of the points, still even: a k-d tree keeps near points near in its order."""
        order = KDTree(self.points, leafsize=2).indices
        chosen = order[((np.arange(count) + 0.5) * len(order) / count).astype(int)]
        return Cloud(self.points[chosen], self.normals[chosen])

    def features(self, normal_length: float) -> Array:
        """(n, 6), in which the two sides of a thin plate are far apart."""
        return np.hstack([self.points, normal_length * self.normals])


@dataclass(frozen=True, eq=False)
class Sheet:
    """A `cloud` of discs, its `rim`, whose normals point off it, and the root of its area."""

    cloud: Cloud
    rim: Cloud
    size: float

    @classmethod
    def of(cls, mesh: Mesh, particles: int) -> "Sheet":
        size = mesh.area_mm2**0.5
        cloud = _sampled(mesh, max(DISCS_A_PARTICLE * particles, FEWEST_DISCS))
        return cls(cloud, _rim(mesh, size / particles**0.5), size)

    def moved(self, similarity: Array) -> "Sheet":
        scale = float(np.linalg.norm(similarity[:3, 0]))
        return Sheet(self.cloud.moved(similarity), self.rim.moved(similarity), scale * self.size)

    def to_unit(self) -> Array:
        """The 4 x 4 matrix that centres it, and makes its area 1."""
        return affine_matrix(np.eye(3) / self.size, -self.cloud.points.mean(axis=0) / self.size)


def _sampled(mesh: Mesh, count: int) -> Cloud:
    totals = np.cumsum(np.linalg.norm(mesh.area_vectors(), axis=1))
    steps = np.arange(count) + 0.5
    faces = mesh.faces[np.searchsorted(totals, steps * totals[-1] / count)]
    cuts = np.sort(steps[:, None] / (PLASTIC, PLASTIC**2) % 1, axis=1)
    weights = np.diff(cuts, prepend=0, append=1)
    normals = _blurred_normals(mesh, min(round(2 * len(mesh.vertices) / count), MOST_BLURS))
    points, normals = (np.einsum("nk,nkd->nd", weights, v[faces]) for v in (mesh.vertices, normals))
    return Cloud(points, unit(normals))


def _blurred_normals(mesh: Mesh, passes: int) -> Array:
    normals, (tails, heads) = mesh.normals(), mesh.half_edges()
    rings = csr_array((np.ones(len(tails)), (tails, heads)), (len(normals),) * 2)
    for _ in range(passes):
        normals = unit(normals + rings @ normals)
    return normals


def _rim(mesh: Mesh, spacing: float) -> Cloud:
    """Points, at most a tenth of `spacing` apart, along where an open mesh ends."""
    alone = edge_groups(mesh)[0]
    tails, heads = (ends[alone] for ends in mesh.half_edges())
    starts, edges = mesh.vertices[tails], mesh.vertices[heads] - mesh.vertices[tails]
    lengths = np.linalg.norm(edges, axis=1) / spacing
    loop = components(tails, heads, len(mesh.vertices))[tails]
    counts = np.ceil(10 * lengths).astype(int) * (np.bincount(loop, lengths)[loop] > SHORTEST_RIM)
    edge = np.arange(len(counts)).repeat(counts)
    along = (np.arange(len(edge)) - (np.cumsum(counts) - counts)[edge]) / counts[edge]
    outward = unit(np.cross(edges, Mesh(mesh.vertices, mesh.faces[alone // 3]).area_vectors()))
    return Cloud(starts[edge] + along[:, None] * edges[edge], outward[edge])
