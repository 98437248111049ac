"""Changes to a study's cohort and settings. They are saved together, or not at all."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from ssmkit.errors import InputError
from ssmkit.study.cohort import Images, checked_cohort, find_subjects, listed
from ssmkit.study.cohort_table import is_table
from ssmkit.study.reference import find_references
from ssmkit.study.settings import Settings
from ssmkit.study.state import State
from ssmkit.study.subject import Subject

CHANGEABLE = ("box", "point", "mirrored", "columns")


@dataclass(frozen=True)
class Edits:
    """`images`, if any, are the whole cohort. `changes` are by subject id."""

    images: Images = ()
    add: Images = ()
    remove: Sequence[str] = ()
    changes: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    references: Path | str | None = None

    def apply(self, state: State, tell: Callable[[str], None] = lambda text: None) -> None:
        _require_among(self.settings, [setting.name for setting in fields(Settings)])
        state.settings, before = replace(state.settings, **self.settings), state.subjects
        images, add = listed(self.images), listed(self.add)
        if images:
            state.set_subjects(checked_cohort(find_subjects(images, state, tell)))
            state.tables = {}
            if left := sorted({s.id for s in before} - {s.id for s in state.subjects}):
                tell(
                    f"No longer in the cohort: {', '.join(left)}. --images gives the whole "
                    "cohort; --add adds to it."
                )
        if add:
            added = find_subjects(add, state, tell)
            again = {subject.id: subject.path.resolve() for subject in added}
            # The same scan again, or one that has moved, takes its own place.
            kept = [
                s
                for s in state.subjects
                if s.id not in again or (s.path.exists() and s.path.resolve() != again[s.id])
            ]
            state.set_subjects(checked_cohort(kept + added))
        if leaving := {state.subject(name).id for name in self.remove}:
            state.set_subjects([s for s in state.subjects if s.id not in leaving])
        for name, changes in self.changes.items():
            _change(state, state.subject(name), changes)
        _watch_tables(state, [Path(s) for s in (*images, *add) if not isinstance(s, Subject)], tell)
        if self.references:
            state.references = find_references(state, Path(self.references))
            if not state.references:
                raise InputError(
                    f"No label in {self.references} is named as a subject is. Name each <id>.nrrd."
                )
        for folder in {path.parent for path in state.references.values()} if images or add else ():
            state.references = find_references(state, folder) | state.references


def _change(state: State, subject: Subject, changes: Mapping[str, Any]) -> None:
    _require_among(changes, CHANGEABLE)
    is_placed = any(changes.get(name) is not None for name in ("box", "point"))
    cleared = replace(subject, box=None, point=None) if is_placed else subject
    state.subjects = [replace(cleared, **changes) if s is subject else s for s in state.subjects]


def _watch_tables(state: State, given: list[Path], tell: Callable[[str], None]) -> None:
    for path in filter(is_table, given):
        path = path.expanduser().resolve()
        name = next((n for n, p in state.tables.items() if p == path), f"table/{len(state.tables)}")
        state.tables[name] = path
        state.records[name] = state.hash_of(name, path)
    for name, path in state.tables.items():
        if state.hash_of(name, path) != state.records.get(name):
            tell(f"{path.name} has changed since it was read. Give it again to use the changes.")


def _require_among(given: Mapping[str, Any], known: Sequence[str]) -> None:
    if unknown := given.keys() - set(known):
        raise InputError(f"{', '.join(sorted(unknown))} cannot be set; {', '.join(known)} can.")
