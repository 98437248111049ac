"""Finds a cohort's subjects in folders, files and tables."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TypeAlias

from ssmkit.errors import InputError
from ssmkit.io.dicom import holds_dicom
from ssmkit.io.files import existing
from ssmkit.io.images import EXTENSIONS, image_name, is_series
from ssmkit.study.cohort_table import read_cohort_table
from ssmkit.study.subject import Subject

Source: TypeAlias = Path | str | Subject
Images: TypeAlias = Source | Iterable[Source]

MOST_SUBJECTS = 100_000
DEEPEST = 5  # folders down to a DICOM series


def find_subjects(
    images: Images, known: Iterable[Subject] = (), used_ids: Iterable[str] = ()
) -> list[Subject]:
    """Those of them that are `known` keep what the user has set and `images` is silent on.

    A DICOM series gets a neutral id that is none of `used_ids`, as its folder may name the patient.
    """
    before = {subject.id: subject for subject in known}
    taken = {name.casefold() for name in (*before, *used_ids)}
    neutral = (name for n in count(1) if (name := f"dicom_{n:03}") not in taken)
    by_path = {subject.path.resolve(): subject.id for subject in before.values()}
    subjects = []
    for source in [images] if isinstance(images, Path | str | Subject) else images:
        if isinstance(source, Subject):
            subjects.append(source)
            continue
        for name, found in _subjects_of(Path(source).expanduser().absolute()):
            if not name and is_series(found.path):
                name = by_path.get(found.path.resolve()) or next(neutral)
            found = replace(found, id=name or _id_of(found.path))
            subjects.append(_keeping(before.get(found.id), found))
    return subjects


def checked_cohort(subjects: Iterable[Subject]) -> list[Subject]:
    """In order of id, so that no result depends on the order given."""
    by_id: dict[str, Subject] = {}
    for subject in subjects:
        other = by_id.setdefault(subject.file_id, subject)
        if other != subject:
            scans = (s.path if image_name(s.path) else "a DICOM series" for s in (other, subject))
            raise InputError(
                f'{" and ".join(map(str, scans))} would both be the subject "{subject.id}", or '
                "differ only in case. Rename one, or give each its own id in a cohort table."
            )
        if len(by_id) > MOST_SUBJECTS:
            raise InputError(f"A study holds at most {MOST_SUBJECTS:,} subjects.")
    return sorted(by_id.values(), key=lambda subject: subject.id)


def _keeping(old: Subject | None, new: Subject) -> Subject:
    if old is None or old.path.name != new.path.name:
        return new
    placed = new if new.box or new.point else old
    mirrored = new.mirrored if "side" in new.columns else old.mirrored
    columns = {**old.columns, **new.columns}
    return replace(new, box=placed.box, point=placed.point, mirrored=mirrored, columns=columns)


def _subjects_of(path: Path) -> list[tuple[str, Subject]]:
    """Each with the id that the user gave it, or ""."""
    if path.suffix.lower() in (".csv", ".tsv"):
        return read_cohort_table(path)
    if not path.is_dir():
        return [("", Subject("unnamed", existing(path)))]
    scans = [file for file in _visible(path) if _is_scan(file)] or _series_in(path)
    if not scans:
        raise InputError(
            f"There are no images in {path}. Choose the folder that holds the scans "
            f"({', '.join(EXTENSIONS)}, or a folder of DICOM files each)."
        )
    return [("", Subject("unnamed", scan)) for scan in scans]


def _visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX")))


def _is_scan(file: Path) -> bool:
    is_segmentation = file.name.lower().endswith(".seg.nrrd")
    return image_name(file) is not None and not file.is_dir() and not is_segmentation


def _series_in(folder: Path) -> list[Path]:
    """The folder itself, or one series for each folder in it."""
    if holds_dicom(folder):
        return [folder]
    groups = [list(_series_below(child, DEEPEST)) for child in _visible(folder) if child.is_dir()]
    for number, group in enumerate(groups, 1):
        if len(group) > 1:
            raise InputError(
                f"Folder number {number} (by name) in the one given holds {len(group)} folders of "
                "DICOM files. Keep one series for each subject, or list them in a cohort table."
            )
    return [series for group in groups for series in group]


def _series_below(folder: Path, depth: int) -> Iterator[Path]:
    if holds_dicom(folder):
        yield folder
    elif depth:
        for child in filter(Path.is_dir, _visible(folder)):
            yield from _series_below(child, depth - 1)


def _id_of(path: Path) -> str:
    name = image_name(path)
    if name is None:
        raise InputError(
            f"{path.name} is not an image ({', '.join(EXTENSIONS)}), DICOM or a .csv table."
        )
    return name
