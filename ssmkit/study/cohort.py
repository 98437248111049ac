"""Turns folders, files and tables into subjects."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TypeAlias

from ssmkit.errors import InputError
from ssmkit.io.files import existing
from ssmkit.io.images import EXTENSIONS, content_hash, image_name, is_series
from ssmkit.study.cohort_table import is_table, read_cohort_table, side_of
from ssmkit.study.scans import scans_in
from ssmkit.study.state import State
from ssmkit.study.subject import Subject

Source: TypeAlias = Path | str | Subject
Images: TypeAlias = Source | Iterable[Source]

MOST_SUBJECTS = 100_000


def listed(images: Images) -> list[Source]:
    return [images] if isinstance(images, Path | str | Subject) else list(images)


def find_subjects(
    images: Images, state: State | None = None, tell: Callable[[str], None] = lambda text: None
) -> list[Subject]:
    """An id that the study of `state` has known keeps whatever `images` is silent on.

    A DICOM series gets a neutral id, as its folder may name the patient.
    """
    sources, ids = listed(images), _NeutralIds(state)
    before = {s.id: s for s in (*state.former, *state.subjects)} if state else {}
    given, found = [source for source in sources if isinstance(source, Subject)], []
    for number, source in enumerate(sources, 1):
        if not isinstance(source, Subject):
            where = f"Folder number {number} of those given" if len(sources) > 1 else ""
            for name, new in _subjects_of(Path(source).expanduser().absolute(), where, tell):
                name = name or (ids.of(new.path) if is_series(new.path) else _id_of(new.path))
                found.append(replace(new, id=name))
    sides = set(map(side_of, found)) - {""}
    # The side of the first table stays the cohort's, as the mean image is of that side.
    records = state.records if state else {}
    side = records.setdefault("side", max(sides)) if sides else ""
    return given + [_keeping(before.get(new.id, new), new, side) for new in found]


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


class _NeutralIds:
    """A series keeps its id, wherever it has moved. No other ever gets that id, or its reviews."""

    def __init__(self, state: State | None) -> None:
        subjects, hashes = (state.subjects, state.hashes) if state else ([], {})
        self._by_path = {subject.path.resolve(): subject.id for subject in subjects}
        self._by_hash = {
            entry[0]: name.removeprefix("scan/")
            for name, entry in hashes.items()
            if name.startswith("scan/dicom_")
        }
        taken = {s.file_id for s in (*state.former, *subjects)} if state else set()
        self._new: Iterator[str] = (x for n in count(1) if (x := f"dicom_{n:03}") not in taken)

    def of(self, series: Path) -> str:
        path = series.resolve()
        if path not in self._by_path:
            moved = self._by_hash.pop(content_hash(path), "") if self._by_hash else ""
            self._by_path[path] = moved or next(self._new)
        return self._by_path[path]


def _keeping(old: Subject, new: Subject, side: str) -> Subject:
    placed = new if new.box or new.point else old
    mirrored = side_of(new) != side if side_of(new) else old.mirrored
    columns = {**old.columns, **new.columns}
    return replace(new, box=placed.box, point=placed.point, mirrored=mirrored, columns=columns)


def _subjects_of(path: Path, where: str, tell: Callable[[str], None]) -> list[tuple[str, Subject]]:
    """Each with the id that the user gave it, or "". `where` stands for a private name."""
    if is_table(path):
        return read_cohort_table(path)
    scans = scans_in(path, tell) if path.is_dir() else [existing(path)]
    if not scans:
        raise InputError(
            f"There are no images in {where.lower() or path}. Choose the folder that holds the "
            f"scans ({', '.join(EXTENSIONS)}, or a folder of DICOM files each)."
        )
    return [("", Subject("unnamed", scan)) for scan in scans]


def _id_of(path: Path) -> str:
    name = image_name(path)
    if name is None:
        raise InputError(
            f"{path.name} is not an image ({', '.join(EXTENSIONS)}), DICOM or a .csv table."
        )
    return name
