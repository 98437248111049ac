"""Which scan each fit in a folder is of, so that none is replaced by another patient's."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ssmkit.errors import InputError
from ssmkit.io.fits import ENDING
from ssmkit.io.images import content_hash
from ssmkit.io.tables import read_table, write_table
from ssmkit.study.subject import Subject

SOURCES = Path("private", "sources.csv")  # its paths may name patients
HEADINGS = ("id", "image", "content")


def record_sources(subjects: Sequence[Subject], out: Path) -> None:
    """Changes nothing if `out` holds a fit of another scan under one of these ids."""
    path = out / SOURCES
    rows = {_key(row.get("id", "")): row for row in (read_table(path) if path.exists() else [])}
    for subject in subjects:
        with suppress(OSError):  # a scan that cannot be read fails alone, when it is fitted
            content, key = content_hash(subject.path), _key(subject.id)
            is_other = rows.get(key, {}).get("content", content) != content
            if is_other and (out / f"{subject.id}{ENDING}").exists():
                raise InputError(
                    f'{out} holds the fit of another scan as "{subject.id}", so nothing was '
                    "fitted. Choose another folder, give each scan its own id in a cohort table, "
                    "or delete that fit's files."
                )
            rows[key] = {"id": subject.id, "image": str(subject.path), "content": content}
    write_table(HEADINGS, ([row.get(h, "") for h in HEADINGS] for row in rows.values()), path)


def _key(name: str) -> str:
    """Alike with and without the apostrophe that guards a table's cell."""
    return name.lstrip("'").casefold()
