"""Image files through SimpleITK, with guards where it would misread one without a word."""

import errno
import gzip
import math
import os
import shutil
import zlib
from collections.abc import Callable, Iterator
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
DETACHED = (".nhdr", ".mhd")  # headers whose voxels are in another file
MOST_VOXELS = 2**30
SPACING_MM = (1e-5, 1e3)
PERMISSIVE = "ITK_NIFTI_SFORM_PERMISSIVE"


def image_ending(path: Path) -> str | None:
    return next((ending for ending in EXTENSIONS if path.name.lower().endswith(ending)), None)


def from_itk(image: sitk.Image) -> Image:
    return Image(sitk.GetArrayFromImage(image).swapaxes(0, 2), to_world(image))


def to_itk(image: Image) -> sitk.Image:
    grid = image.grid
    result = sitk.GetImageFromArray(np.ascontiguousarray(image.voxels.T))
    result.SetOrigin(grid.origin.tolist())
    result.SetSpacing(grid.spacing_mm.tolist())
    result.SetDirection((grid.to_world[:3, :3] / grid.spacing_mm).ravel().tolist())
    return result


def to_world(image: sitk.Image | sitk.ImageFileReader) -> Array:
    linear = np.reshape(image.GetDirection(), (image.GetDimension(), -1)) * image.GetSpacing()
    return affine_matrix(linear[:3, :3], np.array(image.GetOrigin()[:3]))


def checked_grid(grid: Grid, name: str, values_a_voxel: int = 1) -> Grid:
    """Called on a header, before any memory is asked for."""
    if math.prod(grid.shape) * values_a_voxel > MOST_VOXELS:
        size = " x ".join(map(str, grid.shape))
        raise InputError(f"{name} claims {size} voxels, and the limit is {MOST_VOXELS:,}. Crop it.")
    spacing = grid.spacing_mm
    sound = (
        np.isfinite(grid.to_world).all()
        and ((spacing > SPACING_MM[0]) & (spacing < SPACING_MM[1])).all()
    )
    if not sound or abs(np.linalg.det(grid.to_world)) < 0.1 * spacing.prod():
        raise InputError(f"{name} has an impossible voxel size or orientation. Save it again.")
    return grid


class ImageFile:
    """An open file: its `grid` and header now, and its voxels on request."""

    def __init__(self, reader: sitk.ImageFileReader, name: str) -> None:
        self._reader, size = reader, reader.GetSize()
        if len(size) < 3 or math.prod(size[3:]) > 1:
            remedy = "Give the whole 3D scan" if len(size) < 3 else "Save one of its 3D volumes"
            raise InputError(f"{name} is a {len(size)}D image. {remedy}.")
        matrix = to_world(reader)
        if self.field("ITK_sform_corrected") == "YES":
            # ITK has squared up a sheared header. The shear is real, as from a tilted gantry.
            rows = [self.field(f"srow_{axis}").split() for axis in "xyz"]
            matrix[:3] = np.array(rows, float) * [[-1], [-1], [1]]
        self.grid = checked_grid(Grid(size[:3], matrix), name, reader.GetNumberOfComponents())

    def field(self, key: str) -> str:
        return str(self._reader.GetMetaData(key)) if self._reader.HasMetaDataKey(key) else ""

    def image(self) -> Image:
        """With a fourth axis if a voxel has several values."""
        if self.field("vox_offset"):
            self._require_whole_nifti()
        read = sitk.GetArrayFromImage(self._reader.Execute())
        voxels = read.reshape(*self.grid.shape[::-1], -1).swapaxes(0, 2)
        return Image(voxels[..., 0] if voxels.shape[3] == 1 else voxels, self.grid.to_world)

    def _require_whole_nifti(self) -> None:
        """ITK reads a NIfTI file that was cut short as if the rest were zeros."""
        path = Path(self._reader.GetFileName())
        offset, bits = (int(float(self.field(key))) for key in ("vox_offset", "bitpix"))
        needed = offset + math.prod(self.grid.shape) * bits // 8
        with path.open("rb") as file:
            length = file.seek(-4, os.SEEK_END) + 4
            stated = int.from_bytes(file.read(), "little")
        if path.suffix == ".gz":
            with gzip.open(path) as unpacked:
                # A whole gzip file ends with its unpacked length, which spares unpacking it twice.
                length = stated if stated == needed else unpacked.seek(needed)
        if length < needed:
            raise EOFError


@contextmanager
def opened(path: Path | str) -> Iterator[ImageFile]:
    path = existing(path)
    ending, reader = image_ending(path) or path.suffix, sitk.ImageFileReader()
    reader.SetFileName(str(path))
    with ExitStack() as stack:
        stack.enter_context(_permitting_shear())
        # Asked for scan.nii.gz, ITK reads the voxels of a scan.nii beside it.
        has_namesake = ending == ".nii.gz" and path.with_suffix("").exists()
        if ending in DETACHED:
            reader.SetImageIO("MetaImageIO" if ending == ".mhd" else "NrrdImageIO")
        elif has_namesake or not path.name.endswith(ending):
            plain = Path(stack.enter_context(TemporaryDirectory()), f"image{ending}")
            reader.SetFileName(str(shutil.copyfile(path, plain)))
        try:
            reader.ReadImageInformation()
            yield ImageFile(reader, path.name)
        except (RuntimeError, EOFError, gzip.BadGzipFile, zlib.error):
            raise InputError(
                f"{path.name} cannot be read: it is damaged, or not a NIfTI, NRRD or MetaImage "
                "file. Save or copy it again."
            ) from None


def write_with(write: Callable[[Path], object], path: Path | str) -> None:
    """ITK tells of a full disk with a RuntimeError, or leaves a short file."""
    with replacing(path) as partial:
        try:
            write(partial)
        except (RuntimeError, InputError):
            raise OSError(errno.ENOSPC, "writing failed, and the disk may be full", path) from None


@contextmanager
def _permitting_shear() -> Iterator[None]:
    """And keeping paths out of the log. Only for a moment, as Slicer shares these settings."""
    was_set, warned = PERMISSIVE in os.environ, sitk.ProcessObject.GetGlobalWarningDisplay()
    sitk.ProcessObject.SetGlobalWarningDisplay(False)
    os.environ.setdefault(PERMISSIVE, "ON")
    try:
        yield
    finally:
        sitk.ProcessObject.SetGlobalWarningDisplay(warned)
        if not was_set:
            os.environ.pop(PERMISSIVE, None)
