"""From a drawing to a mask."""

from collections.abc import Sequence

import numpy as np

from ssmkit.geometry.arrays import Array, apply_affine
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image
from ssmkit.segmentation.outlining.drawing import Contour, Drawing, Mode
from ssmkit.segmentation.outlining.plane import Plane, to_pixels, voxel_mm
from ssmkit.segmentation.outlining.section import filled
from ssmkit.segmentation.outlining.snapping import snapped
from ssmkit.segmentation.outlining.stack import Stack

EVENING_VOXELS = 0.8  # the scale of the creases that a hand's errors leave between slices
OBLIQUE_ZOOM = 4  # an oblique slice's voxels fall between pixels, so its raster is this much finer


def mask_of(drawing: Drawing, image: Image, snap: bool = True) -> Image:
    """The drawing as 0 and 1 (uint8) on `image`'s grid.

    A slice with an adding contour is a whole cross-section. The slices between those are
    interpolated, and with `snap` drawn to the image's edges. A slice with only subtracting
    contours cuts them out of the result, on that slice alone.
    """
    grid, slices = image.grid, drawing.slices(image.grid)
    sections = [group for group in slices if _adds(group)]
    slabs = {id(group): _slab(group[0].plane, grid) for group in slices}
    mask = np.zeros(grid.shape, np.uint8)
    if len(sections) > 1:
        field = _evened(image.with_voxels(_interpolated(sections, grid)))
        if snap:
            drawn = np.zeros(grid.shape, bool)
            for group in sections:
                drawn[slabs[id(group)]] = True
            field = snapped(image.with_voxels(field), image, drawn)
        mask[field < 0] = 1
    for group in slices:
        cells = slabs[id(group)]
        if _adds(group):
            mask[cells] = _inside(group, cells, grid)
        else:
            for contour in group:
                mask[enclosed_voxels(contour, grid)] = 0
    return image.with_voxels(mask)


def enclosed_voxels(contour: Contour, grid: Grid) -> tuple[Array, ...]:
    """The indices of the voxels within `contour` on its own slice, whatever its mode."""
    cells = _slab(contour.plane, grid)
    inside = _inside([Contour(contour.plane, contour.points)], cells, grid)
    return tuple(index[inside] for index in cells)


def _adds(group: Sequence[Contour]) -> bool:
    return any(contour.mode is Mode.ADD for contour in group)


def _slab(plane: Plane, grid: Grid) -> tuple[Array, ...]:
    """The indices of a slice's voxels: the nearest in each column that runs through it."""
    rise = np.array(plane.normal) @ grid.to_world[:3, :3]
    axis = int(np.abs(rise).argmax())
    index = np.indices([1 if k == axis else n for k, n in enumerate(grid.shape)]).reshape(3, -1)
    index[axis] = np.floor(0.5 - (plane.heights_mm(grid.origin) + rise @ index) / rise[axis])
    return tuple(index[:, (index[axis] >= 0) & (index[axis] < grid.shape[axis])])


def _inside(group: Sequence[Contour], cells: tuple[Array, ...], grid: Grid) -> Array:
    raster = group[0].plane.raster(grid, voxel_mm(grid), grid.corners)
    pixels = to_pixels(raster, apply_affine(grid.to_world, np.transpose(cells)))
    zoom = 1 if np.allclose(pixels, pixels.round(), atol=1e-3) else OBLIQUE_ZOOM
    return np.asarray(filled(group, raster, zoom)[tuple((zoom * pixels.T).round().astype(int))])


def _interpolated(sections: Sequence[Sequence[Contour]], grid: Grid) -> Array:
    """Signed distances at every voxel. Each orientation has the most say close to its slices."""
    families: list[list[Sequence[Contour]]] = []
    for group in sections:
        for family in families:
            if family[0][0].plane.is_parallel_to(group[0].plane):
                family.append(group)
                break
        else:
            families.append([group])
    stacks = [Stack.of(family, grid) for family in families]
    if len(stacks) == 1:
        return stacks[0].field(grid, crossed=False)
    weights = [(stack.clearances_mm(grid) + 0.1 * voxel_mm(grid)) ** -3 for stack in stacks]
    fields = [stack.field(grid, crossed=True) for stack in stacks]
    return np.asarray(np.average(fields, axis=0, weights=weights))


def _evened(field: Image) -> Array:
    """Smoothed, with the smoothed residual added back so that thin parts do not shrink."""
    sigma_mm = EVENING_VOXELS * voxel_mm(field.grid)
    once = field.smoothed(sigma_mm).voxels
    return np.asarray(once + field.with_voxels(field.voxels - once).smoothed(sigma_mm).voxels)
