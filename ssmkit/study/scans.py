"""Finds the scans in a folder. No message names a folder that could be a patient's."""

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from ssmkit.errors import InputError
from ssmkit.io.dicom import is_dicom
from ssmkit.io.images import FEWEST_SLICES, image_name

DEEPEST = 5  # folders down to a DICOM series


def scans_in(folder: Path, tell: Callable[[str], None]) -> list[Path]:
    """Its image files, or the folder itself as a DICOM series, or one for each folder in it."""
    if _dicom_count(folder) >= FEWEST_SLICES:
        return [folder]
    files = [file for file in _visible(folder) if _is_scan(file)]
    groups = [list(_series_below(child, DEEPEST)) for child in _visible(folder) if child.is_dir()]
    series = [one for group in groups for one in group]
    if files and series:
        raise InputError(
            f"The folder holds both image files ({len(files)}) and DICOM series ({len(series)}). "
            "Give the ones to use one by one, or list them in a cohort table."
        )
    for number, group in enumerate(groups if series else [], 1):
        which = f"Folder number {number} (by name) in the one given"
        if len(group) > 1:
            raise InputError(
                f"{which} holds {len(group)} folders of DICOM files. Keep one series for each "
                "subject, or list them in a cohort table."
            )
        if not group:
            tell(f"{which} holds no DICOM files, and is passed over.")
    return files or series or ([folder] if _dicom_count(folder) else [])


def one_series(folder: Path, where: str) -> Path:
    """The series in one subject's folder, at any depth."""
    found = list(_series_below(folder, DEEPEST))
    if len(found) != 1:
        raise InputError(f"{where} holds {len(found)} folders of DICOM files. Name one series.")
    return found[0]


def _visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX")))


def _is_scan(file: Path) -> bool:
    is_segmentation = file.name.lower().endswith(".seg.nrrd")
    return image_name(file) is not None and not file.is_dir() and not is_segmentation


def _dicom_count(folder: Path) -> int:
    """Counts no further than it takes to tell a series from a stray file."""
    others = (file for file in folder.iterdir() if image_name(file) is None)
    return len(list(islice(filter(is_dicom, others), FEWEST_SLICES)))


def _series_below(folder: Path, depth: int) -> Iterator[Path]:
    count = _dicom_count(folder)
    children = filter(Path.is_dir, _visible(folder)) if depth and count < FEWEST_SLICES else ()
    deeper = [one for child in children for one in _series_below(child, depth - 1)]
    yield from deeper or ([folder] if count else [])
