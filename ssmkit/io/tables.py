"""CSV files as spreadsheets save and open them."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from ssmkit.errors import InputError
from ssmkit.io.files import existing, write_bytes

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def read_table(path: Path, *keys: str) -> list[dict[str, str]]:
    """The rows that are not blank, by heading, with the spaces around each cell removed.

    What stands above the first line with one of the headings `keys` is taken for a title.
    """
    try:
        lines = existing(path).read_text("utf-8-sig").lstrip().split("\n")
    except UnicodeDecodeError:
        raise InputError(f'{path.name} is not UTF-8 text. Save it as "CSV UTF-8".') from None
    cells = (
        {cell.strip().strip('"').strip().casefold() for cell in re.split("[,;\t]", line)}
        for line in lines
    )
    first = next((number for number, found in enumerate(cells) if found.intersection(keys)), 0)
    delimiter = max(",;\t", key=re.sub('"[^"]*"', "", lines[first]).count)
    reader = csv.reader(
        io.StringIO("\n".join(lines[first:])), delimiter=delimiter, skipinitialspace=True
    )
    try:
        headings, *rows = [[cell.strip() for cell in line] for line in reader] or [[]]
    except csv.Error:
        raise InputError(f"{path.name} is not a table of text. Save it as CSV.") from None
    named = [heading.casefold() for heading in headings if heading]
    if twice := next((name for name in named if named.count(name) > 1), None):
        raise InputError(f'{path.name} has two columns headed "{twice}". Rename one.')
    for number, row in enumerate(rows, first + 2):
        if any(row[len(headings) :]):
            raise InputError(f"Row {number} of {path.name} has more cells than there are headings.")
    padded = (row + [""] * len(headings) for row in rows if any(row))
    return [{h: cell for h, cell in zip(headings, row, strict=False) if h} for row in padded]


def write_table(headings: Sequence[str], rows: Iterable[Sequence[object]], path: Path) -> None:
    text = io.StringIO()
    csv.writer(text).writerows([_inert(cell) for cell in row] for row in (headings, *rows))
    write_bytes(text.getvalue().encode(), path)


def _inert(cell: object) -> object:
    """A spreadsheet must not run a user's text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
