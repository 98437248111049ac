"""The work on one subject, as a worker does it."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.image import Image
from ssmkit.geometry.mesh import Mesh
from ssmkit.geometry.transform import Transform
from ssmkit.io.images import read_image, read_mask
from ssmkit.io.meshes import read_mesh
from ssmkit.io.polydata import write_mesh
from ssmkit.io.transforms import read_transform, write_transform
from ssmkit.registration.intensity import normalised
from ssmkit.registration.level import Pyramid, Reference
from ssmkit.registration.pairwise import Focus, agreement, register_near, register_whole
from ssmkit.registration.similarity import Metric
from ssmkit.segmentation.active_surface import refined
from ssmkit.segmentation.boundary import Boundary
from ssmkit.segmentation.fusion import vote
from ssmkit.study.layout import Layout
from ssmkit.study.outline import read_outline
from ssmkit.study.settings import Settings, Stage
from ssmkit.study.subject import Subject

ROUGH_SHRINK = 2  # the first carrying of a label only has to show where to look


@dataclass(frozen=True, eq=False)
class Template:
    """What all subjects share, read when first needed."""

    layout: Layout

    @cached_property
    def reference(self) -> Reference:
        mean = normalised(read_image(self.layout.mean))
        return Reference(mean, np.ones_like(mean.voxels))

    @cached_property
    def focus(self) -> Focus:
        return Focus.on(self.reference, read_outline(self.layout, self.reference.grid))

    @cached_property
    def surface(self) -> Mesh:
        return read_mesh(self.layout.surface)

    @cached_property
    def boundary(self) -> Boundary:
        return Boundary.seen_in(self.reference.image, self.surface)


@lru_cache(maxsize=1)
def _template(folder: Path, key: str) -> Template:
    """A worker keeps the template for as long as its key stays the same."""
    return Template(Layout(folder))


def carry_label(
    folder: Path, key: str, metric: str, rough: Image | None, subject: Subject, label: Path
) -> tuple[Array, Array]:
    """A subject's vote on the mean image; the closer for being given a `rough` outline."""
    reference, scan = _template(folder, key).reference, subject.scan()
    moving = Pyramid(normalised(subject.matched(scan)))
    if rough:
        transform = register_near(Focus.on(reference, rough), moving, Metric(metric))
    else:
        transform = register_whole(reference, moving, Metric(metric), ROUGH_SHRINK)
    return vote(read_mask(label), scan.grid, _own_side(transform, subject).on(reference.grid))


def process(
    folder: Path, key: str, settings: Settings, subject: Subject, stages: list[Stage]
) -> dict[str, float]:
    """Do these of a subject's stages, and give what they measured."""
    template, name, measures = _template(folder, key), subject.id, {}
    layout = template.layout
    needs_scan = Stage.REGISTRATION in stages or (Stage.REFINEMENT in stages and settings.refine)
    if needs_scan:
        scan = normalised(subject.scan())
    if Stage.REGISTRATION in stages:
        moving = Pyramid(subject.matched(scan))
        transform = register_near(template.focus, moving, Metric(settings.metric))
        measures["agreement"] = agreement(template.focus.near, moving, transform, 1)
        transform = _own_side(transform, subject)
        write_transform(transform, layout.transform(name))
    elif Stage.WARPING in stages:
        transform = read_transform(layout.transform(name))
    if Stage.WARPING in stages:
        mesh = transform.warp(template.surface)
        write_mesh(mesh, layout.warped(name))
    elif Stage.REFINEMENT in stages:
        mesh = read_mesh(layout.warped(name))
    if Stage.REFINEMENT in stages:
        write_mesh(
            refined(mesh, scan, template.boundary) if settings.refine else mesh, layout.mesh(name)
        )
    return measures


def _own_side(transform: Transform, subject: Subject) -> Transform:
    return Transform(subject.reflection @ transform.affine, transform.spline)
