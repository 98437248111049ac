"""What may leave a finished study: the model's subjects, and the columns that were asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from ssmkit.errors import InputError
from ssmkit.exchange.spread import spread
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import Mesh
from ssmkit.io.meshes import read_mesh
from ssmkit.io.models import read_model
from ssmkit.shape.effects import cell
from ssmkit.shape.model import ShapeModel
from ssmkit.shape.procrustes import superimposing
from ssmkit.shape.variables import NUMBER, folded, has_decimal_commas, is_missing
from ssmkit.study.build import Standing, standings
from ssmkit.study.layout import Layout
from ssmkit.study.quality import verdicts
from ssmkit.study.report.privacy import without_files
from ssmkit.study.settings import Stage
from ssmkit.study.state import State
from ssmkit.study.subject import Subject

DEFAULT_COLUMN = "group"
NO_VALUE = "NA"


@dataclass(frozen=True, eq=False)
class Cohort:
    """`points` (p,) index the chosen vertices. `left_out` gives the other subjects' statuses."""

    layout: Layout
    model: ShapeModel
    subjects: list[Subject]
    headings: list[str]
    points: Array
    left_out: dict[str, str]

    def mesh(self, subject: Subject) -> Mesh:
        """In the subject's own space."""
        return read_mesh(self.layout.mesh(subject.id))

    def to_model(self, subject: Subject, mesh: Mesh) -> Array:
        """The 4 x 4 matrix that lays a subject's mesh on the model's mean, mirrored if need be."""
        vertices = subject.on_cohort_side(mesh).vertices
        pose = superimposing(vertices, self.model.mean.vertices, self.model.scaled)
        return pose @ subject.reflection

    def cells(self, subject: Subject) -> dict[str, str]:
        texts = {heading: cell(subject.columns, heading) for heading in self.headings}
        return {heading: NO_VALUE if is_missing(t) else t for heading, t in texts.items()}

    def table_cells(self, subject: Subject) -> list[str | Decimal]:
        """Numbers get a decimal point, and no guard against formulas before their sign."""
        cells: list[str | Decimal] = []
        for heading, text in self.cells(subject).items():
            number = folded(text)
            if heading in self._with_decimal_commas:
                number = number.replace(",", ".")
            is_number = NUMBER.fullmatch(number) and "," not in number
            cells.append(Decimal(number) if is_number and not number.isdigit() else text)
        return cells

    @cached_property
    def _with_decimal_commas(self) -> set[str]:
        return {
            heading
            for heading in self.headings
            if has_decimal_commas([folded(cell(s.columns, heading)) for s in self.subjects])
        }


def finished_cohort(state: State, columns: Sequence[str] | None, points: int) -> Cohort:
    standing, layout = standings(state)[Stage.MODEL], state.layout
    if standing is not Standing.DONE:
        fault = "is out of date" if standing is Standing.STALE else "has not been built yet"
        raise InputError(
            f"The study's shape model {fault}, so nothing was exported. "
            f'Build it first: ssmkit build "{layout.folder}"'
        )
    model = read_model(layout.model)
    subjects = [state.subject(name) for name in model.subjects]
    left_out = {v.subject: str(v.status) for v in verdicts(state) if not v.in_model}
    # Chosen on the template, the points stay the same when a subject comes or goes.
    chosen = spread(read_mesh(layout.surface).vertices, points)
    return Cohort(layout, model, subjects, _headings(subjects, columns), chosen, left_out)


def all_headings(subjects: Sequence[Subject]) -> dict[str, str]:
    return {folded(heading): heading for subject in subjects for heading in subject.columns}


def _headings(subjects: list[Subject], columns: Sequence[str] | None) -> list[str]:
    """Cohort tables hold names and record numbers, so no column but the group goes unasked."""
    known = all_headings(subjects)
    if columns is None:
        columns = [DEFAULT_COLUMN] if DEFAULT_COLUMN in known else []
    for name in columns:
        if folded(name) not in known:
            others = f"Its columns: {', '.join(known.values())}." if known else "It has none."
            raise InputError(f'The study has no column "{name}". {others}')
        texts = (cell(subject.columns, name) for subject in subjects)
        if any(without_files(text, ()) != text for text in texts):
            raise InputError(
                f'The column "{name}" holds paths or file names, which can name patients and are '
                "never exported. Choose other columns."
            )
    return list(dict.fromkeys(known[folded(name)] for name in columns))
