"""Phantoms of the paper's own case: the aortic arch in thick-slice CT without contrast.

The blood is barely brighter than what is around it. A vein and the pulmonary artery, as bright as
the aorta, touch it, and the airway beside it has a far stronger edge.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ssmkit.geometry.arrays import Array, affine_matrix, nearest_rotation
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image

SPACING_MM = np.array([0.98, 0.98, 4.25])
SHAPE = (72, 108, 19)
SLICE_SAMPLES = (-0.375, -0.125, 0.125, 0.375)  # of a slice, which averages its thickness
TISSUE_HU, BLOOD_HU, AIR_HU, BONE_HU, NOISE_HU = 5, 45, -900, 300, 14
ARCH_MM, AORTA_MM, LOWEST_MM = 27.0, 12.0, -24.0
ARCH_CENTRE_MM = -10.0  # its height
WAVES, WAVE_MM, WAVELENGTH_MM = 8, 1.0, 90  # of the smooth warp that makes each body its own
RIPPLE_MM, RIPPLE_LENGTH_MM = 0.4, 35  # of the aorta's wall alone
# The airway's fork and top, the two ends of the spine, and the top of the vein.
LANDMARKS = np.array([[-21, 4, -14], [-21, 4, 30], [-12, 46, -30], [-12, 46, 30], [19, -27, 25.0]])
LANDMARK_ERROR_MM = 0.7


@dataclass(frozen=True, eq=False)
class Waves:
    """A smooth random field with three components."""

    frequencies: Array
    phases: Array
    amplitudes: Array

    @classmethod
    def random(cls, rng: np.random.Generator, size_mm: float, length_mm: float) -> Self:
        frequencies = rng.normal(size=(WAVES, 3)) * 2 * np.pi / length_mm / np.sqrt(3)
        parts = frequencies, rng.uniform(0, 7, (WAVES, 1)), rng.normal(0, size_mm, (3, WAVES))
        return cls(*(part.astype(np.float32) for part in parts))

    def at(self, points: Array) -> Array:
        waves = np.sin(self.frequencies @ points.reshape(3, -1) + self.phases)
        return np.asarray(self.amplitudes @ waves).reshape(points.shape)


@dataclass(frozen=True, eq=False)
class Arch:
    """`to_body` and `warp` take the scan's space to the average body's."""

    grid: Grid
    to_body: Array
    warp: Waves
    ripples: Waves
    gaps_mm: Array  # from the aorta to the vein, and to the pulmonary artery
    seed: int

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        origin = rng.uniform(-100, 100, 3)
        grid = Grid(SHAPE, affine_matrix(np.diag(SPACING_MM), origin))
        turn = nearest_rotation(np.eye(3) + np.cross(np.eye(3), rng.normal(0, 0.06, 3)))
        linear = turn * rng.uniform(0.94, 1.1, 3)
        return cls(
            grid,
            affine_matrix(linear, rng.normal(0, 1.5, 3) - linear @ grid.centre),
            Waves.random(rng, WAVE_MM, WAVELENGTH_MM),
            Waves.random(rng, RIPPLE_MM, RIPPLE_LENGTH_MM),
            rng.uniform(-1, 3, 2),
            int(rng.integers(2**31)),
        )

    def scan(self) -> Image:
        points, lift = self.grid.points(), np.array([0, 0, SPACING_MM[2]], np.float32)
        planes = (points + share * lift[:, None, None, None] for share in SLICE_SAMPLES)
        values = np.mean([self._hounsfield(self._in_body(plane)) for plane in planes], axis=0)
        values += np.random.default_rng(self.seed).normal(0, NOISE_HU, SHAPE)
        return Image(values.round().astype(np.int16), self.grid.to_world)

    def label(self) -> Image:
        """On cubic voxels, as the truth has no slices. The vessel goes on below where it ends."""
        grid = Grid.covering(self.grid.centre, self.grid.extent_mm, float(SPACING_MM[0]))
        body = self._in_body(grid.points())
        inside = (self._aorta_depth_mm(body) > 0) & (body[2] > LOWEST_MM)
        return Image(inside.astype(np.uint8), grid.to_world)

    def landmarks(self) -> Array:
        """(5, 3) as a person might place them, none on the aorta."""
        places = np.tile(self.grid.centre, (len(LANDMARKS), 1))
        for _ in range(20):
            places += LANDMARKS - self._in_body(places.T).T
        places += np.random.default_rng(self.seed).normal(0, LANDMARK_ERROR_MM, places.shape)
        return places

    def _in_body(self, points: Array) -> Array:
        matrix = self.to_body.astype(np.float32)
        posed = (matrix[:3, :3] @ points.reshape(3, -1) + matrix[:3, 3:]).reshape(points.shape)
        return np.asarray(posed + self.warp.at(posed))

    def _aorta_depth_mm(self, body: Array) -> Array:
        x, y, z = body
        from_line = np.hypot(np.hypot(y, np.maximum(z - ARCH_CENTRE_MM, 0)) - ARCH_MM, x)
        return np.asarray(AORTA_MM - y / 25 - from_line + self.ripples.at(body)[0])

    def _hounsfield(self, body: Array) -> Array:
        (x, y, z), (to_vein, to_artery) = body, self.gaps_mm
        vein = 7 - np.hypot(x - 19 - to_vein, y + 27)
        artery = 9 - np.hypot(y, z - ARCH_CENTRE_MM - 6 + to_artery)
        fork = np.maximum(-14 - z, 0)
        airway = 6 - np.hypot(np.abs(x + 21) - 0.6 * fork, y - 4)
        spine = 9 - np.hypot(x + 12, y - 48)
        blood = np.maximum.reduce([self._aorta_depth_mm(body), vein, artery])
        values = np.full(x.shape, TISSUE_HU, np.float32)
        for depth, hounsfield in ((airway, AIR_HU), (spine, BONE_HU), (blood, BLOOD_HU)):
            values += (hounsfield - values) * (0.5 + depth / 1.5).clip(0, 1)
        return values
