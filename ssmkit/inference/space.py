"""Finds the normalised space of a set of examples, and the mean surface in it."""

from collections.abc import Iterable, Mapping
from functools import partial

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array, affine_matrix, apply_affine
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image
from ssmkit.geometry.mesh import Mesh
from ssmkit.geometry.solids import filled
from ssmkit.inference.examples import Example
from ssmkit.inference.normalisation import ByLandmarks, ByRegistration, unwarped
from ssmkit.registration.intensity import normalised
from ssmkit.registration.level import Pyramid, Reference, sampled, working_spacing
from ssmkit.registration.mean import Each, mean_image
from ssmkit.registration.pairwise import register_whole
from ssmkit.registration.similarity import Metric
from ssmkit.shape.procrustes import aligned, superimposing

ROUGH_SHRINK = 2  # the first carrying of the surfaces only has to show where to look
UNSCANNED_WEIGHT = 0.01  # where no scan reaches, their borders continue
DOMAIN_MARGIN = 0.5  # of the surfaces' extent, to hold the patches and the scans that differ


def by_registration(examples: Mapping[str, Example], each: Each) -> ByRegistration:
    """The cohort's mean image, averaged once more with all attention on the structure."""
    mean = mean_image({name: e.scan for name, e in examples.items()}, each=each)
    reference = Reference.of(mean.image)
    carried = each({name: partial(_carried, reference, examples[name]) for name in mean.members})
    surfaces = dict(carried)
    rough = ByRegistration(mean.image, majority(surfaces.values(), reference.grid))
    seen = each({name: partial(_seen, rough, examples[name]) for name in surfaces})
    total, weight = np.asarray(sum(sample for _, sample in seen))
    return ByRegistration(rough.outline.with_voxels(total / weight), rough.outline)


def by_landmarks(examples: Mapping[str, Example], finest_mm: float) -> ByLandmarks:
    sets = [np.asarray(example.landmarks) for example in examples.values()]
    mean = aligned(np.array(sets), scaling=True).mean(axis=0)
    moved = [
        apply_affine(superimposing(own, mean, scaling=True), example.outline.smooth.vertices)
        for own, example in zip(sets, examples.values(), strict=True)
    ]
    low, high = np.median([(points.min(axis=0), points.max(axis=0)) for points in moved], axis=0)
    extent = high - low + DOMAIN_MARGIN * (high - low).max()
    domain = Grid.covering((low + high) / 2, extent, working_spacing(high - low, finest_mm))
    return ByLandmarks(mean, domain)


def majority(meshes: Iterable[Mesh], grid: Grid) -> Image:
    """The share of `meshes` that hold each voxel, counted on eight points of it."""
    halving = affine_matrix(np.eye(3) / 2, np.full(3, -0.25))
    fine = Grid(tuple(2 * size for size in grid.shape), grid.to_world @ halving)
    votes, count = np.zeros(fine.shape, np.uint16), 0
    for mesh in meshes:
        votes += filled(mesh, fine).voxels
        count += 1
    nx, ny, nz = grid.shape
    totals: Array = votes.reshape(nx, 2, ny, 2, nz, 2).sum(axis=(1, 3, 5))
    if totals.max() <= 4 * count:
        raise InputError(
            "The surfaces do not overlap once their scans are aligned. Check that each is of the "
            "same structure, and belongs to its scan."
        )
    return Image((totals / (8 * count)).astype(np.float32), grid.to_world)


def _carried(reference: Reference, example: Example) -> Mesh:
    moving = Pyramid(normalised(example.scan()))
    transform = register_whole(reference, moving, Metric.CORRELATION, ROUGH_SHRINK)
    return unwarped(transform, example.outline.smooth)


def _seen(normaliser: ByRegistration, example: Example) -> Array:
    """(2, *grid.shape) the normalised scan times its weight, and that weight."""
    scan, grid = example.scan(), normaliser.domain
    image, covered = sampled(normalised(scan), grid, normaliser.transform(scan, None).on(grid))
    weight = covered + UNSCANNED_WEIGHT
    return np.stack([image.voxels * weight, weight])
