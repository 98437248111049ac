"""One scan of a cohort."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.image import Image
from ssmkit.geometry.mesh import Mesh
from ssmkit.io.images import FEWEST_SLICES, read_image

MIRROR = np.diag([-1.0, 1, 1, 1])
UNFIT_FOR_A_FILE_NAME = re.compile(r'^$|^\.|[<>:"/\\|?*\x00-\x1f]|.{121}')


@dataclass(frozen=True)
class Subject:
    """`box` is the part of the scan to use: least x, y, z, then greatest, in LPS millimetres.

    A `mirrored` subject is of the other side. `columns` are the cohort table's other cells.
    """

    id: str
    path: Path
    box: tuple[float, ...] | None = None
    mirrored: bool = False
    columns: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if UNFIT_FOR_A_FILE_NAME.search(self.id):
            raise InputError(
                f'"{self.id}" cannot be a subject\'s id, which names its files. Use up to 120 '
                'characters, with no leading dot and none of < > : " / \\ | ? *.'
            )
        if self.box and (len(self.box) != 6 or not np.less(self.box[:3], self.box[3:]).all()):
            raise InputError(f"The box of {self.id} must be the least x, y, z, then the greatest.")

    @property
    def reflection(self) -> Array:
        """Between the subject's own space and that of the cohort's side, either way."""
        return MIRROR if self.mirrored else np.eye(4)

    @property
    def person(self) -> str:
        """Alike for scans of one person."""
        name = self.columns.get("person", "").strip().casefold()
        return f"person {name}" if name else f"subject {self.id}"

    def on_cohort_side(self, mesh: Mesh) -> Mesh:
        return Mesh(mesh.vertices * (-1, 1, 1), mesh.faces[:, ::-1]) if self.mirrored else mesh

    def scan(self) -> Image:
        """The cropped scan, in the subject's own space."""
        image = read_image(self.path)
        if self.box:
            corners = np.array(list(product(*np.reshape(self.box, (2, 3)).T)))
            image = image.cropped(corners, 0)
            if min(image.voxels.shape) < FEWEST_SLICES:
                raise InputError(f"The box of {self.id} misses its scan. Place the box again.")
        return image.reoriented()

    def matched(self, scan: Image | None = None) -> Image:
        """The scan as registration sees it: mirrored, if need be, to the cohort's side."""
        scan = scan or self.scan()
        return Image(scan.voxels, MIRROR @ scan.to_world).reoriented() if self.mirrored else scan
