"""One scan of a cohort."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image
from ssmkit.geometry.mesh import Mesh
from ssmkit.geometry.solids import signed_distances_mm
from ssmkit.io.images import FEWEST_SLICES, read_image
from ssmkit.registration.level import MOST_SCAN_VOXELS
from ssmkit.shape.effects import person_of

POINT_SLACK = 0.05  # of a structure's length, for a click just outside its surface
MIRROR = np.diag([-1.0, 1, 1, 1])
UNFIT_FOR_A_FILE_NAME = re.compile(
    r'^$|^\.|[<>:"/\\|?*\x00-\x1f]|.{121}|(?i:^(con|prn|aux|nul|com\d|lpt\d)(\.|$))'
)


@dataclass(frozen=True)
class Subject:
    """`box` is the part of the scan to use: least x, y, z, then greatest, in LPS millimetres.

    Or `point` is one place inside the structure, from which it is found in an uncropped scan.
    A `mirrored` subject is of the other side. `columns` are the cohort table's other cells.
    """

    id: str
    path: Path
    box: tuple[float, ...] | None = None
    mirrored: bool = False
    columns: Mapping[str, str] = field(default_factory=dict)
    point: tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        if UNFIT_FOR_A_FILE_NAME.search(self.id):
            raise InputError(
                f'"{self.id}" cannot be a subject\'s id, which names its files. Use up to 120 '
                'characters, with no leading dot and none of < > : " / \\ | ? *.'
            )
        set_field = partial(object.__setattr__, self)
        set_field("path", Path(self.path).expanduser().absolute())
        set_field("mirrored", bool(self.mirrored))
        set_field("columns", {str(name): str(cell) for name, cell in self.columns.items()})
        for name, size in (("box", 6), ("point", 3)):
            if getattr(self, name) is not None:
                numbers = np.ravel(getattr(self, name)).astype(float)
                if len(numbers) != size or not np.isfinite(numbers).all():
                    raise InputError(f"The {name} of {self.id} must be {size} numbers.")
                set_field(name, tuple(numbers.tolist()))
        if self.box and not np.less(self.box[:3], self.box[3:]).all():
            raise InputError(f"The box of {self.id} must be the least x, y, z, then the greatest.")

    @property
    def file_id(self) -> str:
        """Alike for ids that Windows or macOS would take for one file name."""
        return unicodedata.normalize("NFC", self.id).casefold()

    @property
    def reflection(self) -> Array:
        """Between the subject's own space and that of the cohort's side, either way."""
        return MIRROR if self.mirrored else np.eye(4)

    @property
    def person(self) -> str:
        """Alike for scans of one person."""
        return person_of(self.id, self.columns)

    @property
    def has_only_point(self) -> bool:
        """A box, being the more exact, overrules a point."""
        return bool(self.point and not self.box)

    def on_cohort_side(self, mesh: Mesh) -> Mesh:
        return Mesh(mesh.vertices * (-1, 1, 1), mesh.faces[:, ::-1]) if self.mirrored else mesh

    def missed_by(self, surface: Mesh) -> str:
        """A sentence if `surface`, in the subject's own space, does not hold its point."""
        if not self.has_only_point:
            return ""
        outside_mm = signed_distances_mm(np.array([self.point]), surface)[0]
        if outside_mm <= POINT_SLACK * np.ptp(surface.vertices, axis=0).max():
            return ""
        return (
            f"Its point is {outside_mm:.0f} mm outside the structure that was found. Put the point "
            "well inside the structure, or crop the scan."
        )

    def scan(self, size_mm: float = 0) -> Image:
        """In the subject's own space, cropped to its box or to `size_mm` about its point."""
        if not self.path.exists():
            raise InputError(
                f"The scan of {self.id} is no longer where it was. Give the images again."
            )
        image = read_image(self.path)
        if self.box:
            corners = np.array(list(product(*np.reshape(self.box, (2, 3)).T)))
            image = image.cropped(corners, 0)
            if min(image.voxels.shape) < FEWEST_SLICES:
                raise InputError(f"The box of {self.id} misses its scan. Place the box again.")
        elif self.point:
            point = np.array([self.point])
            if not image.grid.contains(point).all():
                raise InputError(
                    f"The point of {self.id} misses its scan. It is in LPS millimetres: "
                    "negate Slicer's R and A."
                )
            image = image.cropped(point, size_mm / 2) if size_mm else image
        return image.binned(MOST_SCAN_VOXELS).reoriented()

    def centred(self, size_mm: float) -> Image:
        """As `matched`, with a subject's point in the middle even where its scan ends sooner."""
        scan = self.scan(size_mm)
        if self.has_only_point:
            spacing = float(scan.grid.spacing_mm.min())
            scan = scan.resampled(Grid.covering(np.array(self.point), np.full(3, size_mm), spacing))
        return self.matched(scan)

    def matched(self, scan: Image | None = None) -> Image:
        """The scan as registration sees it: mirrored, if need be, to the cohort's side."""
        scan = scan or self.scan()
        return Image(scan.voxels, MIRROR @ scan.to_world).reoriented() if self.mirrored else scan
