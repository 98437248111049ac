"""Scans and label images: NIfTI, NRRD, MetaImage and DICOM."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path
from typing import TypeAlias

import numpy as np
import SimpleITK as sitk

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image
from ssmkit.io import dicom
from ssmkit.io.files import digest, fingerprint
from ssmkit.io.itk import DETACHED, image_ending, opened, to_itk, write_with
from ssmkit.io.itk import EXTENSIONS as EXTENSIONS

Segments: TypeAlias = str | int | Sequence[str | int]  # names or label values; none means all

FEWEST_SLICES = 4
LEAST_HU, PADDING_HU = -1100, -1400  # scanners fill what they did not see with -1500 or less
DATA_FILE = re.compile(r"^(?:ElementDataFile\s*=|data ?file:)(.*)$", re.MULTILINE)
MOST_LABELS = 1000


def image_name(path: Path) -> str | None:
    """The file's name without its extension, or None if that is not an image's."""
    ending = image_ending(path)
    return path.name[: -len(ending)] if ending else None


def image_path(path: Path | str) -> Path:
    if image_name(Path(path)) is None:
        raise InputError(f"{Path(path).name} must end as an image does: {', '.join(EXTENSIONS)}.")
    return Path(path)


def is_series(path: Path) -> bool:
    """Whether this is DICOM: a folder, or one file."""
    return path.is_dir() or (image_ending(path) is None and dicom.is_dicom(path))


def files_of(path: Path) -> list[Path]:
    """All that an image is read from."""
    if path.is_dir():
        return list(filter(dicom.is_dicom, sorted(path.iterdir())))
    if image_ending(path) in DETACHED:
        named = DATA_FILE.findall(os.fsdecode(path.read_bytes()))
        return [path, *filter(Path.is_file, (path.parent / name.strip() for name in named))]
    return [path]


def content_hash(path: Path) -> str:
    parts = sorted(set(map(fingerprint, files_of(path))))
    return parts[0] if len(parts) == 1 else digest(parts)


def read_grid(path: Path | str) -> Grid:
    """Where an image's voxels lie, from its header alone."""
    if is_series(Path(path)):
        return dicom.open_series(Path(path)).grid
    with opened(path) as file:
        return file.grid


def read_image(path: Path | str) -> Image:
    """A grey 3D image from a file or a DICOM folder, with NaN and CT padding filled in."""
    if is_series(path := Path(path).expanduser()):
        name, image = dicom.NAME, dicom.open_series(path).image()
    else:
        with opened(path) as file:
            name, image = Path(path).name, file.image()
    voxels = image.voxels
    if voxels.ndim > 3 or voxels.dtype.kind == "c":
        raise InputError(
            f"{name} has several values a voxel, as colour or 4D data does. Save one grey volume."
        )
    if min(voxels.shape) < FEWEST_SLICES:
        size = " x ".join(map(str, voxels.shape))
        raise InputError(f"{name} is only {size} voxels. Give the whole 3D scan.")
    _fill_unknown(voxels)
    if voxels.min() == voxels.max():
        raise InputError(f"{name} is blank: every voxel is {voxels.min():g}.")
    return image


@dataclass(frozen=True, eq=False)
class Labels:
    """`image` has a fourth axis of layers. `segments` has each one's name, layer and value."""

    name: str
    image: Image
    segments: list[tuple[str, int, int]]

    @property
    def names(self) -> list[str]:
        return [name for name, _, _ in self.segments]

    def mask(self, chosen: Sequence[str] = ()) -> Image:
        """1 in the segments with these names or label values, or in all."""
        inside = (
            np.zeros(self.image.voxels.shape[:3], bool) if chosen else self.image.voxels.any(axis=3)
        )
        for choice in chosen:
            wanted = choice.strip().casefold()
            found = [s for s in self.segments if s[0].casefold() == wanted]
            found = found or [s for s in self.segments if str(s[2]) == wanted]
            if len(found) != 1:
                raise InputError(
                    f'{self.name} has {"several" if found else "no"} segments "{choice}". '
                    f"Choose among: {', '.join(self.names)}."
                )
            inside |= self.image.voxels[..., found[0][1]] == found[0][2]
        if not inside.any():
            raise InputError(
                f"{self.name} is empty: no voxel is labelled. Outline the structure first."
            )
        return self.image.with_voxels(np.asarray(inside, np.uint8))


def read_labels(path: Path | str) -> Labels:
    """A label image of any type, or a Slicer segmentation with its layers and names."""
    name = Path(path).name
    with opened(path) as file:
        image = file.image()
        numbers = takewhile(lambda number: file.field(f"Segment{number}_ID"), count())
        headers = [
            [file.field(f"Segment{n}_{key}") for key in ("Name", "Layer", "LabelValue")]
            for n in numbers
        ]
    values = image.voxels.reshape(*image.voxels.shape[:3], -1)
    if values.dtype.kind == "f":
        values = np.nan_to_num(values, posinf=0, neginf=0)
        # Fractions up to 1 are a probability map, which rounding cuts at one half.
        if values.max() <= 1.01 or np.abs(values - values.round()).max() < 0.01:
            values = values.round().clip(-1, 2**30).astype(np.int32)
    present = [np.unique(layer[layer != 0]).tolist() for layer in np.moveaxis(values, 3, 0)]
    if values.dtype.kind not in "iu" or values.min() < 0 or max(map(len, present)) > MOST_LABELS:
        raise InputError(f"{name} holds intensities, not labels. Give a segmentation.")
    # Before layers were shared, Slicer gave each segment its own, with the value 1.
    names = {
        (layer or str(n), value or "1"): title for n, (title, layer, value) in enumerate(headers)
    }
    segments = [
        (names.get((str(layer), str(value)), str(value)), layer, value)
        for layer, found in enumerate(present)
        for value in found
    ]
    return Labels(name, image.with_voxels(values), segments)


def segment_choice(segments: Segments) -> tuple[str, ...]:
    return tuple(map(str, [segments] if isinstance(segments, str | int) else segments))


def read_mask(path: Path | str, segments: Sequence[str] = ()) -> Image:
    return read_labels(path).mask(segments)


def tell_of_several_labels(paths: Iterable[Path], tell: Callable[[str], None]) -> None:
    """Names the first of these surfaces that is a label image with more than one label."""
    for path in filter(image_name, paths):
        with suppress(InputError, OSError):  # told when the file is used
            if len(names := read_labels(path).names) > 1:
                tell(
                    f"All the labels in a file are taken together. In {path.name} they are: "
                    f"{', '.join(names)}. --segment chooses among them."
                )
                return


def write_image(image: Image, path: Path | str) -> None:
    """Labels are compressed; scans would take long and shrink little."""
    ending = image_ending(image_path(path))
    if ending in DETACHED or not str(path).endswith(str(ending)):
        raise InputError(f"Save {Path(path).name} as .nrrd, .nii.gz or .mha, in lower case.")

    def write(partial: Path) -> None:
        sitk.WriteImage(to_itk(image), str(partial), image.voxels.dtype == np.uint8, 1)
        with opened(partial) as written:
            written.image()

    write_with(write, path)


def _fill_unknown(voxels: Array) -> None:
    """With their known neighbours' mean, or else as dark as the scan's own darkest tissue.

    Left as they are, they would set the scan's contrast and be its strongest edge.
    """
    if voxels.min() > PADDING_HU and voxels.max() < np.inf:
        return
    unknown = ~np.isfinite(voxels) if voxels.dtype.kind == "f" else np.zeros(voxels.shape, bool)
    if (lowest := np.min(voxels, where=~unknown, initial=0)) <= PADDING_HU:
        below = voxels < LEAST_HU
        # Other data this low, such as phase, fills the range above its least value.
        if np.count_nonzero(below & (voxels > lowest)) < 0.02 * voxels.size:
            unknown |= below
    if not unknown.any():
        return
    known = voxels[~unknown]
    voxels[unknown] = np.percentile(known[:: len(known) // 100_000 + 1], 0.5) if len(known) else 0
    if np.count_nonzero(unknown) < 0.05 * voxels.size:
        places = np.argwhere(unknown)
        around = places + np.vstack([np.eye(3, dtype=int), -np.eye(3, dtype=int)])[:, None]
        around = tuple(np.moveaxis(around.clip(0, np.array(voxels.shape) - 1), 2, 0))
        weights = ~unknown[around] + 1e-9
        voxels[unknown] = np.average(voxels[around], axis=0, weights=weights)
