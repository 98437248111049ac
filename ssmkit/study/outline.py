"""The segmentation of the mean image: read, checked, saved and never lost."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import apply_affine
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image
from ssmkit.io.files import fingerprint, replacing
from ssmkit.io.images import read_grid, read_image, read_mask, write_image
from ssmkit.study.layout import Layout
from ssmkit.study.subject import Subject

LEAST_INSIDE = 0.8  # of an outline; a tip may leave the image, but not the bulk
MOST_FILLED = 0.9  # of the image; more is the image itself, given by mistake


def share_inside(mask: Image, grid: Grid) -> float:
    labelled = np.argwhere(mask.voxels)
    sample = labelled[:: len(labelled) // 5000 + 1]
    return float(grid.contains(apply_affine(mask.to_world, sample)).mean())


def require_on_scan(label: Image, path: Path, subject: Subject) -> None:
    if subject.path.exists() and share_inside(label, read_grid(subject.path)) < LEAST_INSIDE:
        raise InputError(
            f"{path.name} does not lie on the scan of {subject.id}. Check that it is that "
            "subject's label."
        )


def placed(path: Path, mean: Grid, segments: Sequence[str] = ()) -> Image:
    """A segmentation file on the mean image's grid, from 0 outside to 1 inside."""
    mask = read_mask(path, segments)
    if (inside := share_inside(mask, mean)) < LEAST_INSIDE:
        raise InputError(
            f"{path.name} does not lie on the mean image: {1 - inside:.0%} of it is outside. Draw "
            "it on template/mean.nrrd. If it was drawn on a subject's scan, use --label ID=FILE."
        )
    if not mask.grid.matches(mean):
        mask = mask.cropped(mask.bounds(0), 0).padded(1).resampled(mean)
    if not (mask.voxels > 0.5).any():
        raise InputError(f"{path.name} holds nothing as thick as a voxel of the mean image.")
    if mask.voxels.mean() > MOST_FILLED:
        raise InputError(f"{path.name} fills the mean image. Give the structure's segmentation.")
    return Image(mask.voxels.astype(np.float32), mean.to_world)


def read_outline(layout: Layout, mean: Grid) -> Image:
    """The study's outline, finer than a voxel wherever its shares still agree with it."""
    outline = placed(layout.segmentation, mean)
    if not layout.shares.exists() or not (shares := read_image(layout.shares)).grid.matches(mean):
        return outline
    fine = shares.voxels / np.float32(255)
    return outline.with_voxels(
        np.where((fine > 0.5) == (outline.voxels > 0.5), fine, outline.voxels)
    )


def write_outline(layout: Layout, outline: Image) -> None:
    shares = np.rint(outline.voxels * 255.0).astype(np.uint8)
    if np.isin(shares, (0, 255)).all():
        layout.shares.unlink(missing_ok=True)
    else:
        write_image(outline.with_voxels(shares), layout.shares)
    write_image(outline.with_voxels((shares > 127).astype(np.uint8)), layout.segmentation)


def earlier_means(layout: Layout) -> dict[str, Path]:
    return {fingerprint(path): path for path in layout.earlier.glob(f"*/{layout.mean.name}")}


def archive(layout: Layout) -> Path:
    """Copy the outline, with the mean image that it fits, to a folder that is named for them."""
    files = [path for path in (layout.mean, layout.segmentation, layout.shares) if path.exists()]
    folder = layout.earlier / "".join(fingerprint(path)[:6] for path in files[:2])
    for path in files:
        with replacing(folder / path.name) as partial:
            shutil.copyfile(path, partial)
    return folder
