"""The unbiased mean image (Heitz 2005, Figure 2).

Only a few scans are in memory at once: each is given as a function that loads it, and the work on
it goes through `each`, which may run elsewhere.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from statistics import median_high
from typing import Any, TypeAlias

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array, affine_matrix, unit
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image
from ssmkit.geometry.transform import Transform
from ssmkit.registration.affine import align, centre_weighted
from ssmkit.registration.deformable import deform
from ssmkit.registration.drift import Recentring, mean_transform
from ssmkit.registration.flips import better_flip, suspects
from ssmkit.registration.intensity import USUAL_CT, Window, normalised
from ssmkit.registration.level import Pyramid, Reference, sampled, working_spacing
from ssmkit.registration.mismatch import MISMATCH_FLOOR, overall_mismatch
from ssmkit.registration.similarity import Metric

Loader: TypeAlias = Callable[[], Image]
# Runs named tasks and gives their results in order, leaving out those that fail.
Each: TypeAlias = Callable[[Mapping[str, Callable[[], Any]]], Iterator[tuple[str, Any]]]

ROUNDS = 3
SEARCHING_ROUNDS = 2  # a scan that the first, single image misled gets a second search
EVALUATIONS = 10
MOST_LEVEL_VOXELS = 250_000  # finer levels cost much and leave the mean as it is
THUMBNAIL = 10  # voxels across
MOST_MISMATCH = 1.5  # times the median. Sound scans stay under 1.4, and flipped ones exceed 1.7


@dataclass(frozen=True, eq=False)
class MeanImage:
    """`image` is in Hounsfield units if most scans are, and otherwise runs from 0 to 1000.

    For each round, `changes` has the root-mean-square change of the image, as a share of its
    contrast, and `drifts_mm` how far it then lay from the cohort's average shape.
    """

    image: Image
    members: list[str]
    unlike: list[str]
    changes: list[float]
    drifts_mm: list[float]


@dataclass(frozen=True, eq=False)
class _Glance:
    centre: Array
    extent_mm: Array
    finest_mm: float
    window: Window
    thumbnail: Array


def in_turn(tasks: Mapping[str, Callable[[], Any]]) -> Iterator[tuple[str, Any]]:
    return ((name, task()) for name, task in tasks.items())


def mean_image(
    scans: Mapping[str, Loader], metric: Metric = Metric.CORRELATION, each: Each = in_turn
) -> MeanImage:
    """The scans' average in shape and in intensity, centred on the origin."""
    glances: dict[str, _Glance] = dict(each({n: partial(_glance, s) for n, s in scans.items()}))
    _require_two(glances)
    extent = np.median([glance.extent_mm for glance in glances.values()], axis=0)
    finest = float(np.median([glance.finest_mm for glance in glances.values()]))
    grid = Grid.covering(np.zeros(3), extent, working_spacing(extent, finest))
    hounsfield = 2 * sum(glance.window.is_hounsfield for glance in glances.values()) > len(glances)

    seed = _most_typical(glances)
    centred = Transform.from_affine(affine_matrix(np.eye(3), glances[seed].centre), grid)
    image, coverage = _average([_resample(scans[seed], centred, grid, hounsfield)], grid)
    starts: dict[str, Transform | None] = dict.fromkeys(glances)
    flips: dict[str, str] = {}
    changes, drifts = [], []
    for number in range(ROUNDS):
        reference = Reference(normalised(image), coverage)
        shrinks = _schedule(reference, number)
        step = partial(_register, reference, shrinks, metric)
        fits = dict(each({n: partial(step, scans[n], start) for n, start in starts.items()}))
        _require_two(fits)
        mismatches = {name: mismatch for name, (_, mismatch) in fits.items()}
        most = MOST_MISMATCH * (median_high(mismatches.values()) + MISMATCH_FLOOR)
        members = [name for name in fits if mismatches[name] + MISMATCH_FLOOR <= most]
        if number:  # one scan's own lopsidedness is nothing to judge by
            untried = [n for n in suspects(mismatches) if n in members and n not in flips]
            flips.update(each({n: partial(_flip, reference, metric, scans[n]) for n in untried}))
        members = [name for name in members if not flips.get(name)]
        _require_two(members)
        drift = mean_transform([fits[n][0] for n in members], [glances[n].centre for n in members])
        recentre = Recentring.undoing(drift)
        starts = dict.fromkeys(fits)
        moved = each(
            {n: partial(_carry, scans[n], fits[n][0], recentre, grid, hounsfield) for n in members}
        )
        keep = number + 1 >= SEARCHING_ROUNDS
        image, coverage = _average(_noting(moved, starts if keep else {}), grid)
        changes.append(_change(reference.image, normalised(image)))
        drifts.append(_mean_travel_mm(drift, grid))
    return MeanImage(image, members, [n for n in fits if n not in members], changes, drifts)


def _require_two(usable: Iterable[str]) -> None:
    if len(list(usable)) < 2:
        raise InputError("Fewer than two of the scans can be used, and a mean image needs two.")


def _glance(load: Loader) -> _Glance:
    image = load()
    grid, window = image.grid, Window.of(image)
    extent = grid.extent_mm
    small = window.apply(image).smoothed(float(extent.mean()) / THUMBNAIL / 2, extent.min() / 20)
    step = extent / THUMBNAIL
    to_world = affine_matrix(np.diag(step), grid.centre - step * (THUMBNAIL - 1) / 2)
    values = small.resampled(Grid((THUMBNAIL,) * 3, to_world)).voxels.ravel()
    return _Glance(grid.centre, extent, grid.spacing_mm.min(), window, unit(values - values.mean()))


def _most_typical(glances: Mapping[str, _Glance]) -> str:
    """Figure 2 starts from any image. This one does not depend on the order, and is no outlier."""
    typical = np.sum([glance.thumbnail for glance in glances.values()], axis=0, dtype=float)
    return max(glances, key=lambda name: float(glances[name].thumbnail @ typical))


def _schedule(reference: Reference, number: int) -> list[int]:
    """The levels of a round. Only the last round needs full resolution, and goes straight to it."""
    coarsest, *finer = reference.shrinks
    shrinks = [coarsest, *(s for s in finer if reference.weights.size / s**3 <= MOST_LEVEL_VOXELS)]
    if number >= SEARCHING_ROUNDS:
        return shrinks[-1:]
    has_spare = len(shrinks) > 1 and (number == 0 or shrinks[-1] == 1)
    return shrinks[:-1] if has_spare else shrinks


def _register(
    reference: Reference, shrinks: list[int], metric: Metric, load: Loader, start: Transform | None
) -> tuple[Transform, float]:
    scan = Pyramid(normalised(load()))
    if start is None:
        start = Transform.from_affine(align(reference, scan, metric), reference.grid)
        shrinks = [shrink for shrink in reference.shrinks if shrink >= shrinks[-1]]
    for shrink in shrinks:
        start = deform(reference.at(shrink), scan, start, EVALUATIONS, metric)
    return start, overall_mismatch(centre_weighted(reference.at(shrinks[-1])), scan, start, metric)


def _flip(reference: Reference, metric: Metric, load: Loader) -> str:
    return better_flip(reference, load().reoriented(), metric)


def _carry(
    load: Loader, transform: Transform, recentre: Recentring, grid: Grid, hounsfield: bool
) -> tuple[Transform, tuple[Array, Array]]:
    transform = recentre(transform)
    return transform, _resample(load, transform, grid, hounsfield)


def _resample(
    load: Loader, transform: Transform, grid: Grid, hounsfield: bool
) -> tuple[Array, Array]:
    scan = load()
    window = Window.of(scan)
    image, covered = sampled(window.apply(scan), grid, transform.on(grid))
    units = window if hounsfield else Window(0, 1000)
    if hounsfield and not window.is_hounsfield:
        units = USUAL_CT
    return units.low + image.voxels * (units.high - units.low), covered


def _noting(
    moved: Iterable[tuple[str, Any]], starts: dict[str, Any]
) -> Iterator[tuple[Array, Array]]:
    for name, (transform, sample) in moved:
        starts[name] = transform
        yield sample


def _average(samples: Iterable[tuple[Array, Array]], grid: Grid) -> tuple[Image, Array]:
    """The mean over the scans that cover each voxel, and the share that do."""
    total, weight, count = np.zeros(grid.shape), np.zeros(grid.shape), 0
    for values, covered in samples:
        covered = covered + 0.01  # where no scan reaches, their borders continue
        total += values * covered
        weight += covered
        count += 1
    return Image((total / weight).astype(np.float32), grid.to_world), (weight / count).astype("f4")


def _change(before: Image, after: Image) -> float:
    return float(np.sqrt(np.mean((after.voxels - before.voxels) ** 2)))


def _mean_travel_mm(transform: Transform, grid: Grid) -> float:
    middle = Grid.covering(grid.centre, grid.extent_mm / 2, float(grid.extent_mm.mean()) / 20)
    return float(np.linalg.norm(transform.on(middle) - middle.points(), axis=0).mean())
