"""How shape differs between groups, or changes with a number such as age."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import Mesh
from ssmkit.shape.design import Comparison, design
from ssmkit.shape.model import ShapeModel
from ssmkit.shape.permutation import PERMUTATIONS, Significance, permutation_test
from ssmkit.shape.variables import Kind, Variable, folded, is_missing

ALPHA = 0.05
PERSON = "person"


@dataclass(frozen=True, eq=False)
class Effect:
    """What one column does to the shape, with the covariates held at their average.

    `shapes` are each group's mean, or the shapes at the lowest and highest number. `changes_mm`
    (n, 3) lead from the first group to each other one, or are for one unit of the number.
    `left_out` gives the reason by subject. `scaled` says whether size was taken out.
    """

    variable: Variable
    covariates: tuple[Variable, ...]
    comparison: Comparison
    subjects: tuple[str, ...]
    person_count: int
    left_out: Mapping[str, str]
    scaled: bool
    mean: Mesh
    shapes: Mapping[str, Mesh]
    changes_mm: Mapping[str, Array]
    test: Significance

    @property
    def outward_mm(self) -> dict[str, Array]:
        """(n,) each change along the mean's normals, which is what is tested."""
        normals = self.mean.normals()
        return {name: (change * normals).sum(axis=1) for name, change in self.changes_mm.items()}

    @property
    def significant(self) -> Array:
        """(n,) where the corrected p is at most 0.05."""
        return self.test.p_corrected <= ALPHA


def cell(columns: Mapping[str, object], name: str) -> str:
    """A subject's text in a column, whatever the case and spaces of its heading."""
    found = next((text for key, text in columns.items() if folded(key) == folded(name)), None)
    return "" if found is None else str(found)


def person_of(subject: str, columns: Mapping[str, object]) -> str:
    """The same for all of one person's scans. A scan with no person is its own."""
    person = cell(columns, PERSON)
    return f"scan {subject}" if is_missing(person) else f"person {folded(person)}"


def shape_effect(
    model: ShapeModel,
    table: Mapping[str, Mapping[str, object]],
    effect: str,
    covariates: Sequence[str] = (),
    *,
    kinds: Mapping[str, Kind] | None = None,
    comparison: Comparison | None = None,
    rng: np.random.Generator | int = 0,
    permutations: int = PERMUTATIONS,
) -> Effect:
    """`table` holds each subject's cells by heading. `kinds` settles columns that are ambiguous.

    shape_effect(model, {"s1": {"sex": "F", "age": "61,5"}, ...}, "sex", ["age"]).significant
    """
    if model.variances.sum() < model.total_variance * (1 - 1e-9) or not model.mode_count:
        raise InputError("Statistics need the whole model of shapes that differ.")
    covariates = [covariates] if isinstance(covariates, str) else covariates
    names, kinds = [effect, *covariates], kinds or {}
    _require_columns(table, names, list(kinds))
    lacking = {
        subject: [name for name in names if is_missing(cell(table.get(subject, {}), name))]
        for subject in model.subjects
    }
    used = [subject for subject in model.subjects if not lacking[subject]]
    if not used:
        raise InputError(f"No subject of the model has a value for {' and '.join(names)}.")
    kind_of = {folded(name): Kind(kind) for name, kind in kinds.items()}
    variable, *others = (
        Variable.read(name, [cell(table[s], name) for s in used], kind_of.get(folded(name)))
        for name in names
    )
    persons = [person_of(subject, table[subject]) for subject in used]
    _require_company(variable, persons)
    scores, sd = model.scores[np.isin(model.subjects, used)], np.sqrt(model.variances)
    outward = (scores * sd) @ np.einsum("knd,nd->kn", model.modes, model.mean.normals())
    plan = design(variable, others, persons, outward, comparison and Comparison(comparison))
    slopes = np.linalg.lstsq(plan.effect, plan.rows @ scores)[0]
    origin = plan.weights @ (scores - variable.regressors @ slopes)
    settings, contrasts = _settings(variable)
    return Effect(
        variable,
        tuple(others),
        plan.comparison,
        tuple(used),
        _informative(variable, persons, plan.comparison),
        {subject: f"no {' or '.join(gaps)}" for subject, gaps in lacking.items() if gaps},
        model.scaled,
        model.mean,
        {name: model.instance(origin + at @ slopes, np.inf) for name, at in settings.items()},
        dict(zip(contrasts, np.tensordot(slopes * sd, model.modes, 1), strict=True)),
        permutation_test(plan, outward, rng, permutations),
    )


def _settings(variable: Variable) -> tuple[dict[str, Array], list[str]]:
    """The regressors of the shapes to show, and the name of each regressor's change."""
    if groups := variable.groups:
        codes = np.eye(len(groups))[:, 1:]
        return dict(zip(groups, codes, strict=True)), [f"{g} minus {groups[0]}" for g in groups[1:]]
    ends = (variable.values.min(), variable.values.max())
    return {f"{end:.12g}": np.array([end]) for end in ends}, [f"per unit of {variable.name}"]


def _informative(variable: Variable, persons: list[str], comparison: Comparison) -> int:
    """How many persons the answer rests on."""
    values = Counter(person for person, _ in set(zip(persons, variable.values, strict=True)))
    return sum(count > 1 or comparison is Comparison.BETWEEN for count in values.values())


def _require_columns(
    table: Mapping[str, Mapping[str, object]], names: list[str], declared: list[str]
) -> None:
    headings = {folded(heading): heading for row in table.values() for heading in row}
    for name in names + declared:
        if folded(name) not in headings:
            known = ", ".join(sorted(headings.values())) or "none"
            raise InputError(
                f'There is no column "{name}" (columns: {known}). Add it with a table (--table).'
            )
    if len(set(map(folded, names))) < len(names):
        raise InputError("A column is named twice. Give each once, as the effect or a covariate.")


def _require_company(variable: Variable, persons: list[str]) -> None:
    """A group of one person is most often a typing slip, and says nothing of a population."""
    for index, group in enumerate(variable.groups):
        if len(set(np.array(persons)[variable.values == index])) < 2:
            raise InputError(
                f'Only one person has the {variable.name} "{group}". Correct the cell if it is '
                "misspelt, or empty it to leave the subject out."
            )
