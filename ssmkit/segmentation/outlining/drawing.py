"""What the user has drawn: the value that a study saves."""

from dataclasses import dataclass
from enum import Enum
from typing import Any, Self

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.grid import Grid
from ssmkit.segmentation.outlining.plane import Plane

FORMAT_VERSION = 1


class Mode(Enum):
    ADD = "add"
    SUBTRACT = "subtract"


@dataclass(frozen=True, eq=False)
class Contour:
    """A closed polygon: `points` (n, 3) on `plane`, of which the last joins the first.

    `leans_mm` tells later wires how far to the bright side of its edge each click fell.
    """

    plane: Plane
    points: Array
    mode: Mode = Mode.ADD
    leans_mm: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        points = np.array(self.points, float)
        if points.shape[1:] != (3,) or len(points) < 3 or not np.isfinite(points).all():
            raise InputError("A contour needs at least three finite points, each with x, y and z.")
        points.flags.writeable = False
        object.__setattr__(self, "points", points)

    def lies_on(self, plane: Plane, grid: Grid) -> bool:
        """Whether `plane` shows the same slice of `grid` as this contour was drawn on."""
        height = abs(float(plane.heights_mm(self.points[0])))
        return self.plane.is_parallel_to(plane) and height < 0.499 * plane.thickness_mm(grid)


@dataclass(frozen=True)
class Drawing:
    """Contours in the order they were drawn; where two disagree, the later one holds."""

    contours: tuple[Contour, ...] = ()

    def with_contour(self, contour: Contour) -> "Drawing":
        return Drawing((*self.contours, contour))

    def without(self, *contours: Contour) -> "Drawing":
        return Drawing(tuple(kept for kept in self.contours if kept not in contours))

    def on(self, plane: Plane, grid: Grid) -> tuple[Contour, ...]:
        """The contours to show on one slice."""
        return tuple(contour for contour in self.contours if contour.lies_on(plane, grid))

    def slices(self, grid: Grid) -> list[list[Contour]]:
        """The contours by slice, with the slice that was drawn on last at the end."""
        slices: list[list[Contour]] = []
        for contour in self.contours:
            same = (group for group in slices if contour.lies_on(group[0].plane, grid))
            found = next(same, [])
            slices = [group for group in slices if group is not found] + [[*found, contour]]
        return slices

    def to_data(self) -> dict[str, Any]:
        """Plain data for `json.dump`, from which `from_data` gives back the very same numbers."""
        contours = [
            {
                "mode": contour.mode.value,
                "normal": list(contour.plane.normal),
                "offset_mm": contour.plane.offset_mm,
                "points_lps_mm": contour.points.tolist(),
                "leans_mm": list(contour.leans_mm),
            }
            for contour in self.contours
        ]
        return {"version": FORMAT_VERSION, "contours": contours}

    @classmethod
    def from_data(cls, data: Any) -> Self:
        try:
            version = data["version"]
            if version == FORMAT_VERSION:
                return cls(tuple(_contour(entry) for entry in data["contours"]))
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"The saved drawing is damaged ({error!r}). Restore it, or draw it again."
            ) from error
        raise InputError(
            f"The saved drawing has format {version!r}, and this ssmkit reads format "
            f"{FORMAT_VERSION}. Update ssmkit."
        )


def _contour(entry: dict[str, Any]) -> Contour:
    plane = Plane(tuple(float(x) for x in entry["normal"]), float(entry["offset_mm"]))
    leans_mm = tuple(float(lean) for lean in entry["leans_mm"])
    return Contour(plane, entry["points_lps_mm"], Mode(entry["mode"]), leans_mm)
