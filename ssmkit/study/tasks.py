"""The work on one subject, as a worker does it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from ssmkit.geometry.arrays import Array, apply_affine
from ssmkit.geometry.image import Image
from ssmkit.geometry.mesh import Mesh
from ssmkit.geometry.transform import Transform
from ssmkit.io.arrays import write_array
from ssmkit.io.images import read_image, read_mask
from ssmkit.io.meshes import read_mesh
from ssmkit.io.polydata import write_mesh
from ssmkit.io.transforms import read_transform, write_transform
from ssmkit.registration.flips import advice, better_flip
from ssmkit.registration.intensity import normalised
from ssmkit.registration.level import Pyramid, Reference
from ssmkit.registration.mismatch import local_mismatch
from ssmkit.registration.pairwise import Focus, is_uncropped, register_near, register_whole
from ssmkit.registration.pins import Pins
from ssmkit.registration.similarity import Metric
from ssmkit.segmentation.active_surface import held, refined
from ssmkit.segmentation.boundary import Boundary
from ssmkit.segmentation.fusion import vote
from ssmkit.segmentation.signs import SIGNS, shape_signs
from ssmkit.study.layout import Layout
from ssmkit.study.outline import read_outline
from ssmkit.study.reviews import Pin
from ssmkit.study.settings import Settings, Stage
from ssmkit.study.subject import Subject

HELD_REACH_VOXELS = 3.0  # registration has done the broad part of a dragged point's move
POINT_CROP = 1.5  # times the mean image's width, as a point may be anywhere in the structure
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

    def scan_of(self, subject: Subject) -> Image:
        return normalised(subject.scan(POINT_CROP * self.reference.grid.extent_mm.max()))


@lru_cache(maxsize=1)
def _template(folder: Path, key: str) -> Template:
    """A worker keeps the template for as long as its key stays the same."""
    return Template(Layout(folder))


def carry_label(
    folder: Path,
    key: str,
    metric: str,
    segments: list[str],
    rough: Image | None,
    subject: Subject,
    label: Path,
) -> tuple[Array, Array]:
    """A subject's vote on the mean image; the closer for being given a `rough` outline."""
    template = _template(folder, key)
    reference, scan = template.reference, template.scan_of(subject)
    if rough:
        moving, to_own = _working(subject, subject.matched(scan))
        point = _inside(subject, to_own)
        transform = register_near(Focus.on(reference, rough), moving, Metric(metric), inside=point)
    else:
        moving, to_own = _working(
            subject, normalised(subject.centred(reference.grid.extent_mm.max()))
        )
        transform = register_whole(reference, moving, Metric(metric), ROUGH_SHRINK)
    # A label that is on its scan's grid but for the rounding of a header goes exactly on it.
    mask, grid = read_mask(label, segments), moving.image.grid
    to_voxels = grid.to_index @ np.linalg.inv(to_own) @ mask.to_world
    exact = to_voxels.round() + 0.0
    to_voxels = exact if np.allclose(to_voxels, exact, atol=1e-3) else to_voxels
    return vote(Image(mask.voxels, grid.to_world @ to_voxels), grid, transform.on(reference.grid))


def process(
    folder: Path,
    key: str,
    settings: Settings,
    subject: Subject,
    pins: tuple[Pin, ...],
    stages: list[Stage],
) -> dict[str, str]:
    """Do these of a subject's stages. Gives a "fault" if its scan has a plain one."""
    template, name, metric = _template(folder, key), subject.id, Metric(settings.metric)
    layout = template.layout
    if stages != [Stage.WARPING]:
        scan = template.scan_of(subject)
    if Stage.REGISTRATION in stages:
        (moving, to_own), pairs = _working(subject, subject.matched(scan)), _pairs(pins)
        pairs = Pins(pairs.fixed, apply_affine(np.linalg.inv(to_own), pairs.moving))
        transform = register_near(template.focus, moving, metric, pairs, _inside(subject, to_own))
        transform = Transform(to_own @ transform.affine, transform.spline)
        write_transform(transform, layout.transform(name))
    else:
        transform = read_transform(layout.transform(name))
    warped = transform.warp(template.surface)
    if Stage.WARPING in stages:
        write_mesh(warped, layout.warped(name))
    if Stage.REFINEMENT in stages:
        mesh = refined(warped, scan, template.boundary) if settings.refine else warped
        mesh = _through(mesh, template, _pairs([pin for pin in pins if pin.held]))
        write_mesh(mesh, layout.mesh(name))
        write_array(_signs(template, scan, transform, warped, mesh, metric), layout.signs(name))
    if Stage.REGISTRATION not in stages or pins:
        return {}
    if not (subject.box or subject.point) and is_uncropped(scan.grid, template.reference.grid):
        return {"fault": "The scan is much larger than the others. Give it a box or a point."}
    return {"fault": fault} if (fault := subject.missed_by(warped)) else {}


def find_fault(folder: Path, key: str, metric: str, subject: Subject) -> str:
    return advice(better_flip(_template(folder, key).reference, subject.matched(), Metric(metric)))


def _working(subject: Subject, matched: Image) -> tuple[Pyramid, Array]:
    """What is registered, and the matrix from its space to the subject's own."""
    tidy = matched.tidied()
    return Pyramid(tidy), subject.reflection @ matched.to_world @ tidy.grid.to_index


def _inside(subject: Subject, to_own: Array) -> Array | None:
    return apply_affine(np.linalg.inv(to_own), np.array(subject.point)) if subject.point else None


def _pairs(pins: Sequence[Pin]) -> Pins:
    return Pins(*np.reshape([(pin.mean, pin.subject) for pin in pins], (-1, 2, 3)).swapaxes(0, 1))


def _through(mesh: Mesh, template: Template, pins: Pins) -> Mesh:
    if not pins:
        return mesh
    distances = np.linalg.norm(template.surface.vertices[:, None] - pins.fixed, axis=2)
    reach_mm = HELD_REACH_VOXELS * template.reference.spacing_mm
    return held(mesh, distances.argmin(axis=0), pins.moving, reach_mm)


def _signs(
    template: Template, scan: Image, transform: Transform, warped: Mesh, mesh: Mesh, metric: Metric
) -> Array:
    surface, near = template.surface, template.focus.near
    mismatch, _ = local_mismatch(near.image, scan.at(transform.on(near.grid)), metric)
    found = shape_signs(surface, warped, mesh, near.spacing_mm) | template.boundary.signs(
        scan, mesh
    )
    found["mismatch"] = mismatch.at(surface.vertices.T)
    signs = np.zeros(len(surface.vertices), SIGNS)
    for name, values in found.items():
        signs[name] = values
    return signs
