"""Draws a lit surface with a depth buffer in NumPy, so that it needs no OpenGL."""

import numpy as np

from ssmkit.geometry.arrays import Array, unit
from ssmkit.geometry.mesh import Mesh

TO_LIGHT = unit(np.array([-0.35, -0.45, -1.0]))  # over the viewer's left shoulder
AMBIENT = 0.3


def shaded(mesh: Mesh, colours: Array, width: int, height: int) -> Array:
    """(height, width, 3) bytes on white. `colours` (n, 3) run from 0 to 1.

    The vertices are in pixels: x to the right, y down and z away from the eye.
    """
    light = AMBIENT + (1 - AMBIENT) * (mesh.normals() @ TO_LIGHT).clip(0, 1)
    lit = (255 * colours * light[:, None]).astype(np.float32)
    faces = mesh.faces[mesh.area_vectors()[:, 2] < -1e-6]
    x, y, z = mesh.vertices.astype(np.float32)[faces.T].transpose(2, 0, 1)
    face, column, row = _candidates(x, y, width, height)
    dx, dy = x.take(face, 1) - column.astype(np.float32), y.take(face, 1) - row.astype(np.float32)
    # Each corner's weight is the area that the pixel spans with the other two corners.
    weights = np.array([dx[b] * dy[a] - dx[a] * dy[b] for a, b in ((1, 2), (2, 0), (0, 1))])
    inside = np.flatnonzero((weights.min(axis=0) >= 0) & (weights.max(axis=0) > 0))
    face, weights, pixel = face[inside], weights.take(inside, 1), (row * width + column)[inside]
    weights /= weights.sum(axis=0)
    depth, nearest = (weights * z.take(face, 1)).sum(axis=0), np.full(width * height, np.inf, "f4")
    np.minimum.at(nearest, pixel, depth)
    seen = np.flatnonzero(depth == nearest[pixel])
    picture = np.full((height * width, 3), 255, np.uint8)
    corners = lit.take(faces.T.take(face[seen], 1), 0)
    picture[pixel[seen]] = (weights.take(seen, 1)[..., None] * corners).sum(axis=0).round()
    return picture.reshape(height, width, 3)


def _candidates(x: Array, y: Array, width: int, height: int) -> tuple[Array, Array, Array]:
    """The face, column and row of every pixel in the box of each face's corners (3, m)."""
    left, top = (np.ceil(v.min(axis=0)).clip(0).astype(int) for v in (x, y))
    across = (np.floor(x.max(axis=0)).clip(max=width - 1).astype(int) - left + 1).clip(0)
    down = (np.floor(y.max(axis=0)).clip(max=height - 1).astype(int) - top + 1).clip(0)
    sizes = across * down
    face = np.arange(len(sizes)).repeat(sizes)
    row, column = np.divmod(np.arange(len(face)) - (np.cumsum(sizes) - sizes)[face], across[face])
    return face, left[face] + column, top[face] + row
