"""The shape model of the subjects that can be trusted, and the table that says which those are."""

from dataclasses import astuple, fields

from ssmkit.errors import InputError
from ssmkit.io.meshes import read_mesh
from ssmkit.io.models import write_model
from ssmkit.io.tables import write_table
from ssmkit.shape.model import ShapeModel
from ssmkit.study.keys import digest, file_key, meshes_key
from ssmkit.study.quality import Verdict, assess, is_assessed, verdicts
from ssmkit.study.reference import errors_due, measure_errors
from ssmkit.study.report import make_report
from ssmkit.study.runner import Runner
from ssmkit.study.state import State


def members(state: State) -> list[str]:
    return sorted(verdict.subject for verdict in verdicts(state) if verdict.in_model)


def model_is_made(state: State) -> bool:
    """Whether model.npz is of the meshes that are now trusted."""
    return state.layout.model.exists() and state.records.get("model") == _key(state)


def model_is_current(state: State) -> bool:
    return model_is_made(state) and is_assessed(state) and not errors_due(state)


def make_model(state: State, runner: Runner) -> None:
    measure_errors(state, runner)
    assess(state, runner)
    runner.announce("Shape model")
    layout, names = state.layout, set(members(state))
    _write_verdicts(state, runner)
    if model_is_made(state):
        return
    for made in (layout.model, layout.scores, layout.report):
        made.unlink(missing_ok=True)
    if len(names) < 2:
        make_report(state, runner)
        raise InputError(f"Fewer than two subjects can be used for a model. {layout.qa} says why.")
    subjects = (subject for subject in state.subjects if subject.id in names)
    meshes = {s.id: s.on_cohort_side(read_mesh(layout.mesh(s.id))) for s in subjects}
    state.records["model"] = _key(state)
    state.save()
    write_model(ShapeModel.from_meshes(meshes, state.settings.scaling), layout.model)


def _write_verdicts(state: State, runner: Runner) -> None:
    path, rows = state.layout.qa, list(map(astuple, verdicts(state)))
    written, present = state.records.get("qa"), file_key(state, path)
    if written == [digest(rows), present]:
        return  # and a spreadsheet may keep the file open
    if written and present not in (None, written[1]):
        kept = path.replace(path.with_name(f"qa-edited-{str(present)[:6]}.csv"))
        runner.monitor.message(
            f"qa.csv had been edited, and is kept as {kept.name}. Builds do not read it: review in "
            "the Review step, or with --accept and --exclude."
        )
    write_table([field.name for field in fields(Verdict)], rows, path)
    state.records["qa"] = [digest(rows), file_key(state, path)]


def _key(state: State) -> str:
    return meshes_key(state, members(state), state.settings.scaling)
