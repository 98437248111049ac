"""One image to another: as a whole, or with all attention on one structure."""

from dataclasses import dataclass
from itertools import compress
from typing import Self

from ssmkit.geometry.arrays import Array, affine_matrix, apply_affine, nearest_rotation
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image
from ssmkit.geometry.transform import Transform
from ssmkit.registration.affine import align, descend
from ssmkit.registration.deformable import deform
from ssmkit.registration.holding import holding, poses_about
from ssmkit.registration.intensity import normalised
from ssmkit.registration.level import MOST_SCAN_VOXELS, Pyramid, Reference
from ssmkit.registration.pins import NO_PINS, Pins
from ssmkit.registration.similarity import Metric

EVALUATIONS = 15  # a level; accuracy stops improving here
FOCUS_SIGMA = 1.3  # voxels: attention reaches about twice this far beyond the outline
FOCUS_MARGIN = 5  # voxels
UNCROPPED = 2.2  # times the fixed image's extent


def is_uncropped(scan: Grid, fixed: Grid) -> bool:
    """A whole spine has a vertebra near its centre too, and nothing says that it is the one."""
    return bool((scan.extent_mm > UNCROPPED * fixed.extent_mm).any())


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
        else poses_about(inside, focus.near, focus.whole.shrinks[0], moving, metric)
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
    if inside is not None and not pins:  # pins may be there to overrule the point
        results = list(compress(results, holding(inside, focus.near, [r[0] for r in results])))
    transform = Transform.from_affine(min(results, key=lambda r: r[1])[0], focus.near.grid)
    for level in levels:
        transform = deform(level, moving, transform, EVALUATIONS, metric, pins)
    return Transform(transform.affine, transform.spline.extended(focus.whole.grid))
