"""A cohort as a spreadsheet lists it."""

from pathlib import Path

from ssmkit.errors import InputError
from ssmkit.io.tables import read_table
from ssmkit.study.scans import one_series
from ssmkit.study.subject import Subject

SIDES = {"l": "left", "left": "left", "r": "right", "right": "right"}
POINT = ("point_l", "point_p", "point_s")
KNOWN = ("id", "image", "side", "person", *POINT)


def is_table(path: Path) -> bool:
    return path.suffix.lower() in (".csv", ".tsv")


def side_of(subject: Subject) -> str:
    return SIDES.get(subject.columns.get("side", "").lower(), "")


def read_cohort_table(table: Path) -> list[tuple[str, Subject]]:
    """Each row's id, or "", and its subject."""
    rows = [
        {name.lower() if name.lower() in KNOWN else name: cell for name, cell in row.items()}
        for row in read_table(table, "image")
    ]
    if not rows or "image" not in rows[0]:
        raise InputError(f'{table.name} needs a column headed "image", and a row for each scan.')
    has_sides = any(row.get("side") for row in rows)
    subjects = []
    for number, row in enumerate(rows, 1):
        where, image, side = f"Scan {number} of {table.name}", row.pop("image"), row.get("side", "")
        path = table.parent / Path(image.replace("\\", "/").strip('"')).expanduser()
        if not image:
            raise InputError(f"{where} names no image. Fill the row in, or delete it.")
        if not path.exists():
            raise InputError(f"{where} is not there. Give its path from the table's folder.")
        if has_sides and side.lower() not in SIDES:
            raise InputError(f'{where} has the side "{side}". Write left or right.')
        scan, point = one_series(path, where) if path.is_dir() else path, _point(row, where)
        subjects.append((row.pop("id", ""), Subject("unnamed", scan, columns=row, point=point)))
    return subjects


def _point(row: dict[str, str], where: str) -> tuple[float, ...] | None:
    cells = [row.pop(name, "") for name in POINT]
    if not any(cells):
        return None
    try:
        # A comma can only be a decimal one: with thousands, there would be a point as well.
        return tuple(float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-")) for cell in cells)
    except ValueError:
        raise InputError(f"{where} needs a number in each of {', '.join(POINT)}.") from None
