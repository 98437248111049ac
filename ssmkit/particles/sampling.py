"""The entropy of the particles on each surface (Hontani 2010, equations 2 to 4)."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from ssmkit.geometry.arrays import Array
from ssmkit.particles.sliding import dot

NEIGHBOURS = 9  # the first ring, and those that may enter it before the next `link`
KERNEL_MASS = 0.6  # each width adapts until the kernels sum to this: the first ring, little more
SHARPNESSES = (0.2, 6.0)  # limits of 1 / (2 sigma^2); an even spread has about 2
CORE = 0.1  # squared spacings, within which the push grows no further
ACROSS = 2.0  # squared spacings added between particles that face opposite ways
BLOCK = 30_000  # pairs at a time, which stay in cache


class Repulsion:
    """Spreads the particles of each shape, by kernels that adapt to their neighbours."""

    def __init__(self, particles: int, shapes: int) -> None:
        self.sharpness = np.full((particles, shapes), 2, np.float32)
        self._others = np.zeros((min(NEIGHBOURS, particles - 1), particles, shapes), np.intp)
        self._across = np.zeros(self._others.shape, np.float32)

    def link(self, trees: Sequence[KDTree], normals: Array) -> None:
        """Find each particle's neighbours anew, from a tree of each shape's particles."""
        for shape, tree in enumerate(trees):
            found = tree.query(tree.data, len(self._others) + 1)[1]
            self._others[..., shape] = found.T[1:] * len(trees) + shape
        theirs = normals.reshape(3, -1).take(self._others, axis=1)
        self._across = ACROSS * dot(theirs, normals[:, None]).clip(max=0) ** 2

    def forces(self, points: Array) -> Array:
        """Equation 4, with the pair's own distance for the sigma that it divides by.

        The widths also take one Newton step, which keeps up, as the particles move little.
        """
        sharpness, forces = self.sharpness, np.empty_like(points)
        mass, spread = np.empty((2, *sharpness.shape), np.float32)
        rows = max(BLOCK // self._others[:, 0].size, 1)
        for start in range(0, points.shape[1], rows):
            block = slice(start, start + rows)
            others = np.ascontiguousarray(self._others[:, block])
            offsets = points.reshape(3, -1).take(others, axis=1)
            offsets -= points[:, None, block]
            squares = dot(offsets, offsets) + self._across[:, block]
            # A pair shares one width, so that its two pushes cancel. The cut avoids denormals.
            kernels = np.exp(
                np.maximum(squares * (sharpness[block] + sharpness.take(others)) / -2, -30)
            )
            mass[block], spread[block] = kernels.sum(axis=0), dot(kernels, squares)
            forces[:, block] = np.einsum("dknm,knm->dnm", offsets, kernels / (squares + CORE))
        change = np.log(mass / KERNEL_MASS) * mass / (spread + 1e-12)
        self.sharpness = (sharpness + change.clip(-sharpness / 2, sharpness / 2)).clip(*SHARPNESSES)
        # In an even spread, 1 / sigma^2 is 4.
        return forces * (-4 * (1 + CORE) / KERNEL_MASS)
