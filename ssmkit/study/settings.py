"""What a user may choose about a study, and the stages that those choices feed."""

from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any

from ssmkit.errors import InputError

METRICS = ("correlation", "nmi")
VERTICES = (100, 500_000)


class Stage(StrEnum):
    """In the order in which they run."""

    MEAN = "mean"
    SURFACE = "surface"
    REGISTRATION = "registration"
    WARPING = "warping"
    REFINEMENT = "refinement"
    MODEL = "model"

    def reaches(self, other: "Stage") -> bool:
        return list(Stage).index(self) >= list(Stage).index(other)


@dataclass(frozen=True)
class Settings:
    """`vertices` of 0 makes the mesh as fine as the image. `scaling` takes size out.

    `size_mm` is the width of the cube around each subject's point, if no scan is cropped.
    """

    metric: str = METRICS[0]
    vertices: int = 0
    refine: bool = True
    scaling: bool = True
    seed: int = 0
    size_mm: float = 0.0

    def __post_init__(self) -> None:
        for setting in fields(self):  # from NumPy's numbers, say, to ones that JSON holds
            kind: Any = type(setting.default)
            object.__setattr__(self, setting.name, kind(getattr(self, setting.name)))
        if self.metric not in METRICS:
            raise InputError(f"The metric is {' or '.join(METRICS)}, not {self.metric}.")
        if not 0 <= self.size_mm < 2000:
            raise InputError(f"The size is a width in millimetres, not {self.size_mm}.")
        if self.vertices and not VERTICES[0] <= self.vertices <= VERTICES[1]:
            raise InputError(
                f"A mesh has {VERTICES[0]} to {VERTICES[1]:,} vertices, not {self.vertices}."
            )
