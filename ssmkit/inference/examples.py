"""What a model learns from."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.image import Image
from ssmkit.geometry.mesh import Mesh
from ssmkit.registration.mean import Loader
from ssmkit.segmentation.surface import isosurface, template_surface


@dataclass(frozen=True, eq=False)
class Outline:
    """A true surface: `smooth` to learn from, and `exact`, voxel steps and all, to be judged by."""

    smooth: Mesh
    exact: Mesh

    @classmethod
    def of_label(cls, mask: Image) -> Self:
        box = mask.cropped(mask.bounds(0.5), 0)
        exact = isosurface(box.with_voxels(box.voxels.astype(np.float32)).padded(1))
        return cls(template_surface(mask), exact)

    @classmethod
    def of_mesh(cls, mesh: Mesh) -> Self:
        tails, heads = mesh.half_edges()
        count = len(mesh.vertices)
        if not np.isin(tails * count + heads, heads * count + tails).all():
            raise InputError("Its surface is not closed. Close the holes, or give a label image.")
        outward = mesh if mesh.volume_mm3 > 0 else Mesh(mesh.vertices, mesh.faces[:, ::-1])
        return cls(outward, outward)


@dataclass(frozen=True, eq=False)
class Example:
    """`scan` loads the image. Scans of one `person` stay together in cross-validation."""

    scan: Loader
    outline: Outline
    person: str
    landmarks: Array | None = None
