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
INSIDE, OUTSIDE = 4, 2  # steps of the profile; longer ones see the neighbours, which vary
TAPER = 4.0  # steps
NOISE_VARIANCE = 3e-3  # of intensities in [0, 1]: a flatter profile says little
REGION_STEPS = 4
REGION_WEIGHT = 0.4
REGION_BINS = 32
POOLING = 6  # passes over the mesh; one vertex's profile is too noisy to trust alone
TRAVEL_COST = 0.02  # a squared step: with no evidence, registration's answer stands
LEAST_G = 0.02  # what is left of the curvature force at a perfect boundary


@dataclass(frozen=True, eq=False)
class Boundary:
    """The mean image's intensities (n, steps) across each vertex of the template."""

    profiles: Array
    step_mm: float

    @classmethod
    def seen_in(cls, mean: Image, template: Mesh) -> Self:
        step_mm = STEP_VOXELS * float(mean.grid.spacing_mm.min())
        offsets = np.arange(-INSIDE, OUTSIDE + 1) * step_mm
        normals = steady_normals(template, Neighbours(template))
        return cls(mean.at(_along(template, normals, offsets)), step_mm)

    def stopping(self, scan: Image, mesh: Mesh, normals: Array, neighbours: Neighbours) -> Array:
        """g (n, 2 SEARCH + 1) at whole steps along `normals`, with `mesh` in the middle."""
        reach = SEARCH + max(INSIDE, OUTSIDE, REGION_STEPS)
        index = scan.index_of(_along(mesh, normals, np.arange(-reach, reach + 1) * self.step_mm))
        lines, centres = scan.sampler.values(index), reach + np.arange(-SEARCH, SEARCH + 1)
        scanned = scan.sampler.covers(index[:, :, centres[[0, -1]]]).min(axis=1, keepdims=True)
        evidence = self._correlation(lines, centres) + REGION_WEIGHT * _transition(lines, centres)
        cost = TRAVEL_COST * (centres - reach) ** 2 - neighbours.blurred(
            evidence * scanned, POOLING
        )
        return np.asarray(cost - cost.min(axis=1, keepdims=True) + LEAST_G)

    def _correlation(self, lines: Array, centres: Array) -> Array:
        steps = np.arange(-INSIDE, OUTSIDE + 1)
        taper = np.exp(-0.5 * (steps / TAPER) ** 2).astype(np.float32)
        taper /= taper.sum()

        def standardised(profiles: Array) -> Array:
            centred = profiles - (profiles @ taper)[..., None]
            return np.asarray(centred / np.sqrt(centred**2 @ taper + NOISE_VARIANCE)[..., None])

        seen = standardised(lines[:, centres[:, None] + steps])
        return np.asarray(np.einsum("nks,ns->nk", seen, standardised(self.profiles) * taper))


def steady_normals(mesh: Mesh, neighbours: Neighbours) -> Array:
    """Normals that do not cross one another at every wrinkle."""
    return unit(neighbours.blurred(mesh.normals(), 2))


def _along(mesh: Mesh, normals: Array, offsets_mm: Array) -> Array:
    """(3, n, offsets) points."""
    vertices, normals = mesh.vertices.T.astype(np.float32), normals.T.astype(np.float32)
    return np.asarray(vertices[:, :, None] + normals[:, :, None] * offsets_mm.astype(np.float32))


def _transition(lines: Array, centres: Array) -> Array:
    """From -1 to 1: how much more like the inside it is before each centre than after."""
    bins = np.rint(lines.clip(0, 1) * (REGION_BINS - 1)).astype(np.intp)
    steps, middle = np.arange(1, REGION_STEPS + 1), lines.shape[1] // 2
    blur = gaussian_rows(np.arange(REGION_BINS), REGION_BINS, 1.0)
    inside, outside = (
        blur @ np.bincount(bins[:, middle + side * steps].ravel(), minlength=REGION_BINS) + 1
        for side in (-1, 1)
    )
    likeness = ((inside - outside) / (inside + outside)).astype(np.float32)[bins]
    before, after = (likeness[:, centres[:, None] + side * steps].mean(axis=2) for side in (-1, 1))
    return np.asarray(before - after)
