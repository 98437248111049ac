"""Scans and label images: NIfTI, NRRD and MetaImage."""

import gzip
import math
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import SimpleITK as sitk

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array, affine_matrix
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image
from ssmkit.io.files import existing, replacing

EXTENSIONS = (".nii.gz", ".nii", ".seg.nrrd", ".nrrd", ".nhdr", ".mha", ".mhd")
FEWEST_SLICES = 4


def image_name(path: Path) -> str | None:
    """The file's name without its extension, or None if that is not an image's."""
    endings = (ending for ending in EXTENSIONS if path.name.lower().endswith(ending))
    return next((path.name[: -len(ending)] for ending in endings), None)


def image_path(path: Path | str) -> Path:
    if image_name(Path(path)) is None:
        raise InputError(f"{Path(path).name} must end as an image does: {', '.join(EXTENSIONS)}.")
    return Path(path)


def read_grid(path: Path | str) -> Grid:
    """Where an image's voxels lie, from its header alone."""
    reader = _opened(existing(path))
    return Grid(reader.GetSize(), _to_world(reader))


def read_image(path: Path | str) -> Image:
    """A grey 3D image. Voxels that hold no number get the lowest value that there is."""
    path = existing(path)
    image = _read(path)
    voxels = image.voxels
    if voxels.ndim > 3:
        raise InputError(f"{path.name} has several values a voxel. Save it as a grey image.")
    if min(voxels.shape) < FEWEST_SLICES:
        size = " x ".join(map(str, voxels.shape))
        raise InputError(f"{path.name} is only {size} voxels. Give the whole 3D scan.")
    if voxels.dtype.kind == "f" and not (known := np.isfinite(voxels)).all():
        voxels[~known] = voxels[known].min() if known.any() else 0
    if voxels.min() == voxels.max():
        raise InputError(f"{path.name} is blank: every voxel is {voxels.min():g}.")
    return image


def read_mask(path: Path | str) -> Image:
    """1 wherever a label image, or any layer of a Slicer segmentation, holds a label."""
    path = existing(path)
    labels = _read(path)
    values = np.nan_to_num(labels.voxels)
    if values.min() < -0.5 or (values.max() > 1.5 and np.abs(values - values.round()).max() > 0.01):
        raise InputError(f"{path.name} holds intensities, not labels. Give a segmentation.")
    inside = values > 0.5
    if not inside.any():
        raise InputError(
            f"{path.name} is empty: no voxel is labelled. Outline the structure first."
        )
    return labels.with_voxels(np.asarray(inside.any(axis=3) if inside.ndim == 4 else inside, "u1"))


def write_image(image: Image, path: Path | str) -> None:
    """Labels are compressed; scans would take long and shrink little."""
    if image_path(path).suffix.lower() in (".nhdr", ".mhd"):
        raise InputError(f"Save {Path(path).name} as one file: .nrrd, .nii.gz or .mha.")
    with replacing(path) as partial:
        sitk.WriteImage(to_itk(image), str(partial), image.voxels.dtype == np.uint8, 1)


def from_itk(image: sitk.Image) -> Image:
    return Image(sitk.GetArrayFromImage(image).swapaxes(0, 2), _to_world(image))


def to_itk(image: Image) -> sitk.Image:
    grid = image.grid
    result = sitk.GetImageFromArray(np.ascontiguousarray(image.voxels.T))
    result.SetOrigin(grid.origin.tolist())
    result.SetSpacing(grid.spacing_mm.tolist())
    result.SetDirection((grid.to_world[:3, :3] / grid.spacing_mm).ravel().tolist())
    return result


def _to_world(image: sitk.Image | sitk.ImageFileReader) -> Array:
    linear = np.reshape(image.GetDirection(), (3, 3)) * image.GetSpacing()
    return affine_matrix(linear, np.array(image.GetOrigin()))


def _opened(path: Path) -> sitk.ImageFileReader:
    reader = sitk.ImageFileReader()
    reader.SetFileName(str(path))
    with _naming_damage(path):
        reader.ReadImageInformation()
    if reader.GetDimension() != 3:
        raise InputError(f"{path.name} is a {reader.GetDimension()}D image. Give one 3D volume.")
    return reader


def _read(path: Path) -> Image:
    reader = _opened(path)
    with _naming_damage(path), ExitStack() as stack:
        if reader.HasMetaDataKey("vox_offset"):
            _require_whole_nifti(reader, path)
        if path.suffix == ".gz" and path.with_suffix("").exists():
            # Asked for scan.nii.gz, ITK would read the voxels of a scan.nii beside it.
            reader.SetFileName(str(shutil.copy(path, stack.enter_context(TemporaryDirectory()))))
        return from_itk(reader.Execute())


def _require_whole_nifti(reader: sitk.ImageFileReader, path: Path) -> None:
    """ITK reads a NIfTI file that was cut short as if the rest were zeros."""
    offset, bits = (int(float(reader.GetMetaData(key))) for key in ("vox_offset", "bitpix"))
    needed = offset + math.prod(reader.GetSize()) * bits // 8
    with path.open("rb") as file:
        length = file.seek(-4, os.SEEK_END) + 4
        stated = int.from_bytes(file.read(), "little")
    if path.suffix.lower() == ".gz":
        with gzip.open(path) as unpacked:
            # A whole gzip file ends with its unpacked length, which spares unpacking it twice.
            length = stated if stated == needed else unpacked.seek(needed)
    if length < needed:
        raise EOFError


@contextmanager
def _naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, EOFError, gzip.BadGzipFile, zlib.error):
        raise InputError(
            f"{path.name} cannot be read: it is damaged, or not a NIfTI, NRRD or MetaImage file. "
            "Save or copy it again."
        ) from None
