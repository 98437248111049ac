"""One image to another: as a whole, or with all attention on one structure."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ssmkit.geometry.arrays import Array, affine_matrix, apply_affine, nearest_rotation
from ssmkit.geometry.image import Image
from ssmkit.geometry.transform import Transform
from ssmkit.registration.affine import align, descend
from ssmkit.registration.deformable import deform
from ssmkit.registration.intensity import normalised
from ssmkit.registration.level import MOST_SCAN_VOXELS, Pyramid, Reference
from ssmkit.registration.pins import NO_PINS, Pins
from ssmkit.registration.similarity import Metric

EVALUATIONS = 15  # a level; accuracy stops improving here
PLACES_TRIED = 8
THICK_SIGMA = 3.0  # voxels; a person clicks in the bulk of a structure, not at a tip
FOCUS_SIGMA = 1.3  # voxels: attention reaches about twice this far beyond the outline
FOCUS_MARGIN = 5  # voxels


def register(fixed: Image, moving: Image, metric: Metric | str = Metric.CORRELATION) -> Transform:
    """The map from `fixed`'s space to `moving`'s. Both show the same anatomy near their centres.

    `metric` is "correlation", or "nmi" for images whose contrasts differ.
    """
    one, other = (image.binned(MOST_SCAN_VOXELS).reoriented() for image in (fixed, moving))
    reference, pyramid = Reference.of(one), Pyramid(normalised(other))
    transform = register_whole(reference, pyramid, Metric(metric))
    return Transform(transform.affine, transform.spline.extended(fixed.grid))


def register_whole(fixed: Reference, moving: Pyramid, metric: Metric, finest: int = 1) -> Transform:
    """Search, align, then deform at each level down to the one shrunk `finest` times."""
    transform = Transform.from_affine(align(fixed, moving, metric), fixed.grid)
    for shrink in fixed.shrinks:
        if shrink >= min(finest, fixed.shrinks[0]):
            transform = deform(fixed.at(shrink), moving, transform, EVALUATIONS, metric)
    return transform


@dataclass(frozen=True, eq=False)
class Focus:
    """A fixed image twice: `whole`, and `near`, where only a structure and its rim count."""

    whole: Reference
    near: Reference

    @classmethod
    def on(cls, whole: Reference, outline: Image) -> Self:
        """`outline` is 1 in the structure and 0 elsewhere, on `whole`'s grid."""
        blurred = outline.smoothed(FOCUS_SIGMA * whole.spacing_mm)
        weights = outline.with_voxels(whole.weights * (5 * blurred.voxels).clip(0, 1))
        box, margin = outline.bounds(0.5), FOCUS_MARGIN * whole.spacing_mm
        near = Reference(whole.image.cropped(box, margin), weights.cropped(box, margin).voxels)
        return cls(whole, near)


def _holding(point: Array, focus: Focus, moving: Pyramid, metric: Metric) -> list[Array]:
    """Poses that put `point` in the structure, found by trying it for each of its thick parts."""
    weights = focus.near.image.with_voxels(focus.near.weights)
    thickness = weights.smoothed(THICK_SIGMA * focus.near.spacing_mm, 2 * focus.near.spacing_mm)
    places, depths = thickness.grid.points().reshape(3, -1).T, thickness.voxels.ravel()
    distances, poses = np.full(len(places), np.linalg.norm(focus.near.grid.extent_mm)), []
    for _ in range(PLACES_TRIED):
        place = places[(depths**2 * distances).argmax()]
        distances = np.minimum(distances, np.linalg.norm(places - place, axis=1))
        poses.append(align(focus.whole, moving, metric, point + focus.whole.grid.centre - place))
    reached = [weights.at(apply_affine(np.linalg.inv(pose), point)[:, None])[0] for pose in poses]
    return [pose for pose, weight in zip(poses, reached, strict=True) if weight >= max(reached) / 2]


def register_near(
    focus: Focus, moving: Pyramid, metric: Metric, pins: Pins = NO_PINS, inside: Array | None = None
) -> Transform:
    """The map that matches the structure best, and continues smoothly beyond it.

    Neighbouring bones move differently, so the whole image is trusted only for the pose. The
    structure is near `moving`'s centre, unless a point `inside` it is given.
    """
    centre = focus.near.grid.centre
    poses = (
        [align(focus.whole, moving, metric)]
        if inside is None
        else _holding(inside, focus, moving, metric)
    )
    if pins:
        shift = (pins.moving - pins.fixed).mean(axis=0)
        poses += [align(focus.whole, moving, metric, focus.whole.grid.centre + shift)]
        poses += [pins.rigid()] if len(pins) >= 3 else []
    levels = [focus.near.at(shrink) for shrink in focus.whole.shrinks]
    results = []
    for pose in poses:
        rotation, target = nearest_rotation(pose[:3, :3]), apply_affine(pose, centre)
        start = affine_matrix(rotation, target - rotation @ centre)
        results.append(descend(levels[0], moving, start, target, metric, pins))
    transform = Transform.from_affine(min(results, key=lambda r: r[1])[0], focus.near.grid)
    for level in levels:
        transform = deform(level, moving, transform, EVALUATIONS, metric, pins)
    return Transform(transform.affine, transform.spline.extended(focus.whole.grid))
