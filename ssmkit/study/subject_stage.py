"""Registration, warping and refinement of the subjects whose files are stale."""

import time
from functools import partial

from ssmkit.study import keys
from ssmkit.study.runner import Runner
from ssmkit.study.settings import Stage
from ssmkit.study.state import State
from ssmkit.study.tasks import process

SAVE_SECONDS = 2.0  # after every subject, saving would grow with the square of the cohort
TITLES = {
    Stage.REGISTRATION: "Registering",
    Stage.WARPING: "Warping",
    Stage.REFINEMENT: "Refining",
}


def make_subjects(state: State, runner: Runner, until: Stage) -> None:
    stale, wanted = keys.stale_stages(state), keys.subject_keys(state)
    _discard(state, stale)
    task = partial(process, state.layout.folder, keys.surface_key(state), state.settings)
    due = {
        name: [stage for stage in stages if until.reaches(stage)] for name, stages in stale.items()
    }
    tasks = {
        subject.id: partial(task, subject, due[subject.id])
        for subject in state.subjects
        if due[subject.id] and subject.id not in runner.failures
    }
    first = next((s for s in TITLES if any(s in due[name] for name in tasks)), Stage.REGISTRATION)
    runner.expect(len(tasks))
    saved = time.monotonic()
    for name, measures in runner.each(TITLES[first], 1, tasks):
        state.results[name] |= {stage: wanted[name][stage] for stage in due[name]} | measures
        if time.monotonic() > saved + SAVE_SECONDS:
            state.save()
            saved = time.monotonic()
    for name in runner.failures.keys() & state.results.keys():
        state.results[name]["error"] = runner.failures[name]


def _discard(state: State, stale: dict[str, list[Stage]]) -> None:
    """No file may outlive what it was made from, and pass for a result."""
    gone = {name: list(keys.SUBJECT_STAGES) for name in state.results if name not in stale}
    for name, stages in (stale | gone).items():
        result = state.results.setdefault(name, {})
        result.pop("error", None)
        for stage in stages:
            result.pop(stage, None)
            keys.subject_file(state, name, stage).unlink(missing_ok=True)
    state.results = {name: state.results[name] for name in stale}
    state.save()
