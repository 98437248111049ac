"""Corresponding particles on a set of surfaces."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array, apply_affine
from ssmkit.geometry.closest import closest_points
from ssmkit.geometry.mesh import Mesh
from ssmkit.particles.alignment import Alignment
from ssmkit.particles.cloud import Sheet
from ssmkit.particles.descent import descend
from ssmkit.particles.sliding import Slider, Surfaces
from ssmkit.particles.start import Starter
from ssmkit.shape import procrustes

FEWEST_SHAPES = 2
COUNTS = (4, 100_000)  # fewer particles hold no shape, and more would exhaust the memory
STAGE_ENDS = (0, 0.1, 0.35, 0.9, 1)  # shares of the time: sampling, start, descent, projection


@dataclass(frozen=True, eq=False)
class Particles:
    """Each (shapes, count, 3): `local` on the meshes as given, and `world` in one frame."""

    local: Array
    world: Array


def correspond(
    meshes: Sequence[Mesh],
    count: int,
    *,
    aligned: bool = False,
    scaling: bool = True,
    progress: Callable[[float], None] = lambda fraction: None,
) -> Particles:
    """`count` particles on each of `meshes`, evenly spread, at corresponding places.

    `aligned` says that the meshes share a frame: they are compared where they are, and `world` is
    `local`. Otherwise they may be in any pose, and `scaling` also takes out their sizes.
    `progress` is told the share that is done, and may raise to stop the work.
    """
    require_enough(len(meshes), count)

    def each_shape(stage: int) -> Iterator[int]:
        for shape in range(len(meshes)):
            yield shape
            report(stage + (shape + 1) / len(meshes))

    def report(stages: float) -> None:
        progress(float(np.interp(stages, range(len(STAGE_ENDS)), STAGE_ENDS)))

    sheets = [Sheet.of(_checked(meshes[k], k), count) for k in each_shape(0)]
    starter = Starter(sheets, count, aligned)
    starts = [starter.start(k) for k in each_shape(1)]
    surfaces = Surfaces([s.moved(start.to_work) for s, start in zip(sheets, starts, strict=True)])
    slider = Slider(surfaces, [start.particles for start in starts])
    origins = np.array([start.to_work[:3, 3] for start in starts]) if aligned else None
    sizes = np.array([sheet.size for sheet in sheets])
    for done in descend(slider, Alignment.unturned(sizes, origins, scaling)):
        report(2 + done)
    local = np.empty((len(meshes), count, 3))
    for k in each_shape(3):
        near = apply_affine(np.linalg.inv(starts[k].to_work), slider.points[..., k].T)
        local[k] = closest_points(meshes[k], near)[0]
    return Particles(local, local if aligned else procrustes.aligned(local, scaling))


def require_enough(shapes: int, count: int) -> None:
    if shapes < FEWEST_SHAPES:
        raise InputError(
            f"Correspondence needs at least {FEWEST_SHAPES} usable shapes, not {shapes}. Add more."
        )
    if not COUNTS[0] <= count <= COUNTS[1]:
        raise InputError(f"The count of particles is {COUNTS[0]} to {COUNTS[1]:,}, not {count}.")


def _checked(mesh: Mesh, index: int) -> Mesh:
    if not 0 < mesh.area_mm2 < np.inf:
        raise InputError(f"Mesh {index} has no area, or a vertex that is no number. Leave it out.")
    return mesh
