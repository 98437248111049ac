"""The shape model of the subjects that can be trusted, and the table that says which those are."""

from dataclasses import astuple, fields

from ssmkit.errors import InputError
from ssmkit.geometry.mesh import Mesh
from ssmkit.io.meshes import read_mesh
from ssmkit.io.models import write_model
from ssmkit.io.tables import write_table
from ssmkit.shape.model import ShapeModel
from ssmkit.study.keys import model_key
from ssmkit.study.quality import Status, Verdict, verdicts
from ssmkit.study.runner import Runner
from ssmkit.study.state import State
from ssmkit.study.subject import Subject


def members(state: State) -> list[str]:
    return sorted(verdict.subject for verdict in verdicts(state) if verdict.status is Status.OK)


def model_is_current(state: State) -> bool:
    key = model_key(state, members(state))
    return state.layout.model.exists() and state.records.get("model") == key


def make_model(state: State, runner: Runner) -> None:
    runner.announce("Shape model")
    layout, names = state.layout, members(state)
    write_table([field.name for field in fields(Verdict)], map(astuple, verdicts(state)), layout.qa)
    if model_is_current(state):
        return
    layout.model.unlink(missing_ok=True)
    if len(names) < 2:
        raise InputError(f"Fewer than two subjects can be used for a model. {layout.qa} says why.")
    meshes = {s.id: _on_cohort_side(state, s) for s in state.subjects if s.id in set(names)}
    state.records["model"] = model_key(state, names)
    state.save()
    write_model(ShapeModel.from_meshes(meshes, state.settings.scaling), layout.model)


def _on_cohort_side(state: State, subject: Subject) -> Mesh:
    mesh = read_mesh(state.layout.mesh(subject.id))
    return Mesh(mesh.vertices * (-1, 1, 1), mesh.faces[:, ::-1]) if subject.mirrored else mesh
