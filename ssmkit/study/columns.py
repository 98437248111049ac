"""Gives the subjects of an existing study their cells of a table."""

from dataclasses import replace
from pathlib import Path, PureWindowsPath

from ssmkit.errors import InputError
from ssmkit.io.images import image_name
from ssmkit.io.tables import read_table
from ssmkit.shape.effects import PERSON, cell
from ssmkit.shape.variables import folded
from ssmkit.study.state import State

NAMING = ("id", "subject", "image")  # the headings that say whose a row is, best first


def add_columns(state: State, table: Path) -> list[str]:
    """Changes `state.subjects`, and gives the names of the rows that match none of them.

    Cells that the table is silent on are kept. It adds no subject and mirrors none.
    """
    rows = read_table(table, *NAMING)
    headings = set(map(folded, rows[0])) if rows else set()
    naming = next((heading for heading in NAMING if heading in headings), None)
    if naming is None:
        raise InputError(f'{table.name} needs a column headed "id", and a row for each subject.')
    by_id: dict[str, dict[str, str]] = {}
    ids, strangers = {subject.id.casefold() for subject in state.subjects}, []
    for number, row in enumerate(rows, 2):
        name = cell(row, naming) or cell(row, "image")
        if name.casefold() not in ids:
            name = image_name(Path(PureWindowsPath(name).name)) or name
        if name.casefold() in by_id:
            raise InputError(f'{table.name} has two rows for "{name}". Keep one.')
        if name.casefold() in ids:
            by_id[name.casefold()] = {
                PERSON if folded(heading) == PERSON else heading: text
                for heading, text in row.items()
                if folded(heading) not in (naming, "image")
            }
        else:
            strangers.append(name or f"row {number}")
    if not by_id:
        examples = ", ".join(subject.id for subject in state.subjects[:3])
        raise InputError(f"No row of {table.name} names a subject. The ids begin: {examples}.")
    for index, subject in enumerate(state.subjects):
        new = by_id.get(subject.id.casefold(), {})
        kept = {h: t for h, t in subject.columns.items() if folded(h) not in map(folded, new)}
        state.subjects[index] = replace(subject, columns=kept | new)
    return strangers
