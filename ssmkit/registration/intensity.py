"""Puts scans of any brightness on one scale."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.image import Image

PERCENTILES = (0.5, 99.5)  # what lies beyond is metal, flow or a hot pixel
SAMPLES = 100_000
FAT_HU = -30  # CT has a good share of its voxels below this; MRI has no negative ones
HU_RANGE = (-1100, 4000)


@dataclass(frozen=True)
class Window:
    """The intensities that become 0 and 1."""

    low: float
    high: float

    @classmethod
    def of(cls, image: Image) -> Self:
        stride = max(round((image.voxels.size / SAMPLES) ** (1 / 3)), 1)
        low, high = np.percentile(image.voxels[::stride, ::stride, ::stride], PERCENTILES)
        if low == high:
            low, high = image.voxels.min(), image.voxels.max()
        if low == high:
            raise InputError(f"The image is blank: every voxel is {low:g}.")
        return cls(float(low), float(high))

    @property
    def is_hounsfield(self) -> bool:
        return HU_RANGE[0] <= self.low < FAT_HU and self.high <= HU_RANGE[1]

    def apply(self, image: Image) -> Image:
        voxels = image.voxels.astype(np.float32)
        voxels -= self.low
        voxels /= self.high - self.low
        return image.with_voxels(voxels.clip(0, 1, out=voxels))


USUAL_CT = Window(-150, 1000)  # for a scan in other units among CT scans


def normalised(image: Image) -> Image:
    return Window.of(image).apply(image)
