"""The three anatomical views, as radiologists and Slicer lay them out."""

import io
from dataclasses import dataclass

import numpy as np
from PIL.Image import Image as Picture

from ssmkit.geometry.arrays import Array

JPEG_QUALITY = 80  # a thin line stays clean, and 500 subjects stay near 15 MB


@dataclass(frozen=True)
class View:
    """`right` and `down` are the picture's axes in LPS. `edges`: left, right, top, bottom."""

    name: str
    seen_from: str
    right: tuple[int, int, int]
    down: tuple[int, int, int]
    edges: str

    @property
    def axes(self) -> Array:
        """Rows: right, down, and away from the eye."""
        return np.array([self.right, self.down, np.cross(self.right, self.down)], float)


VIEWS = (
    View("Axial", "below", (1, 0, 0), (0, 1, 0), "RLAP"),
    View("Coronal", "the front", (1, 0, 0), (0, 0, -1), "RLSI"),
    View("Sagittal", "the left", (0, 1, 0), (0, 0, -1), "APSI"),
)


def jpeg(picture: Picture) -> bytes:
    data = io.BytesIO()
    picture.save(data, "JPEG", quality=JPEG_QUALITY, subsampling=0)
    return data.getvalue()
