"""Finds a cohort's subjects in folders, files and tables."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from ssmkit.errors import InputError
from ssmkit.io.files import existing
from ssmkit.io.images import EXTENSIONS, image_name
from ssmkit.io.tables import read_table
from ssmkit.study.subject import Subject

Source: TypeAlias = Path | str | Subject
Images: TypeAlias = Source | Iterable[Source]

SIDES = {"l": "left", "left": "left", "r": "right", "right": "right", "": ""}


def find_subjects(images: Images, known: Iterable[Subject] = ()) -> list[Subject]:
    """Those of them that are `known` keep what the user has set and `images` is silent on."""
    before = {subject.id: subject for subject in known}
    subjects = []
    for source in [images] if isinstance(images, Path | str | Subject) else images:
        if isinstance(source, Subject):
            subjects.append(source)
        else:
            subjects += [_keeping(before.get(found.id), found) for found in _subjects_of(source)]
    return subjects


def _keeping(old: Subject | None, new: Subject) -> Subject:
    if old is None or old.path.name != new.path.name:
        return new
    mirrored = new.mirrored if "side" in new.columns else old.mirrored
    return replace(new, box=old.box, mirrored=mirrored, columns=new.columns or old.columns)


def checked_cohort(subjects: Iterable[Subject]) -> list[Subject]:
    """In order of id, so that no result depends on the order given."""
    by_id: dict[str, Subject] = {}
    for subject in subjects:
        other = by_id.setdefault(subject.id.casefold(), subject)
        if other != subject:
            raise InputError(
                f'{other.path} and {subject.path} would both be the subject "{subject.id}". '
                "Rename one, or give each its own id in a cohort table."
            )
    return sorted(by_id.values(), key=lambda subject: subject.id)


def _subjects_of(source: Path | str) -> list[Subject]:
    path = Path(source).expanduser().absolute()
    if path.suffix.lower() == ".csv":
        return _from_table(path)
    if not path.is_dir():
        return [Subject(_id_of(path), path)]
    files = [file for file in sorted(path.iterdir()) if _is_scan(file)]
    if not files:
        raise InputError(
            f"There are no images in {path}. Choose the folder that holds the scans "
            f"({', '.join(EXTENSIONS)})."
        )
    return [Subject(_id_of(file), file) for file in files]


def _is_scan(file: Path) -> bool:
    hidden, segmentation = file.name.startswith("."), file.name.lower().endswith(".seg.nrrd")
    return image_name(file) is not None and file.is_file() and not hidden and not segmentation


def _id_of(path: Path) -> str:
    name = image_name(existing(path))
    if name is None:
        raise InputError(f"{path.name} is not an image ({', '.join(EXTENSIONS)}) or a .csv table.")
    return name


def _from_table(table: Path) -> list[Subject]:
    """Left sides are mirrored if the table has right ones too."""
    known = ("id", "image", "side", "person")
    rows = [
        {name.lower() if name.lower() in known else name: cell for name, cell in row.items()}
        for row in read_table(table)
    ]
    if not rows or "image" not in rows[0]:
        raise InputError(f'{table.name} needs a column headed "image", and a row for each scan.')
    for row in rows:
        if not row["image"]:
            raise InputError(f"A row of {table.name} names no image. Fill it in, or delete it.")
        if row.get("side", "").lower() not in SIDES:
            raise InputError(f'In {table.name}, a side is left or right, not "{row["side"]}".')
    sides = [SIDES[row.get("side", "").lower()] for row in rows]
    subjects = []
    for row, side in zip(rows, sides, strict=True):
        path = table.parent / Path(row.pop("image").replace("\\", "/")).expanduser()
        name = _id_of(path)
        mirrored = side == "left" and "right" in sides
        subjects.append(Subject(row.pop("id", "") or name, path, None, mirrored, row))
    return subjects
