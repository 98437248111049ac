"""Training as a job: a scan that cannot be used is named, and the rest go on."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np

from ssmkit.errors import InputError
from ssmkit.fitting.pairs import Landmarks, Pair
from ssmkit.inference.examples import Example
from ssmkit.inference.folds import fold_numbers
from ssmkit.inference.space import by_landmarks, by_registration
from ssmkit.inference.training import (
    FEWEST_TRIALS,
    AnyModel,
    Normaliser,
    learn,
    place,
    recalibrate,
    require_enough,
    strays,
)
from ssmkit.registration.mean import ROUNDS, Each
from ssmkit.study.runner import Runner

POINTS = (16, 4096)
FEWEST_TAUGHT = 3  # scans left for a fold to learn from
# The work of a task, in registrations.
WORK = {
    "Reading": 0.5,
    "Mean image": 0.3,
    "Normalising": 1.0,
    "Patches": 0.3,
    "Particles": 10.0,
    "Cross-validation": 10.0,
    "Recalibrating": 2.0,
}


def trained(
    kind: type[AnyModel],
    pairs: Sequence[Pair],
    landmarks: Landmarks | None,
    points: int | None,
    runner: Runner,
) -> AnyModel:
    if points is not None and not POINTS[0] <= points <= POINTS[1]:
        raise InputError(f"A model has {POINTS[0]} to {POINTS[1]} points, not {points}.")
    require_enough([pair.subject.id for pair in pairs])
    each = partial(_each, runner)
    averaging = 0 if landmarks else WORK["Mean image"] * (3 + 2 * ROUNDS)
    a_scan = WORK["Reading"] + averaging + WORK["Normalising"] + WORK["Patches"]
    runner.expect(len(pairs) * a_scan + WORK["Particles"] + 5 * WORK["Cross-validation"])
    with _citing_failures(runner):
        examples, finest_mm = _read(pairs, landmarks, runner)
        require_enough(examples)
        normaliser: Normaliser
        if landmarks is None:
            normaliser = by_registration(examples, each("Mean image"))
        else:
            normaliser = by_landmarks(examples, finest_mm)
        usable = {name: e for name, e in examples.items() if name not in runner.failures}
        placed = dict(
            each("Normalising")({n: partial(place, normaliser, e) for n, e in usable.items()})
        )
        require_enough(placed)
        for name, distance_mm in strays(placed, normaliser).items():
            del placed[name]
            reason = (
                f"Once aligned, its surface is {distance_mm:.1f} mm from the others. Check that it "
                "belongs to the scan, and that the scan is like the rest."
            )
            runner.skip(name, reason)
        require_enough(placed)
        examples = _separable({name: examples[name] for name in placed}, runner)
        return learn(kind, examples, placed, normaliser, points, each)


def recalibrated(
    model: AnyModel, pairs: Sequence[Pair], landmarks: Landmarks | None, runner: Runner
) -> AnyModel:
    require_enough([pair.subject.id for pair in pairs], FEWEST_TRIALS)
    runner.expect(len(pairs) * (WORK["Reading"] + WORK["Recalibrating"]))
    with _citing_failures(runner):
        examples, _ = _read(pairs, landmarks, runner)
        # Each point's record needs other scans than the one it predicts, be they one person's.
        examples = {name: replace(example, person=name) for name, example in examples.items()}
        return recalibrate(model, examples, _each(runner, "Recalibrating"))


def _each(runner: Runner, stage: str) -> Each:
    return partial(runner.each, stage, WORK[stage])


def _read(
    pairs: Sequence[Pair], landmarks: Landmarks | None, runner: Runner
) -> tuple[dict[str, Example], float]:
    """The examples, and their usual finest spacing."""
    tasks = {pair.subject.id: partial(pair.example, landmarks) for pair in pairs}
    read = dict(_each(runner, "Reading")(tasks))
    examples = {name: example for name, (example, _) in read.items()}
    counts = {n: len(e.landmarks) for n, e in examples.items() if e.landmarks is not None}
    for name, count in counts.items():
        if count != (usual := Counter(counts.values()).most_common(1)[0][0]):
            del examples[name]
            runner.skip(name, f"It has {count} landmarks, and the other scans have {usual}.")
    return examples, float(np.median([finest_mm for _, finest_mm in read.values()] or [0]))


def _separable(examples: dict[str, Example], runner: Runner) -> dict[str, Example]:
    largest = np.bincount(fold_numbers([example.person for example in examples.values()])).max()
    if len(examples) - largest >= FEWEST_TAUGHT:
        return examples
    runner.monitor.message(
        "Too many scans are of one person to hold whole people out, so the errors on other people "
        "will be larger than the model says."
    )
    return {name: replace(example, person=name) for name, example in examples.items()}


@contextmanager
def _citing_failures(runner: Runner) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        causes = [f"{name}: {reason}" for name, reason in list(runner.failures.items())[:3]]
        raise InputError(" ".join([str(error), *causes])) from None
