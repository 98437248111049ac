"""How shape depends on the cohort's columns, without a widget."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from slicer.i18n import tr as _

from SSMBuilderLib.explore.explorer import SCRIPT, Explorer
from SSMBuilderLib.logic import Task
from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import Mesh
from ssmkit.io.meshes import read_mesh
from ssmkit.io.tables import read_table
from ssmkit.scene.event import Event
from ssmkit.scene.jobs import Outcome, Result
from ssmkit.scene.working import require
from ssmkit.shape.effects import ALPHA, PERSON, cell
from ssmkit.shape.variables import Kind, Variable, folded, is_missing
from ssmkit.study.columns import add_columns
from ssmkit.study.findings import SHAPE_FILE, file_word
from ssmkit.study.lock import locked
from ssmkit.study.state import State


@dataclass(frozen=True, eq=False)
class Finding:
    """What `ssmkit stats` has saved. `outward_mm` (n,) go by the words that say what they are."""

    column: str
    shapes: dict[str, Mesh]
    outward_mm: dict[str, Array]
    significant: Array
    p_overall: float
    details: str

    @classmethod
    def read(cls, folder: Path, column: str, cells: Sequence[str], isNumber: bool) -> Self:
        spelt = {file_word(text): text for text in (" ".join(c.split()) for c in cells[::-1])}
        files = [path for path in folder.iterdir() if SHAPE_FILE.fullmatch(path.name)]
        shapes: dict[str, Mesh] = {}
        for path in sorted(files, key=lambda path: int(path.stem.split("_")[1])):
            word = path.stem.split("_", 2)[2]
            name = f"{column}: {word.replace('_', '.') if isNumber else spelt.get(word, word)}"
            shapes[name + " " * len(shapes) * (name in shapes)] = read_mesh(path)
        # A number's effect is shown over its whole range, since a unit's can be tiny.
        (first, origin), *others = shapes.items()
        normals = read_mesh(folder / "effect.vtp").normals()
        outward = {
            _("{b}, against {a}").format(a=first, b=name): np.einsum(
                "nk,nk->n", shape.vertices - origin.vertices, normals
            )
            for name, shape in others
        }
        p = np.array([float(row["p_corrected"]) for row in read_table(folder / "vertices.csv")])
        overall = float(read_table(folder / "summary.csv")[0]["p_overall"])
        details = (folder / "summary.txt").read_text("utf-8").strip()
        return cls(column, shapes, outward, p <= ALPHA, overall, details)

    def headline(self) -> str:
        whole = (
            _("Shape is related to {column} (p = {p:.2g}).")
            if self.p_overall <= ALPHA
            else _("Over the whole surface, no relation to {column} was shown (p = {p:.2g}).")
        )
        local = (
            _("The difference is significant on {share:.1%} of the surface's points.")
            if self.significant.any()
            else _("No single place is significant, so the colours may be chance.")
        )
        if len(self.shapes) > 2 and self.significant.any():
            local += " " + _("That says that some group differs there, but not which.")
        words = {"column": self.column, "p": self.p_overall, "share": self.significant.mean()}
        return f"{whole} {local}".format(**words)


class Questions:
    """questions.ask("diagnosis", ["age"]); logic.wait(); questions.finding"""

    def __init__(self, explorer: Explorer) -> None:
        self.explorer, self.logic = explorer, explorer.logic
        self.answered: Event[[str]] = Event()  # with the error, if there was one
        self.finding: Finding | None = None
        self.logic.finished.connect(self._onFinished)
        explorer.replaced.connect(lambda: setattr(self, "finding", None))

    def columns(self) -> list[str]:
        subjects = self.logic.snapshot.subjects.values()
        headings = {folded(heading): heading for s in subjects for heading in s.columns}
        return [heading for key, heading in headings.items() if key != PERSON]

    def addTable(self, table: Path) -> list[str]:
        """Gives the names of the rows that match no subject."""
        layout = self.logic.idleStudy().layout
        with locked(layout):
            state = State.load(layout)
            strangers = add_columns(state, table)
            state.save()
        self.finding = None
        wasCurrent = not self.explorer.studyReason()
        self.logic.refresh()
        if wasCurrent and self.explorer.studyReason():  # a person column changes the risks
            self.explorer.follower.request(atOnce=True)
            self.logic.changed.emit()
        return strangers

    def ambiguity(self, column: str) -> tuple[str, list[Kind]]:
        """If the user must say how to read a column: why, and the ways in which it can be."""
        cells, kinds = self._cells(column), []
        try:
            Variable.read(column, cells)
        except InputError as error:
            for kind in Kind:
                with suppress(InputError):
                    Variable.read(column, cells, kind)
                    kinds.append(kind)
            require("" if kinds else withoutOptions(str(error)))
            return withoutOptions(str(error)), kinds
        return "", []

    def ask(
        self, column: str, covariates: Sequence[str] = (), kinds: Mapping[str, Kind] | None = None
    ) -> None:
        require(self.explorer.jobReason())
        study, kinds, cells = self.logic.idleStudy().layout.folder, kinds or {}, self._cells(column)
        self.folder = study / "statistics" / "+".join(map(file_word, [column, *covariates]))
        self._asked = column, cells, not Variable.read(column, cells, kinds.get(column)).groups
        self.finding = None
        options = [f"--effect={column}", f"--out={self.folder}"]
        options += [f"--covariate={name}" for name in covariates]
        options += [f"--{kind}={name}" for name, kind in kinds.items()]
        self.logic.run(Task.QUESTION, ["stats", study, *options], SCRIPT)

    def _cells(self, column: str) -> list[str]:
        snapshot = self.logic.snapshot
        members = (snapshot.subjects[v.subject] for v in snapshot.verdicts.values() if v.in_model)
        cells = [text for s in members if not is_missing(text := cell(s.columns, column))]
        require("" if cells else _('No subject has a value for "{name}".').format(name=column))
        return cells

    def _onFinished(self, task: Task, result: Result) -> None:
        if task is Task.QUESTION:
            if result.outcome is Outcome.DONE:
                self.logic.reporting(
                    lambda: setattr(self, "finding", Finding.read(self.folder, *self._asked))
                )
            self.answered.emit(withoutOptions(result.error))


def withoutOptions(text: str) -> str:
    """The engine's sentences name command-line options, which mean nothing here."""
    return re.sub(r" \(--[\w -]+\)", "", text)
