"""What the training particles say of where the points lie (section 2.3)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import Mesh
from ssmkit.inference.densities import along, outer
from ssmkit.inference.frame import Frame
from ssmkit.inference.graph import Graph, neighbour_edges

FLOOR = 0.05  # squared voxels added to each covariance: the training set is not everyone
POOLED_SHAPES = 15  # a point's own covariance outweighs the common one beyond this many shapes
# Loops bring the same evidence back many times, so the potentials are raised to these powers.
PRIOR_POWER = 0.07
EDGE_POWER = 0.07


@dataclass(frozen=True, eq=False)
class PointShape:
    """`particles` (shapes, n, 3) are the points on each training surface, after normalisation.

    `covariances` (n, 3, 3) are of the position priors. They and the graph's are tempered.
    """

    frame: Frame
    particles: Array
    covariances: Array
    graph: Graph

    @classmethod
    def on(cls, template: Mesh, particles: Array, voxel_mm: float) -> Self:
        """Each point's particles are moved together until their mean is a vertex of `template`."""
        means = particles.mean(axis=0)
        anchors = linear_sum_assignment(cdist(means, template.vertices, "sqeuclidean"))[1]
        frame = Frame(template, anchors)
        particles = particles + (frame.bases - means)
        return cls.of(frame, particles, neighbour_edges(particles, frame.normals), voxel_mm)

    @classmethod
    def of(cls, frame: Frame, particles: Array, edges: Array, voxel_mm: float) -> Self:
        (first, second), floor = edges.T, FLOOR * voxel_mm**2 * np.eye(3)
        offsets = particles[:, second] - particles[:, first]
        pairwise = (_covariances(offsets, frame.normals[first]) + floor) / EDGE_POWER
        priors = _covariances(particles, frame.normals) + floor
        # The likelihood has a prior of its own across the surface, and none along it.
        widening = (1 / PRIOR_POWER - 1) * along(priors, frame.normals)
        priors += widening[:, None, None] * outer(frame.normals)
        return cls(frame, particles, priors, Graph(edges, offsets.mean(axis=0), pairwise))

    @property
    def means(self) -> Array:
        return np.asarray(self.particles.mean(axis=0))


def _covariances(samples: Array, normals: Array) -> Array:
    """Drawn toward the variances across and along the surface that all points share."""
    count, across = len(samples), outer(normals)
    own = outer(samples - samples.mean(axis=0)).sum(axis=0) / (count - 1)
    normal = np.mean(np.sum(own * across, axis=(1, 2)))
    tangential = (np.trace(own.mean(axis=0)) - normal) / 2
    common = normal * across + tangential * (np.eye(3) - across)
    return np.asarray((count * own + POOLED_SHAPES * common) / (count + POOLED_SHAPES))
