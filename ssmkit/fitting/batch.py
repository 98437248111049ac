"""Fits scans and saves each one's files."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ssmkit.errors import InputError
from ssmkit.fitting.cropping import around_point
from ssmkit.fitting.pairs import Landmarks, Points, landmarks_of, on_cohort_side
from ssmkit.fitting.sources import SOURCES, record_sources
from ssmkit.geometry.transform import Transform
from ssmkit.inference.fit import Fit
from ssmkit.inference.model import Model
from ssmkit.inference.normalisation import ByRegistration
from ssmkit.inference.posterior import Scheme
from ssmkit.io.fits import ENDING, SUMMARY_ENDING, SUMMARY_HEADINGS, read_fit, summary, write_fit
from ssmkit.io.images import is_series, read_grid
from ssmkit.io.tables import write_table
from ssmkit.study.runner import Runner
from ssmkit.study.subject import Subject

TABLE = "fits.csv"


@dataclass(frozen=True)
class Batch:
    """By id: the file of each of the `fits`, and why a scan was flagged or could not be fitted."""

    fits: dict[str, Path]
    warnings: dict[str, str]
    failures: dict[str, str]


def fit_subject(model: Model, subject: Subject, landmarks: Points | None, scheme: Scheme) -> Fit:
    if subject.has_only_point and isinstance(model.normaliser, ByRegistration):
        fit = fit_subject(model, around_point(subject, model.normaliser), landmarks, scheme)
        if fault := subject.missed_by(fit.surface):
            raise InputError(fault)
        return fit
    estimate = model.estimate(subject.matched(), on_cohort_side(subject, landmarks), scheme)
    own_side = Transform(subject.reflection @ estimate.transform.affine, estimate.transform.spline)
    return model.calibrated(replace(estimate, transform=own_side), read_grid(subject.path))


def fit_batch(
    model: Model,
    subjects: Sequence[Subject],
    out: Path,
    landmarks: Landmarks | None,
    scheme: Scheme,
    runner: Runner,
) -> Batch:
    out.mkdir(parents=True, exist_ok=True)
    record_sources(subjects, out)
    if any(is_series(subject.path) for subject in subjects):
        runner.monitor.message(f"{out / SOURCES} says which DICOM folder each id stands for.")
    paths = {subject.id: out / f"{subject.id}{ENDING}" for subject in subjects}
    tasks = {s.id: partial(_saved, model, s, paths[s.id], landmarks, scheme) for s in subjects}
    runner.expect(len(tasks))
    fits, warnings = {}, {}
    try:
        for name, row in runner.each("Fitting", 1, tasks):
            fits[name] = paths[name]
            if row["corrections"]:
                runner.monitor.message(f"Kept {name} as it was, because it has been corrected.")
            if row["warning"]:
                warnings[name] = row["warning"]
                runner.monitor.message(f"Do not trust the fit of {name}. {row['warning']}")
    finally:  # or a cancelled batch would leave the volumes of fits that it has replaced
        write_summaries(out, runner.failures)
    return Batch(fits, warnings, runner.failures)


def _saved(
    model: Model, subject: Subject, path: Path, landmarks: Landmarks | None, scheme: Scheme
) -> dict[str, Any]:
    if path.exists() and (earlier := _earlier(path)).holds:
        return summary(earlier)
    fit = fit_subject(model, subject, landmarks_of(subject.id, landmarks), scheme)
    write_fit(fit, path)
    return summary(fit)


def _earlier(path: Path) -> Fit:
    try:
        return read_fit(path)
    except InputError:
        raise InputError(
            f"{path} cannot be read, and may hold corrections. Move it away to fit the scan again."
        ) from None


def write_summaries(out: Path, failures: dict[str, str]) -> None:
    """Of every fit in the folder, so that a batch can be added to."""
    names = (path.name.removesuffix(ENDING) for path in out.glob(f"[!.]*{ENDING}"))
    summaries = {name: out / f"{name}{SUMMARY_ENDING}" for name in names}
    rows = {
        name: json.loads(path.read_bytes()) for name, path in summaries.items() if path.exists()
    }
    rows |= {name: {"status": "failed", "warning": reason} for name, reason in failures.items()}
    cells = ([name, *(rows[name].get(h, "") for h in SUMMARY_HEADINGS)] for name in sorted(rows))
    write_table(("subject", *SUMMARY_HEADINGS), cells, out / TABLE)
