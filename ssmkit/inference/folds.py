"""Cross-validation: each fold learns without some people, and is then tried on their scans."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.transform import Transform
from ssmkit.inference.appearance import Appearance, trained_network, usual_patches
from ssmkit.inference.estimate import Estimate
from ssmkit.inference.examples import Example
from ssmkit.inference.network import Network
from ssmkit.inference.patches import Patches
from ssmkit.inference.posterior import Posterior, Scheme
from ssmkit.inference.shape import PointShape
from ssmkit.inference.signs import Trial

MOST_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Lesson:
    """A normalised example. Its surface is `heights_mm` (vertices,) above the template."""

    example: Example
    transform: Transform
    patches: Patches
    heights_mm: Array


@dataclass(frozen=True, eq=False)
class Fold:
    """`slides` are how far the held-out particles lay along the surface, in raw deviations."""

    network: Network
    trials: list[Trial]
    slides: Array


def fold_numbers(persons: Sequence[str]) -> Array:
    """Neighbours in the list are often related, so each fold is a run of it."""
    order = {person: number for number, person in enumerate(dict.fromkeys(persons))}
    folds = min(MOST_FOLDS, len(order))
    return np.array([order[person] * folds // len(order) for person in persons])


def run_fold(
    lessons: Sequence[Lesson], shape: PointShape, voxel_mm: float, step_mm: float, number: int
) -> Fold:
    frame, kept = shape.frame, fold_numbers([s.example.person for s in lessons]) != number
    taught = [lesson for lesson, keep in zip(lessons, kept, strict=True) if keep]
    seen = [lesson.patches for lesson in taught]
    heights = np.array([lesson.heights_mm for lesson in taught]) / step_mm
    network = trained_network(seen, heights, frame.vertex_normals, number)
    appearance = Appearance((network,), usual_patches(seen), step_mm)
    own = PointShape.of(frame, shape.particles[kept], shape.graph.edges, voxel_mm)
    trials, slides = [], []
    for index in np.flatnonzero(~kept).tolist():
        lesson = lessons[index]
        posterior = Posterior.given(
            own, appearance.evidence(lesson.patches, frame), Scheme.PARTICLES
        )
        estimate = Estimate(posterior, lesson.transform)
        trials.append(Trial.of(estimate, lesson.example.outline, lesson.example.person))
        misses = (estimate.slopes @ (shape.particles[index] - estimate.means)[..., None])[..., 0]
        lengths = np.linalg.norm(np.cross(misses, estimate.normals), axis=1)
        slides.append(lengths / estimate.spreads_mm(estimate.normals)[:, 1])
    return Fold(network, trials, np.concatenate(slides))
