"""From scans and their surfaces to a calibrated model (section 2)."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias, TypeVar

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import Mesh, Neighbours
from ssmkit.geometry.transform import Transform
from ssmkit.inference.appearance import Appearance, usual_patches
from ssmkit.inference.calibration import LEVEL, Calibration
from ssmkit.inference.examples import Example
from ssmkit.inference.folds import Fold, Lesson, fold_numbers, run_fold
from ssmkit.inference.heights import heights_mm
from ssmkit.inference.model import Model
from ssmkit.inference.normalisation import ByLandmarks, ByRegistration, unwarped
from ssmkit.inference.patches import SEARCH, patches
from ssmkit.inference.shape import PointShape
from ssmkit.inference.signs import Trial
from ssmkit.inference.space import majority
from ssmkit.inference.validation import Validation
from ssmkit.particles import correspond
from ssmkit.registration.mean import Each
from ssmkit.segmentation.boundary import steady_normals
from ssmkit.segmentation.surface import template_surface

AnyModel = TypeVar("AnyModel", bound=Model)
Normaliser: TypeAlias = ByRegistration | ByLandmarks

FEWEST_EXAMPLES = 5  # a fold must still have a covariance to learn
FEWEST_TRIALS = 3
POINT_VOXELS = 2.2  # the default spacing of the points
DEFAULT_POINTS = (128, 1024)
TURN_VOXELS = 2.0
STRAY_RATIO = 4.0  # of the median distance from the mean surface
FINEST_STEP_VOXELS = 0.5
SEARCHED_SHARE = 0.98  # of the training surfaces lies within the search


@dataclass(frozen=True, eq=False)
class Placed:
    """An example's map from the normalised space, and its surface there."""

    transform: Transform
    surface: Mesh


def require_enough(examples: Collection[str], fewest: int = FEWEST_EXAMPLES) -> None:
    if len(examples) < fewest:
        raise InputError(
            f"At least {fewest} scans with surfaces are needed, and {len(examples)} can be used."
        )


def place(normaliser: Normaliser, example: Example) -> Placed:
    transform = normaliser.transform(example.scan(), example.landmarks)
    return Placed(transform, unwarped(transform, example.outline.smooth))


def strays(placed: Mapping[str, Placed], normaliser: Normaliser) -> dict[str, float]:
    """The surfaces that lie far from the rest, with their mean distances in mm."""
    voxel_mm = float(normaliser.domain.spacing_mm[0])
    template = template_surface(majority((p.surface for p in placed.values()), normaliser.domain))
    points, normals = template.vertices[::4], template.normals()[::4]
    distances = {
        name: float(np.abs(heights_mm(p.surface, points, normals, TURN_VOXELS * voxel_mm)).mean())
        for name, p in placed.items()
    }
    most = STRAY_RATIO * max(float(np.median(list(distances.values()))), voxel_mm / 2)
    return {name: distance for name, distance in distances.items() if distance > most}


def learn(
    kind: type[AnyModel],
    examples: Mapping[str, Example],
    placed: Mapping[str, Placed],
    normaliser: Normaliser,
    points: int | None,
    each: Callable[[str], Each],
) -> AnyModel:
    """A model of the `placed` examples. `each(stage)` runs that stage's tasks."""
    require_enough(placed)
    voxel_mm, surfaces = (
        float(normaliser.domain.spacing_mm[0]),
        [p.surface for p in placed.values()],
    )
    outline = majority(surfaces, normaliser.domain)
    template = template_surface(outline)
    even = template.area_mm2 / (POINT_VOXELS * voxel_mm) ** 2
    points = points or int(np.clip(even, *DEFAULT_POINTS))
    if len(template.vertices) < 2 * points:
        template = template_surface(outline, 2 * points)
    normals = steady_normals(template, Neighbours(template))
    measure = partial(heights_mm, points=template.vertices, normals=normals)
    heights = {n: measure(p.surface, turn_mm=TURN_VOXELS * voxel_mm) for n, p in placed.items()}
    farthest_mm = float(np.quantile(np.abs(list(heights.values())), SEARCHED_SHARE))
    step_mm = max(FINEST_STEP_VOXELS * voxel_mm, farthest_mm / SEARCH)
    study = partial(_lesson, template, step_mm)
    tasks = {n: partial(study, examples[n], p.transform, heights[n]) for n, p in placed.items()}
    lessons: dict[str, Lesson] = dict(each("Patches")(tasks))
    require_enough(lessons)

    spread = partial(correspond, [placed[name].surface for name in lessons], points, aligned=True)
    (particles,) = _all(each("Particles"), {"the particles": spread})
    shape = PointShape.on(template, particles.local, voxel_mm)
    taught = list(lessons.values())
    run = partial(run_fold, taught, shape, voxel_mm, step_mm)
    numbers = np.unique(fold_numbers([lesson.example.person for lesson in taught])).tolist()
    folds: list[Fold] = _all(
        each("Cross-validation"), {f"fold {k + 1}": partial(run, k) for k in numbers}
    )
    trials = [trial for fold in folds for trial in fold.trials]
    calibration = Calibration.fitted(trials, shape.frame)
    # The distance in a plane is Rayleigh's, whose quantile this is.
    reach = np.sqrt(-2 * np.log(1 - LEVEL))
    sliding = float(np.quantile(np.concatenate([fold.slides for fold in folds]), LEVEL) / reach)
    usual = usual_patches([lesson.patches for lesson in taught])
    appearance = Appearance(tuple(fold.network for fold in folds), usual, step_mm)
    validation = Validation.of(trials, calibration, against_study=False)
    return kind(normaliser, shape, appearance, calibration, sliding, validation)


def recalibrate(model: AnyModel, examples: Mapping[str, Example], each: Each) -> AnyModel:
    """The same fits, with uncertainty measured against these examples' surfaces."""
    trials = dict(each({name: partial(_trial, model, e) for name, e in examples.items()}))
    require_enough(trials, FEWEST_TRIALS)
    calibration = Calibration.fitted(list(trials.values()), model.shape.frame)
    validation = Validation.of(list(trials.values()), calibration, against_study=False)
    # Which scans are like the training scans does not depend on who outlined them.
    validation = replace(validation, most_mismatch=model.validation.most_mismatch)
    return replace(model, calibration=calibration, validation=validation)


def _lesson(
    template: Mesh, step_mm: float, example: Example, transform: Transform, heights: Array
) -> Lesson:
    normals = steady_normals(template, Neighbours(template))
    seen = patches(example.scan(), transform, template.vertices, normals, step_mm)
    return Lesson(example, transform, seen, heights)


def _trial(model: Model, example: Example) -> Trial:
    estimate = model.estimate(example.scan(), example.landmarks)
    trial = Trial.of(estimate, example.outline, example.person)
    if warning := model.warning(estimate, trial.signs):
        raise InputError(warning)
    return trial


def _all(each: Each, tasks: Mapping[str, Callable[[], Any]]) -> list[Any]:
    """The results of tasks that training cannot do without."""
    results = dict(each(tasks))
    if missing := [name for name in tasks if name not in results]:
        raise InputError(f"Training cannot go on without {missing[0]}.")
    return list(results.values())
