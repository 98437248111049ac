"""Which subjects can be trusted: the signs of trouble, and then what a person has decided."""

from dataclasses import dataclass
from enum import StrEnum
from functools import partial

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import Neighbours
from ssmkit.io.arrays import read_array, write_array
from ssmkit.io.meshes import read_mesh
from ssmkit.registration.flips import suspects
from ssmkit.shape.novelty import left_out_distances
from ssmkit.study.keys import meshes_key, surface_key
from ssmkit.study.reviews import Decision, Review
from ssmkit.study.risk import CHECK_RISK, HELD_BACK_RISK, SIGNS, local_doubt, risks
from ssmkit.study.runner import Runner
from ssmkit.study.settings import Stage
from ssmkit.study.state import State
from ssmkit.study.subject import Subject
from ssmkit.study.tasks import find_fault

FLIP_WORK = 0.5


class Status(StrEnum):
    OK = "ok"
    CHECK = "check"
    ACCEPTED = "accepted"
    HELD_BACK = "held back"
    EXCLUDED = "excluded"
    FAILED = "failed"


@dataclass(frozen=True)
class Verdict:
    """`risk` runs from 0 to 1, and higher is worse. The errors are against a reference label."""

    subject: str
    status: Status
    risk: float
    reason: str
    note: str = ""
    error_mm: float | None = None
    error_p90_mm: float | None = None
    unrefined_error_mm: float | None = None
    unrefined_error_p90_mm: float | None = None

    @property
    def in_model(self) -> bool:
        return self.status in (Status.OK, Status.CHECK, Status.ACCEPTED)


def verdicts(state: State) -> list[Verdict]:
    """Of the subjects that have been assessed or have failed, worst first."""
    found = []
    for subject in state.subjects:
        result, decision = state.results.get(subject.id, {}), state.decision(subject)
        note = state.reviews.get(subject.id, Review()).note
        if "error" in result:
            found.append(Verdict(subject.id, Status.FAILED, 1.0, result["error"], note))
        elif "risk" in result and Stage.REFINEMENT in result:
            risk, errors = result["risk"], result.get("errors", {}).get("mm", ())
            status = _status(risk, decision)
            found.append(Verdict(subject.id, status, risk, result["reason"], note, *errors))
    return sorted(found, key=lambda verdict: -verdict.risk)


def doubt(state: State, subject: str) -> Array:
    """(n,) from 0 to 1, how doubtful each vertex of a subject's mesh is."""
    names = state.records.get("quality", {}).get("subjects", [])
    if subject not in names or not state.layout.doubts.exists():
        raise InputError(f"{subject} has no mesh that has been assessed. Build the study first.")
    return np.asarray(np.load(state.layout.doubts, "r")[names.index(subject)] / np.float32(255))


def finished(state: State) -> list[Subject]:
    results = state.results
    return [s for s in state.subjects if Stage.REFINEMENT in results.get(s.id, {})]


def is_assessed(state: State) -> bool:
    made = state.records.get("quality", {}).get("key")
    has_risks = all("risk" in state.results[subject.id] for subject in finished(state))
    return made == _key(state) and has_risks and state.layout.doubts.exists()


def assess(state: State, runner: Runner) -> None:
    """No decision has a say in this, so that one never changes another subject's risk."""
    layout, subjects = state.layout, finished(state)
    if not subjects or is_assessed(state):
        return
    signs = [read_array(layout.signs(subject.id)) for subject in subjects]
    measured = [name for name in SIGNS if name != "novelty"]
    means = {name: np.array([s[name].mean(dtype=float) for s in signs]) for name in measured}
    faults = _faults(state, runner, subjects, means["mismatch"])
    trusted = risks(means | {"novelty": np.zeros(len(signs))}, faults)[0] < HELD_BACK_RISK
    shapes = np.array([s.on_cohort_side(read_mesh(layout.mesh(s.id))).vertices for s in subjects])
    novelty = left_out_distances(shapes, trusted, np.array([s.person for s in subjects]))
    means["novelty"] = novelty.mean(axis=1)
    for subject, risk, reason in zip(subjects, *risks(means, faults), strict=True):
        state.results[subject.id] |= {"risk": min(round(float(risk), 4), 0.9999), "reason": reason}

    neighbours, doubts = Neighbours(read_mesh(layout.surface)), np.empty(novelty.shape, np.uint8)
    for row, own in enumerate(signs):
        values = {name: own[name].astype(np.float32) for name in measured}
        doubts[row] = np.rint(
            255 * local_doubt(values | {"novelty": novelty[row]}, means, neighbours)
        )
    state.records.pop("quality", None)
    state.save()
    write_array(doubts, layout.doubts)
    state.records["quality"] = {"key": _key(state), "subjects": [s.id for s in subjects]}


def _faults(state: State, runner: Runner, subjects: list[Subject], mismatches: Array) -> list[str]:
    """Tries flipping the scans that match poorly, unless a person has shown where to look."""
    doubted = set(suspects(dict(zip((s.id for s in subjects), mismatches, strict=True))))
    doubted -= {s.id for s in subjects if s.point or state.pins(s)}
    task = partial(find_fault, state.layout.folder, surface_key(state), state.settings.metric)
    results = state.results
    tasks = {
        s.id: partial(task, s)
        for s in subjects
        if s.id in doubted and not results[s.id].keys() & {"flip", "fault"} and s.path.exists()
    }
    for name, flip in runner.each("Checking orientations", FLIP_WORK, tasks, essential=False):
        results[name]["flip"] = flip
    flips = {name: results[name].get("flip", "") for name in doubted}
    return [results[s.id].get("fault") or flips.get(s.id, "") for s in subjects]


def _key(state: State) -> str:
    subjects = finished(state)
    return meshes_key(state, [s.id for s in subjects], [s.person for s in subjects])


def _status(risk: float, decision: Decision) -> Status:
    if decision is not Decision.NONE:
        return Status.ACCEPTED if decision is Decision.ACCEPT else Status.EXCLUDED
    if risk >= HELD_BACK_RISK:
        return Status.HELD_BACK
    return Status.CHECK if risk >= CHECK_RISK else Status.OK
