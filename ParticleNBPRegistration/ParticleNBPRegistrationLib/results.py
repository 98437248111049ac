"""The folder that keeps fits, their corrections, and which scan each is of."""

import json
from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields
from itertools import chain, count
from pathlib import Path
from typing import Any

from slicer.i18n import tr as _

from ssmkit.errors import InputError
from ssmkit.io.fits import ENDING, SUMMARY_ENDING
from ssmkit.io.tables import FORMULA_STARTS, read_table, write_table

PRIVATE = "private"  # the one part of the folder that can name or show a patient


@dataclass(frozen=True)
class Entry:
    """`mark` is a digest of the scan, the model and the options, so that a fit is found again
    and never replaced by another. `image` is from the key's folder, or absolute."""

    id: str
    name: str
    image: str
    mark: str


class Results:
    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self.private = self.folder / PRIVATE
        self._key = self.private / "key.csv"

    def entries(self) -> dict[str, Entry]:
        rows = read_table(self._key) if self._key.exists() else []
        try:
            return {row["id"]: Entry(*(row[f.name] for f in fields(Entry))) for row in rows}
        except KeyError:
            text = _("{key} has lost a column. Restore it, or choose another folder for results.")
            raise InputError(text.format(key=self._key)) from None

    def register(self, wanted: Iterable[Entry]) -> list[Entry]:
        """Those with a known mark keep their ids, and the rest get free ones. One that asks for
        no id gets a neutral one, and a place for a copy of its scan."""
        entries, given = self.entries(), []
        marked = {entry.mark: entry for entry in entries.values()}
        taken = {name.casefold() for name in entries}
        taken |= {path.name.removesuffix(ENDING).casefold() for path in self._saved(ENDING)}
        for entry in wanted:
            if entry.mark not in marked:
                name = _free(entry.id.lstrip("".join(FORMULA_STARTS) + ". ").strip(), taken)
                taken.add(name.casefold())
                new = Entry(name, entry.name, entry.image or f"{name}.nrrd", entry.mark)
                entries[name] = marked[entry.mark] = new
            given.append(marked[entry.mark])
        write_table([f.name for f in fields(Entry)], map(astuple, entries.values()), self._key)
        return given

    def fitPath(self, name: str) -> Path:
        return self.folder / f"{name}{ENDING}"

    def scanPath(self, entry: Entry) -> Path:
        return self.private / entry.image

    def summaries(self) -> dict[str, dict[str, Any]]:
        """Of the finished fits, by id."""
        found = {p.name.removesuffix(SUMMARY_ENDING): p for p in self._saved(SUMMARY_ENDING)}
        try:
            return {n: json.loads(found[n].read_bytes()) for n in self.entries() if n in found}
        except ValueError:
            text = _("A {ending} file in {folder} is damaged. Delete it, and fit that scan again.")
            raise InputError(text.format(ending=SUMMARY_ENDING, folder=self.folder)) from None

    def _saved(self, ending: str) -> Iterable[Path]:
        return self.folder.glob(f"[!.]*{ending}")


def _free(wish: str, taken: set[str]) -> str:
    numbered = (f"{wish}_{n}" for n in count(2)) if wish else (f"scan_{n:03}" for n in count(1))
    return next(name for name in chain([wish], numbered) if name and name.casefold() not in taken)
