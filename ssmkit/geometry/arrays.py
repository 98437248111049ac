"""Array types, and the per-axis matrix product that most of the engine is made of."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def along_axes(matrices: Sequence[Array], volumes: Array) -> Array:
    """Multiply each of the last three axes of `volumes` by its own (new, old) matrix.

    Smoothing, window sums and B-splines are all separable, and BLAS does this several times faster
    than any filter loop.
    """
    mx, my, mz = matrices
    *lead, nx, ny, nz = volumes.shape
    # The last axis is the slowest to multiply, so it is done while the volume is smallest.
    if len(mx) * len(my) * len(mz) < nx * ny * nz:
        volumes = my @ (mx @ volumes.reshape(-1, nx, ny * nz)).reshape(-1, ny, nz)
        volumes = volumes.reshape(-1, nz) @ mz.T
    else:
        volumes = my @ (volumes.reshape(-1, nz) @ mz.T).reshape(-1, ny, len(mz))
        volumes = mx @ volumes.reshape(-1, nx, len(my) * len(mz))
    return np.asarray(volumes.reshape(*lead, len(mx), len(my), len(mz)))


def gaussian_rows(centres: Array, count: int, sigma: float) -> Array:
    """(centres, count) weights of a Gaussian average about each centre, in samples."""
    distance = ((np.arange(count) - centres[:, None]) / sigma) ** 2
    distance -= distance.min(axis=1, keepdims=True)
    # The cut keeps denormal numbers, which slow BLAS a hundredfold, out of the products.
    weights = np.where(distance < 16, np.exp(-0.5 * distance), 0)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


def apply_affine(matrix: Array, points: Array) -> Array:
    """`points` (..., 3) through a 4 x 4 matrix."""
    return np.asarray(points @ matrix[:3, :3].T + matrix[:3, 3])


def affine_matrix(linear: Array, offset: Array) -> Array:
    """The 4 x 4 matrix of x -> linear x + offset."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = linear, offset
    return matrix


def nearest_rotation(matrices: Array) -> Array:
    """The proper rotation closest to each of `matrices` (..., 3, 3)."""
    u, _, vt = np.linalg.svd(matrices)
    u[..., 2] *= np.sign(np.linalg.det(u @ vt))[..., None]
    return np.asarray(u @ vt)


def unit(vectors: Array) -> Array:
    """`vectors` scaled to length 1 along the last axis; zero stays zero."""
    length = np.sqrt(np.einsum("...k,...k->...", vectors, vectors))[..., None]
    return np.asarray(vectors / np.maximum(length, 1e-20))
