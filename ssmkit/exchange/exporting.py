"""Writes a finished study in another tool's layout."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ssmkit.errors import CancelledError, InputError
from ssmkit.exchange.cohort import Cohort, all_headings, finished_cohort
from ssmkit.exchange.destination import Destination
from ssmkit.exchange.formats import DEFAULT_POINTS, Format
from ssmkit.exchange.plan import Plan
from ssmkit.exchange.to_csv import plan_csv
from ssmkit.exchange.to_labels import plan_labels
from ssmkit.exchange.to_markups import plan_markups
from ssmkit.exchange.to_salt import plan_salt
from ssmkit.exchange.to_shapeworks import plan_shapeworks
from ssmkit.io.statismo import write_statismo
from ssmkit.study.lock import locked
from ssmkit.study.progress import Monitor, Progress
from ssmkit.study.state import State
from ssmkit.study.study import Study

FEWEST_POINTS = 4  # fewer lie in a plane, and cannot tell left from right
WITHOUT_COLUMNS = (Format.STATISMO, Format.LABELS)


@dataclass(frozen=True)
class Export:
    """`path` is what the other tool opens. `left_out` has a reason for each subject that is not
    among `subjects`; those that are `missed` are in the model, but the format could not take them.
    """

    path: Path
    subjects: tuple[str, ...]
    left_out: dict[str, str]
    missed: tuple[str, ...]


def export(
    study: Study | Path | str,
    format: Format | str,
    out: Path | str,
    *,
    points: int | None = None,
    columns: Sequence[str] | None = None,
    monitor: Monitor | None = None,
) -> Export:
    """Write the subjects of the study's model to `out`, a folder or the format's main file.

    `points` is the number of evenly spread vertices to keep, or 0 for all. `columns` of the cohort
    table go with the subjects; by default, only one headed "group".

        export(study, "markups", "for_slicermorph", points=200, columns=["sex"])
    """
    columns = [columns] if isinstance(columns, str) else columns
    format, monitor = _checked(format, points, columns), monitor or Monitor()
    layout = (study if isinstance(study, Study) else Study.open(study)).layout
    place = Destination.at(out, format, layout)
    with locked(layout):
        state = State.load(layout)
        count = DEFAULT_POINTS.get(format, 0) if points is None else points
        cohort = finished_cohort(state, () if format in WITHOUT_COLUMNS else columns, count)
        plan = PLANNERS[format](cohort, place)
        subjects = tuple(s.id for s in cohort.subjects if s.id not in plan.left_out)
        if not subjects:
            name, reason = min(plan.left_out.items())
            raise InputError(
                f"No subject can be exported as {format}. Start with {name}: {reason}."
            )
        with place.replacing(plan.files, [subject.id for subject in state.subjects]) as staging:
            _write(plan, staging, monitor)
    left_out = dict(sorted((cohort.left_out | plan.left_out).items()))
    done = Export(place.folder / place.main, subjects, left_out, tuple(plan.left_out))
    for line in (*_summary(done, cohort, format), plan.advice):
        monitor.message(line)
    return done


def _plan_statismo(cohort: Cohort, place: Destination) -> Plan:
    plan = Plan(f"Open {place.main} in Statismo or Scalismo.")
    plan.add(place.main, write_statismo, cohort.model)
    return plan


PLANNERS: dict[Format, Callable[[Cohort, Destination], Plan]] = {
    Format.SHAPEWORKS: plan_shapeworks,
    Format.STATISMO: _plan_statismo,
    Format.SALT: plan_salt,
    Format.MARKUPS: plan_markups,
    Format.CSV: plan_csv,
    Format.LABELS: plan_labels,
}


def _checked(name: str, points: int | None, columns: Sequence[str] | None) -> Format:
    if name not in list(Format):
        raise InputError(f"A format is one of {', '.join(Format)}, not {name}.")
    format = Format(name)
    if points and format not in DEFAULT_POINTS:
        raise InputError(f"Only {', '.join(DEFAULT_POINTS)} take a number of points, not {name}.")
    if points and points < FEWEST_POINTS:
        raise InputError(f"Keep at least {FEWEST_POINTS} points, or 0 for all, not {points}.")
    if columns and format in WITHOUT_COLUMNS:
        raise InputError(f"The format {name} has no place for columns. Export them as csv.")
    return format


def _write(plan: Plan, folder: Path, monitor: Monitor) -> None:
    total = len(plan.files)
    for done, (name, write) in enumerate(plan.files.items()):
        monitor.progress(Progress("Exporting", done, total, done / total, None))
        if monitor.cancelled():
            raise CancelledError("Cancelled. Nothing was exported.")
        write(folder / name)
    monitor.progress(Progress("Exporting", total, total, 1.0, None))


def _summary(done: Export, cohort: Cohort, format: Format) -> list[str]:
    points = f" with {len(cohort.points)} points each" * (format in DEFAULT_POINTS)
    lines = [f"Exported {len(done.subjects)} subjects{points} to {done.path}."]
    if done.left_out:
        names = ", ".join(f"{name} ({reason})" for name, reason in done.left_out.items())
        lines.append(f"Not exported: {names}.")
    if format is not Format.LABELS:
        if mirrored := sum(s.mirrored for s in cohort.subjects if s.id in done.subjects):
            lines.append(f"Mirrored to the cohort's side for comparison: {mirrored} of them.")
        if cohort.model.scaled and format is not Format.MARKUPS:
            lines.append("Differences of size are taken out of the aligned shapes.")
    kept_back = [h for h in all_headings(cohort.subjects).values() if h not in cohort.headings]
    if kept_back and format not in WITHOUT_COLUMNS:
        lines.append(f"Columns that go only when asked for (--column): {', '.join(kept_back)}.")
    return lines
