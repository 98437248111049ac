"""Moves the interpolated surface to where the image looks as it does on the drawn slices."""

import numpy as np
from scipy.spatial import KDTree

from ssmkit.geometry.arrays import Array, along_axes, apply_affine, gaussian_rows, unit
from ssmkit.geometry.image import Image
from ssmkit.segmentation.outlining.plane import voxel_mm

STEP_VOXELS = 0.75  # between the samples of a profile
PROFILE_STEPS = 2  # to each side of the boundary: enough to tell a cortex's two faces apart
SEARCH_STEPS = 3  # to each side; interpolation is seldom further out
TEACHERS = 8  # drawn points that a profile is averaged over, to even out the hand's errors
FACING_VOXELS = 6.0  # a teacher that faces 60 degrees away counts as this much further off
SHIFT_VOXELS = 1.0  # the expected error of interpolation; larger shifts need better evidence
EVIDENCE = 2.0  # how many independent samples a profile is worth
NOISE_FLOOR = 0.05  # of the profiles' contrast, so that teachers who agree are not infallible
SPREAD_VOXELS = 1.0  # shifts are averaged over this much surface


def snapped(field: Image, image: Image, drawn: Array) -> Array:
    """`field`'s signed distances, corrected by `image`. `drawn` marks the drawn slices' voxels."""
    voxel = voxel_mm(image.grid)
    cells, points, normals, slopes = _surface(field)
    taught = drawn[cells]
    if taught.all() or taught.sum() < TEACHERS:
        return field.voxels
    steps = np.arange(-PROFILE_STEPS - SEARCH_STEPS, PROFILE_STEPS + SEARCH_STEPS + 1, dtype="f4")
    profiles = image.at(points.T[..., None] + normals.T[..., None] * (steps * STEP_VOXELS * voxel))
    places = np.hstack([points, normals * FACING_VOXELS * voxel])
    _, teachers = KDTree(places[taught]).query(places, TEACHERS, eps=1)
    lessons = profiles[taught, SEARCH_STEPS:-SEARCH_STEPS]
    shifts = _best_shifts(profiles, lessons, teachers) * voxel
    # The drawn points are right by definition, so what the method would do to them is its bias.
    shifts -= shifts[taught][teachers].mean(axis=1)
    cells = tuple(index[~taught] for index in cells)
    shifts, slopes = shifts[~taught], slopes[~taught]
    return np.asarray(field.voxels - _spread(shifts * slopes, cells, field))


def _surface(field: Image) -> tuple[tuple[Array, ...], Array, Array, Array]:
    """The inside voxels at the boundary; and for each the zero level's point, normal and slope."""
    inside = np.pad(field.voxels < 0, 1, "edge")
    buried = np.logical_and.reduce([np.roll(inside, s, axis) for s in (-1, 1) for axis in range(3)])
    cells = np.nonzero((inside & ~buried)[1:-1, 1:-1, 1:-1])
    index = np.array(cells, np.float32)
    sampler = field.sampler
    rises = [sampler.values((index.T + s).T) - sampler.values((index.T - s).T) for s in np.eye(3)]
    gradients = np.transpose(rises) / 2 @ field.grid.to_index[:3, :3]
    normals, slopes = unit(gradients), np.linalg.norm(gradients, axis=1)
    depths = np.minimum(
        -field.voxels[cells] / np.maximum(slopes, 1e-6), field.grid.spacing_mm.max()
    )
    points = apply_affine(field.to_world, index.T) + normals * depths[:, None]
    return cells, points.astype("f4"), normals.astype("f4"), slopes


def _best_shifts(profiles: Array, lessons: Array, teachers: Array) -> Array:
    """The posterior mean of each point's outward shift in voxels, damped where no edge shows."""
    taught = lessons[teachers.T]
    expected, scatter = taught.mean(axis=0), taught.var(axis=0)
    noise = scatter + (NOISE_FLOOR * np.ptp(lessons, axis=1).mean()) ** 2 + 1e-20
    windows = np.lib.stride_tricks.sliding_window_view(profiles, lessons.shape[1], axis=1)
    misfit = ((windows - expected[:, None]) ** 2 / noise[:, None]).mean(axis=2)
    # Where even the best shift fits badly, the lesson does not apply, and counts for less.
    misfit /= np.maximum(misfit.min(axis=1, keepdims=True), 1)
    shifts = np.arange(-SEARCH_STEPS, SEARCH_STEPS + 1, dtype="f4") * STEP_VOXELS
    energy = EVIDENCE * misfit + (shifts / SHIFT_VOXELS) ** 2
    weights = np.exp(-0.5 * (energy - energy.min(axis=1, keepdims=True)))
    contrast = expected.var(axis=1)
    edgelike = contrast / (contrast + scatter.mean(axis=1) + 1e-20)
    return np.asarray(edgelike * (weights @ shifts) / weights.sum(axis=1))


def _spread(values: Array, cells: tuple[Array, ...], field: Image) -> Array:
    """A volume that holds the local mean of `values` near `cells`, and 0 far from them."""
    sparse = np.zeros((2, *field.voxels.shape), np.float32)
    sparse[0][cells], sparse[1][cells] = values, 1
    sigmas = SPREAD_VOXELS * voxel_mm(field.grid) / field.grid.spacing_mm
    rows = [
        gaussian_rows(np.arange(n), n, s) for n, s in zip(sparse.shape[1:], sigmas, strict=True)
    ]
    total, weight = along_axes(rows, sparse)
    return np.asarray(total / (weight + 1e-3))
