"""The entropy of the particles on each surface (Hontani 2010, equations 2 to 4)."""

import numpy as np
from scipy.spatial import KDTree

from ssmkit.geometry.arrays import Array, unit
from ssmkit.particles.sliding import Slider, dot

NEIGHBOURS = 12
KERNEL_MASS = 0.6  # each width adapts until the neighbours' kernel values sum to this
ACROSS = 2.0  # squared spacings added between particles that face opposite ways
BLOCK = 30_000  # pairs at a time, which stay in cache


class Repulsion:
    """All shapes share one list of neighbours, as their particles correspond."""

    def __init__(self, particles: int, shapes: int) -> None:
        self._sharpness = np.full((particles, shapes), 2, np.float32)  # 1 / (2 sigma^2)
        self._count = min(NEIGHBOURS, particles - 1)

    def link(self, points: Array, normals: Array) -> None:
        """Find the neighbours anew, from aligned `points` and `normals`."""
        mean, facing = points.mean(axis=2).T, unit(normals.mean(axis=2).T)
        features = np.hstack([mean, 0.5 * facing])
        self._others = KDTree(features).query(features, self._count + 1)[1].T[1:]
        opposed = (-np.einsum("knd,nd->kn", facing[self._others], facing)).clip(0)
        self._across = (ACROSS * opposed**2).astype(np.float32)[..., None]

    def forces(self, slider: Slider) -> Array:
        """The gradient of the entropy (equation 4), in both particles of each pair."""
        points, sharpness = slider.points, self._sharpness
        forces = np.empty_like(points)
        mass, spread = np.empty((2, *sharpness.shape), np.float32)
        rows = max(BLOCK // (self._count * points.shape[2]), 1)
        for start in range(0, points.shape[1], rows):
            block = slice(start, start + rows)
            others = self._others[:, block]
            offsets = points[:, None, block] - points.take(others, axis=1)
            squares = dot(offsets, offsets) + self._across[:, block]
            theirs = sharpness.take(others, axis=0)
            own_kernel = _kernel(squares, sharpness[block])
            mass[block], spread[block] = own_kernel.sum(axis=0), dot(own_kernel, squares)
            weights = own_kernel * sharpness[block] + _kernel(squares, theirs) * theirs
            weights *= _soft(squares)
            forces[:, block] = np.einsum("dknm,knm->dnm", offsets, weights)
        if slider.is_open:
            # Each particle's mirror image in the rim stands for the neighbours beyond it.
            gap = 2 * slider.to_rim().clip(0.05)
            image = IMAGES * _kernel(gap**2, sharpness)
            forces -= slider.outward * (2 * sharpness * image * gap * _soft(gap**2))
            mass += image
            spread += image * gap**2
        # One Newton step on log(mass); the widths keep up, as the particles move little.
        change = np.log(mass / KERNEL_MASS) * mass / (spread + 1e-12)
        self._sharpness = (sharpness + change.clip(-sharpness / 2, sharpness / 2)).clip(
            0.2, SHARPEST
        )
        return forces / KERNEL_MASS


IMAGES = 1.5
SHARPEST = 6.0
SOFT = 0.1


def _soft(squares: Array) -> Array:
    return (1 + SOFT) / (squares + SOFT)


def _kernel(squares: Array, sharpness: Array) -> Array:
    # The cut keeps slow denormal numbers out.
    return np.asarray(np.exp(-np.minimum(squares * sharpness, 30)))
