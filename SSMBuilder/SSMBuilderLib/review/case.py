"""One subject's results, as they are looked at."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import Mesh
from ssmkit.io.meshes import read_mesh
from ssmkit.study.study import Study

MOST_SPOTS = 5
SPOT_SHARE = 0.2  # of the surface's width; nearer vertices belong to the same spot


@dataclass(frozen=True, eq=False)
class Case:
    """`warped` is `mesh` before refinement. `doubt` and `errors_mm` (n,) may not be known."""

    mesh: Mesh
    warped: Mesh
    doubt: Array | None
    errors_mm: Array | None

    @classmethod
    def read(cls, study: Study, subject: str) -> Self:
        doubt = errors = None
        # A job in the background may be writing these.
        with suppress(InputError, FileNotFoundError):
            doubt = study.doubt(subject)
        if study.layout.errors(subject).exists():
            errors = study.errors(subject)
        return cls(study.mesh(subject), read_mesh(study.layout.warped(subject)), doubt, errors)

    @property
    def travel_mm(self) -> Array:
        return np.asarray(np.linalg.norm(self.mesh.vertices - self.warped.vertices, axis=1))

    def spots(self, values: Array) -> Array:
        """(k, 3) the separate places where `values` (n,) are highest, worst first."""
        vertices, left, found = self.mesh.vertices, values.astype(float), list[int]()
        reach_mm = SPOT_SHARE * np.ptp(vertices, axis=0).max()
        while len(found) < MOST_SPOTS and (not found or left.max() > 0):
            # Doubt is capped, so the middle of a patch at the cap stands for it.
            tied = np.flatnonzero(left == left.max())
            patch = tied[np.linalg.norm(vertices[tied] - vertices[tied[0]], axis=1) < reach_mm]
            offsets = vertices[patch] - vertices[patch].mean(axis=0)
            found.append(patch[np.linalg.norm(offsets, axis=1).argmin()])
            left[np.linalg.norm(vertices - vertices[found[-1]], axis=1) < reach_mm] = 0
        return np.asarray(vertices[found])
