"""Registration, warping and refinement of the subjects whose files are stale."""

import time
from dataclasses import replace
from functools import partial

import numpy as np

from ssmkit.errors import InputError
from ssmkit.io.images import read_image
from ssmkit.registration.pairwise import register
from ssmkit.study import keys
from ssmkit.study.outline import earlier_means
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
    require_scans(state)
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


def require_scans(state: State, all_will_change: bool = False) -> None:
    """Results are not thrown away when, for want of their scans, they could not be made again."""
    absent = [
        s.id for s in state.subjects if not s.path.exists() and state.layout.mesh(s.id).exists()
    ]
    stale = keys.stale_stages(state) if absent else {}
    if lost := [name for name in absent if all_will_change or stale[name]]:
        raise InputError(
            f"This needs scans that are no longer where they were, such as that of {lost[0]}. "
            "Give the images again."
        )


def _carry_pins(state: State) -> None:
    """Pins that were placed on an earlier mean image move with the anatomy to the present one."""
    layout, present = state.layout, keys.file_key(state, state.layout.mean)
    if all(r.pinned_on_mean == present for r in state.reviews.values() if r.pins):
        return
    with changing_reviews(layout) as reviews:
        earlier = earlier_means(layout)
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
    made = {name: result.get(Stage.REFINEMENT) for name, result in state.results.items()}
    wanted = keys.subject_keys(state)
    if gone or any(key and key != wanted[name][Stage.REFINEMENT] for name, key in made.items()):
        for summary in (state.layout.model, state.layout.scores, state.layout.report):
            summary.unlink(missing_ok=True)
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
