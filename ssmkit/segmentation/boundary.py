"""The g of Heitz's equation 4: low where a scan looks like the structure's boundary.

The strongest gradient is often the wrong one, such as a cortex's inner side or the next bone. So
each vertex looks along its normal for what the mean image shows at that same vertex, and for a
change from this subject's own inside intensities to its outside ones.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ssmkit.geometry.arrays import Array, gaussian_rows, unit
from ssmkit.geometry.image import Image
from ssmkit.geometry.mesh import Mesh, Neighbours

STEP_VOXELS = 0.5
SEARCH = 4  # steps each way; registration leaves no larger error that a profile could mend
PROFILE = np.arange(-3, 4)  # steps; a longer one sees the neighbours, which vary
NOISE_VARIANCE = 0.02  # of intensities in [0, 1]: a flatter profile says little
PROFILE_WEIGHT = 0.15
LEAST_MISMATCH = 0.01  # the logarithm lets a near-perfect match pull hard, down to this
REGION_WEIGHT = 0.4
REGION_BINS = 32
TRAVEL_COST = 0.045  # a squared step: with no evidence, registration's answer stands
LEAST_G = 0.1  # what is left of the curvature force at a perfect boundary


@dataclass(frozen=True, eq=False)
class Boundary:
    """The mean image's standardised intensities (n, steps) across each vertex of the template."""

    profiles: Array
    step_mm: float

    @classmethod
    def seen_in(cls, mean: Image, template: Mesh) -> Self:
        step_mm = STEP_VOXELS * float(mean.grid.spacing_mm.min())
        normals = steady_normals(template, Neighbours(template))
        return cls(_standardised(mean.at(_along(template, normals, PROFILE * step_mm))), step_mm)

    def stopping(self, scan: Image, mesh: Mesh, normals: Array) -> Array:
        """g (n, 2 SEARCH + 1) at whole steps along `normals`, with `mesh` in the middle."""
        reach, travel = SEARCH + PROFILE[-1], np.arange(-SEARCH, SEARCH + 1)
        index = scan.index_of(_along(mesh, normals, np.arange(-reach, reach + 1) * self.step_mm))
        profiles = scan.sampler.values(index)[:, reach + travel[:, None] + PROFILE]
        scanned = scan.sampler.covers(index[:, :, reach + travel[[0, -1]]]).min(axis=1)[:, None]
        mismatch = self._mismatch(profiles)
        cost = TRAVEL_COST * travel**2 + PROFILE_WEIGHT * scanned * np.log(
            mismatch + LEAST_MISMATCH
        )
        cost -= REGION_WEIGHT * scanned * _transition(profiles, cost.argmin(axis=1))
        return np.asarray(cost - cost.min(axis=1, keepdims=True) + LEAST_G)

    def signs(self, scan: Image, mesh: Mesh) -> dict[str, Array]:
        """What the scan says of each vertex of a final mesh, as `signs.SIGNS` has it."""
        normals = steady_normals(mesh, Neighbours(mesh))
        profiles = scan.at(_along(mesh, normals, PROFILE * self.step_mm))[:, None]
        return {
            "edge": self._mismatch(profiles)[:, 0],
            "blur": 1 - _transition(profiles, np.zeros(len(normals), int))[:, 0] / 2,
            "outside": ~scan.grid.contains(mesh.vertices),
        }

    def _mismatch(self, profiles: Array) -> Array:
        return _mean((_standardised(profiles) - self.profiles[:, None]) ** 2) / 2


def steady_normals(mesh: Mesh, neighbours: Neighbours) -> Array:
    """Normals that do not cross one another at every wrinkle."""
    return unit(neighbours.blurred(mesh.normals(), 2))


def _along(mesh: Mesh, normals: Array, offsets_mm: Array) -> Array:
    """(3, n, offsets) points."""
    vertices, normals = mesh.vertices.T.astype(np.float32), normals.T.astype(np.float32)
    return np.asarray(vertices[:, :, None] + normals[:, :, None] * offsets_mm.astype(np.float32))


def _mean(profiles: Array) -> Array:
    """Over the short last axis, where a product is many times faster than NumPy's mean."""
    count = profiles.shape[-1]
    return np.asarray(profiles @ np.full(count, 1 / count, np.float32))


def _standardised(profiles: Array) -> Array:
    centred = profiles - _mean(profiles)[..., None]
    return np.asarray(centred / np.sqrt(_mean(centred**2) + NOISE_VARIANCE)[..., None])


def _transition(profiles: Array, likeliest: Array) -> Array:
    """From -2 to 2: how much more like the inside each profile's first half is than its second."""
    bins = np.rint(profiles.clip(0, 1) * (REGION_BINS - 1)).astype(np.intp)
    blur = gaussian_rows(np.arange(REGION_BINS), REGION_BINS, 1.0)
    across = bins[np.arange(len(bins)), likeliest]
    # The steps next to the likeliest boundary are a mixture, and are not counted.
    inside, outside = (
        blur @ np.bincount(across[:, side].ravel(), minlength=REGION_BINS) + 1
        for side in (PROFILE < -1, PROFILE > 1)
    )
    likeness = ((inside - outside) / (inside + outside)).astype(np.float32)[bins]
    return np.asarray(likeness @ (-np.sign(PROFILE) / PROFILE[-1]).astype(np.float32))
