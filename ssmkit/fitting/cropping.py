"""Turns a point in an uncropped scan into a box, as a model seeks the structure at the centre."""

from dataclasses import replace

import numpy as np

from ssmkit.geometry.arrays import Array, apply_affine
from ssmkit.geometry.mesh import Mesh
from ssmkit.inference.normalisation import ByRegistration
from ssmkit.registration.intensity import normalised
from ssmkit.registration.level import Pyramid
from ssmkit.registration.pairwise import register_near
from ssmkit.registration.similarity import Metric
from ssmkit.study.subject import Subject
from ssmkit.study.tasks import POINT_CROP

MARGIN = 0.15  # of a surface's length: room for the patches, and little of the neighbours


def around_surface(subject: Subject, surface: Mesh) -> Subject:
    low, high = surface.vertices.min(axis=0), surface.vertices.max(axis=0)
    return _boxed(subject, (low + high) / 2, high - low + 2 * MARGIN * (high - low).max())


def around_point(subject: Subject, normaliser: ByRegistration) -> Subject:
    """With a box of the mean image's size, on the structure that holds the subject's point."""
    domain = normaliser.domain
    scan = subject.matched(subject.scan(POINT_CROP * domain.extent_mm.max()))
    point = apply_affine(subject.reflection, np.array(subject.point))
    moving = Pyramid(normalised(scan))
    found = register_near(normaliser.focus, moving, Metric.CORRELATION, inside=point)
    centre = apply_affine(subject.reflection @ found.affine, domain.centre)
    return _boxed(subject, centre, domain.extent_mm)


def _boxed(subject: Subject, centre: Array, extent_mm: Array) -> Subject:
    return replace(subject, box=(*(centre - extent_mm / 2), *(centre + extent_mm / 2)))
