"""Which points are neighbours, and how they lie to one another (section 2.3)."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from ssmkit.geometry.arrays import Array

MEAN_DEGREE = 6  # the ring around a point of an even spread; it sets the paper's threshold d0
OPPOSED_COSINE = -0.3  # points whose normals differ more face each other across a gap or a wall


@dataclass(frozen=True, eq=False)
class Graph:
    """Equation 11: for each of `edges` (e, 2) from j to k, x_k - x_j is Gaussian.

    Its mean is in `offsets` (e, 3) and its covariance in `covariances` (e, 3, 3).
    """

    edges: Array
    offsets: Array
    covariances: Array

    @property
    def senders(self) -> Array:
        """(2e,) Message m runs along edge m, and message e + m runs back."""
        return self.edges.T.ravel()

    @property
    def receivers(self) -> Array:
        return self.edges.T[::-1].ravel()


def neighbour_edges(particles: Array, normals: Array) -> Array:
    """(e, 2) pairs whose mean distance over `particles` (shapes, n, 3) is under a threshold.

    The shortest spanning tree is added, so that the graph is always connected.
    """
    distances = np.asarray(sum(cdist(shape, shape) for shape in particles)) / len(particles) + 1e-9
    distances = np.triu(distances + distances.max() * (normals @ normals.T < OPPOSED_COSINE), 1)
    pairs = np.sort(distances[distances > 0])
    threshold = pairs[min(MEAN_DEGREE * len(normals) // 2, len(pairs)) - 1]
    tree = minimum_spanning_tree(distances).toarray() > 0
    return np.argwhere(((distances > 0) & (distances <= threshold)) | np.triu(tree | tree.T))
