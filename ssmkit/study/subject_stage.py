"""Registration, warping and refinement of the subjects whose files are stale."""

import time
from dataclasses import replace
from functools import partial

import numpy as np

from ssmkit.io.files import fingerprint
from ssmkit.io.images import read_image
from ssmkit.registration.pairwise import register
from ssmkit.study import keys
from ssmkit.study.reviews import changing_reviews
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
    _carry_pins(state)
    stale, wanted = keys.stale_stages(state), keys.subject_keys(state)
    _discard(state, stale)
    task = partial(process, state.layout.folder, keys.surface_key(state), state.settings)
    due = {
        name: [stage for stage in stages if until.reaches(stage)] for name, stages in stale.items()
    }
    tasks = {
        subject.id: partial(task, subject, state.pins(subject), due[subject.id])
        for subject in state.subjects
        if due[subject.id] and subject.id not in runner.failures
    }
    first = next((s for s in TITLES if any(s in due[name] for name in tasks)), Stage.REGISTRATION)
    runner.expect(len(tasks))
    saved = time.monotonic()
    for name, found in runner.each(TITLES[first], 1, tasks):
        state.results[name] |= {stage: wanted[name][stage] for stage in due[name]} | found
        if time.monotonic() > saved + SAVE_SECONDS:
            state.save()
            saved = time.monotonic()
    for name in runner.failures.keys() & state.results.keys():
        state.results[name]["error"] = runner.failures[name]


def _carry_pins(state: State) -> None:
    """Pins that were placed on an earlier mean image move with the anatomy to the present one."""
    layout, present = state.layout, keys.file_key(state, state.layout.mean)
    if all(r.pinned_on_mean == present for r in state.reviews.values() if r.pins):
        return
    with changing_reviews(layout) as reviews:
        earlier = {fingerprint(path): path for path in layout.earlier.glob(f"*/{layout.mean.name}")}
        for key in {r.pinned_on_mean for r in reviews.values()} & earlier.keys() - {present}:
            transform = register(read_image(earlier[str(key)]), read_image(layout.mean))
            for name, review in reviews.items():
                if review.pinned_on_mean == key:
                    pins = tuple(
                        replace(pin, mean=tuple(transform.apply(np.array([pin.mean]))[0]))
                        for pin in review.pins
                    )
                    reviews[name] = replace(review, pins=pins, pinned_on_mean=present)
    state.reviews = reviews


def _discard(state: State, stale: dict[str, list[Stage]]) -> None:
    """No file may outlive what it was made from, and pass for a result."""
    gone = {name: list(keys.SUBJECT_STAGES) for name in state.results if name not in stale}
    for name, stages in (stale | gone).items():
        result = state.results.setdefault(name, {})
        result.pop("error", None)
        if Stage.REGISTRATION in stages:
            result.clear()
        for stage in stages:
            result.pop(stage, None)
            for path in keys.subject_files(state, name, stage):
                path.unlink(missing_ok=True)
    state.results = {name: state.results[name] for name in stale}
    state.save()
