"""A DICOM series, placed by each slice's own position.

SimpleITK's series reader assumes even steps and no gantry tilt. No message here names the folder or
a file in it, as those names often hold the patient's.
"""

import math
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array, affine_matrix
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image
from ssmkit.io.itk import checked_grid, to_world

NAME = "The DICOM series"
SERIES, INSTANCE, POSITION = "0020|000e", "0008|0018", "0020|0032"
IMAGE_CLASSES = tuple(
    f"1.2.840.10008.5.1.4.1.1.{kind}".encode() for kind in (2, 4, 128)
)  # CT, MR, PET
PIXEL_DATA = re.compile(rb"\xe0\x7f\x10\x00(?:O[BW]\0\0)?(....)", re.DOTALL)  # tag, then length
EVEN = 0.02  # of a step; positions are rounded in the files
LARGEST_GAP = 3.5  # times the median step


def is_dicom(path: Path) -> bool:
    if not path.is_file() or path.name.startswith(".") or path.name.upper() == "DICOMDIR":
        return False
    with path.open("rb") as file:
        return file.read(132)[128:] == b"DICM" or path.suffix.lower() in (".dcm", ".ima")


@dataclass(frozen=True, eq=False)
class Series:
    """`places` says where each of `slices` lies along the third axis of `grid`, as an index."""

    slices: list[sitk.ImageFileReader]
    places: Array
    grid: Grid

    def image(self) -> Image:
        if not all(map(_is_whole, self.slices)):
            raise _damaged()
        try:
            stack = np.concatenate([sitk.GetArrayFromImage(one.Execute()) for one in self.slices])
        except RuntimeError:
            raise _damaged() from None
        if len(self.slices) > 1 and not np.array_equal(self.places, np.arange(len(stack))):
            wanted = np.interp(np.arange(self.grid.shape[2]), self.places, np.arange(len(stack)))
            even = np.empty((len(wanted), *stack.shape[1:]), np.float32)
            for plane, place in zip(even, wanted, strict=True):
                below = min(int(place), len(stack) - 2)
                plane[:] = (below + 1 - place) * stack[below] + (place - below) * stack[below + 1]
            stack = even
        return Image(stack.swapaxes(0, 2), self.grid.to_world)


def open_series(path: Path) -> Series:
    """Of a folder, or of one file that holds all the slices."""
    files = filter(is_dicom, sorted(path.iterdir()) if path.is_dir() else [path])
    slices = _one_series([header for file in files if (header := _header(file))])
    first = to_world(slices[0])
    if len(slices) == 1:
        return Series(slices, np.zeros(1), checked_grid(Grid(slices[0].GetSize(), first), NAME))
    if any(one.GetSize()[2] > 1 for one in slices):
        raise InputError(f"{NAME} has several 3D volumes. Keep one in its folder.")
    if not all(one.HasMetaDataKey(POSITION) for one in slices):
        raise InputError(f"{NAME} does not say where its slices lie. Export the original series.")
    slices.sort(key=lambda one: float(np.dot(one.GetOrigin(), np.cross(*first[:3, :2].T))))
    origins = np.array([one.GetOrigin() for one in slices])
    places, step = _spaced(origins)
    # With a tilted gantry the step is not square to the slices, and the grid keeps that shear.
    matrix = affine_matrix(np.column_stack([first[:3, :2], step]), origins[0])
    shape = (*slices[0].GetSize()[:2], round(places[-1]) + 1)
    return Series(slices, places, checked_grid(Grid(shape, matrix), NAME))


def _header(file: Path) -> sitk.ImageFileReader | None:
    """None for a report or the like, which has no picture."""
    reader = sitk.ImageFileReader()
    reader.SetImageIO("GDCMImageIO")
    reader.SetFileName(str(file))
    try:
        reader.ReadImageInformation()
    except RuntimeError:
        with file.open("rb") as opened:
            start = opened.read(1024)
        if len(start) < 1024 or any(kind in start for kind in IMAGE_CLASSES):
            raise _damaged() from None
        return None
    return reader


def _is_whole(header: sitk.ImageFileReader) -> bool:
    """Slicer 5.10's GDCM fills up the pixels of a file that was cut short."""
    data = Path(header.GetFileName()).read_bytes()
    lengths = [math.prod(header.GetSize()) * width for width in (1, 2, 4)]
    claims = ((m.end(), int.from_bytes(m[1], "little")) for m in PIXEL_DATA.finditer(data))
    return all(start + length <= len(data) for start, length in claims if length in lengths)


def _one_series(headers: list[sitk.ImageFileReader]) -> list[sitk.ImageFileReader]:
    def field(one: sitk.ImageFileReader, key: str) -> str:
        return str(one.GetMetaData(key)) if one.HasMetaDataKey(key) else ""

    # A file that was copied twice is one slice.
    slices = list({(field(one, INSTANCE), one.GetOrigin()): one for one in headers}.values())
    if not slices:
        raise InputError("The folder holds no DICOM images. Choose the folder of one series.")
    counts = Counter(field(one, SERIES) for one in slices)
    if len(counts) > 1:
        raise InputError(
            f"The DICOM folder holds {len(counts)} series, of "
            f"{', '.join(map(str, sorted(counts.values())))} files. Put the one to use in a folder "
            "of its own, or load it in Slicer and add it from the scene."
        )
    plane = to_world(slices[0])[:3, :2]
    for one in slices:
        if one.GetSize()[:2] != slices[0].GetSize()[:2] or not np.allclose(
            to_world(one)[:3, :2], plane, atol=1e-3
        ):
            raise InputError(
                f"{NAME} has slices of different sizes or directions. Take out the scout images."
            )
    return slices


def _spaced(origins: Array) -> tuple[Array, Array]:
    """Each slice's place on an even stack, and that stack's step (3,)."""
    span, steps = origins[-1] - origins[0], np.linalg.norm(np.diff(origins, axis=0), axis=1)
    if steps.min() <= 0.01 * steps.mean():
        raise InputError(
            f"{NAME} has several images at one position, as a 4D scan does. Keep one phase or echo."
        )
    if steps.max() > LARGEST_GAP * np.median(steps):
        raise InputError(f"{NAME} has a gap of {steps.max():.0f} mm. Copy the missing slices.")
    shares = (origins - origins[0]) @ span / (span @ span)
    if np.abs(origins - origins[0] - np.outer(shares, span)).max() > 0.1 * np.median(steps):
        raise InputError("The slices of the DICOM series do not form one stack. Keep one of them.")
    count = len(steps)
    if np.abs(shares * count - np.arange(count + 1)).max() < EVEN:
        return np.arange(count + 1), span / count
    count = round(np.linalg.norm(span) / np.percentile(steps, 25))
    return shares * count, span / count


def _damaged() -> InputError:
    return InputError(f"{NAME} has a file that is damaged. Copy the series again.")
