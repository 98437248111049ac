"""The template surface of the normalised space, and how it follows the model's points."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import Mesh, Neighbours
from ssmkit.segmentation.boundary import steady_normals

TENSION = 0.05  # keeps the surface from overshooting between the points
PASS_VARIANCE = 0.4  # squared edges, along each axis, that one pass of blurring adds


@dataclass(frozen=True, eq=False)
class Frame:
    """`anchors` (n,) are the vertices of `template` that are the points of the model."""

    template: Mesh
    anchors: Array

    def __getstate__(self) -> dict[str, Any]:
        """A factorised matrix cannot be sent to a worker."""
        return {"template": self.template, "anchors": self.anchors}

    @cached_property
    def neighbours(self) -> Neighbours:
        return Neighbours(self.template)

    @cached_property
    def vertex_normals(self) -> Array:
        return steady_normals(self.template, self.neighbours)

    @property
    def normals(self) -> Array:
        return np.asarray(self.vertex_normals[self.anchors])

    @property
    def bases(self) -> Array:
        return np.asarray(self.template.vertices[self.anchors])

    def surface(self, points: Array) -> Mesh:
        """The template, bent as little as possible to pass through `points` (n, 3)."""
        return self.template.with_vertices(
            self.template.vertices + self.spread(points - self.bases)
        )

    def spread(self, values: Array) -> Array:
        """`values` (n, ...) at the points, continued smoothly along the surface to each vertex."""
        free, solver, coupling = self._bending
        result = np.empty((len(self.template.vertices), *values.shape[1:]))
        result[self.anchors], result[free] = values, solver.solve(-(coupling @ values))
        return result

    def pooled(self, values: Array, reach: float) -> Array:
        """`values` (vertices, ...) averaged about each point, over `reach` point spacings."""
        passes = round(reach**2 * len(values) / len(self.anchors) / PASS_VARIANCE)
        return np.asarray(self.neighbours.blurred(values, passes)[self.anchors])

    @cached_property
    def _bending(self) -> tuple[Array, Any, Any]:
        (tails, heads), count = self.template.half_edges(), len(self.template.vertices)
        links = sparse.csr_array((np.ones(len(tails)), (tails, heads)), shape=(count, count))
        laplacian = sparse.diags_array(links.sum(axis=1)) - links
        # The last term holds still any piece of the template that has no point on it.
        energy = laplacian @ laplacian / 6 + TENSION * laplacian + 1e-9 * sparse.eye_array(count)
        free = np.setdiff1d(np.arange(count), self.anchors)
        rows = energy.tocsr()[free]
        return free, splu(rows[:, free].tocsc()), rows[:, self.anchors]
