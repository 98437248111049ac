"""Where a plane cuts a mesh."""

import numpy as np

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import Mesh


def section(mesh: Mesh, origin: Array, normal: Array) -> Array:
    """(m, 2, 3) the ends of the line segments, one for each triangle that is cut, in no order."""
    heights = (mesh.vertices - origin) @ normal
    above = (heights > 0)[mesh.faces]
    faces, corners = np.nonzero(above != above[:, (1, 2, 0)])
    tails, heads = mesh.faces[faces, corners], mesh.faces[faces, (corners + 1) % 3]
    along = (heights[tails] / (heights[tails] - heights[heads]))[:, None]
    points = (1 - along) * mesh.vertices[tails] + along * mesh.vertices[heads]
    return np.asarray(points.reshape(-1, 2, 3))
