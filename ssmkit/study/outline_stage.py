"""From a segmentation of the mean image, or from subjects' labels, to the template surface."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image
from ssmkit.io.images import read_grid, read_labels
from ssmkit.io.polydata import write_mesh
from ssmkit.segmentation.fusion import fused
from ssmkit.segmentation.surface import SMALLEST_PIECE, piece_volumes, template_surface
from ssmkit.study import keys
from ssmkit.study.mean_stage import labels_are_at_hand, outline_is_edited
from ssmkit.study.outline import archive, placed, read_outline, require_on_scan, write_outline
from ssmkit.study.runner import Runner
from ssmkit.study.state import State
from ssmkit.study.subject import Subject
from ssmkit.study.tasks import carry_label

WORK_PER_LABEL = 1.4


@dataclass(frozen=True)
class Given:
    """An outline's `files`, as `State.outline` names them, and the `segments` to take of each."""

    files: dict[str, Path] = field(default_factory=dict)
    segments: list[str] = field(default_factory=list)


def given_outline(
    state: State,
    runner: Runner,
    segmentation: Path | str | None,
    labels: Mapping[str, Path | str],
    segments: list[str],
) -> Given:
    """Checked before any long work."""
    if segmentation and labels:
        raise InputError("Give either a segmentation of the mean image or labels, not both.")
    named = (
        {"segmentation": segmentation}
        if segmentation
        else {f"label/{n}": p for n, p in labels.items()}
    )
    files = {name: Path(path).resolve() for name, path in named.items()}
    if segments and not files:
        raise InputError("Give the segmentation or the labels again, with the segments to use.")
    merged: dict[str, None] = {}
    for name, path in files.items():
        subject = None if segmentation else state.subject(name.removeprefix("label/"))
        found = read_labels(path)
        mask = found.mask(segments)
        if subject and not subject.path.exists() and files != state.outline:
            raise InputError(f"The scan of {subject.id} is no longer where it was. Give it again.")
        if subject:
            require_on_scan(mask, path, subject)
        merged |= dict.fromkeys(found.names if len(found.names) > 1 and not segments else [])
    if merged:
        runner.monitor.message(
            f"The outline is all of these together: {', '.join(merged)}. "
            "--segment chooses among them."
        )
    return Given(files, segments)


def outline_is_stale(state: State) -> bool:
    """Whether the files that the segmentation came from have changed, and nobody has edited it."""
    if not state.outline or outline_is_edited(state):
        return False
    if state.layout.segmentation.exists() and not _can_be_made(state):
        return False
    made = state.records.get("outline", {}).get("key")
    return made != keys.outline_key(state) or not state.layout.segmentation.exists()


def _can_be_made(state: State) -> bool:
    """An outline outlives its sources, such as a labelled subject who has left the cohort."""
    single = state.outline.get("segmentation") or state.outline.get("earlier")
    return single.exists() if single else labels_are_at_hand(state)


def make_outline(state: State, runner: Runner, given: Given) -> None:
    layout, before = state.layout, (state.outline, state.segments)
    if given.files.get("segmentation") == layout.segmentation and not given.segments:
        state.outline = {}
        return
    if given.files:
        state.outline, state.records["segments"] = given.files, given.segments
    if not (outline_is_stale(state) or (given.files and outline_is_edited(state))):
        return
    try:
        grid = read_grid(layout.mean)
        drawn = state.outline.get("segmentation")
        outline = _drawn(state, drawn, grid) if drawn else _carried(state, runner, grid)
    except InputError:
        state.outline, state.records["segments"] = before
        raise
    if layout.segmentation.exists():
        folder = archive(layout)
        if outline_is_edited(state):
            runner.monitor.message(f"The study's earlier outline is kept in {folder}.")
    write_outline(layout, outline)
    written = keys.file_key(state, layout.segmentation)
    state.records["outline"] = {"key": keys.outline_key(state), "written": written}
    state.save()


def surface_is_current(state: State) -> bool:
    return state.layout.surface.exists() and state.records.get("surface") == keys.surface_key(state)


def make_surface(state: State, runner: Runner) -> None:
    runner.announce("Template surface")
    outline = read_outline(state.layout, read_grid(state.layout.mean))
    surface = template_surface(outline, state.settings.vertices or None)
    _report_pieces(piece_volumes(outline), runner)
    state.records.pop("surface", None)
    state.save()
    write_mesh(surface, state.layout.surface)
    state.records["surface"] = keys.surface_key(state)


def _report_pieces(volumes_mm3: Array, runner: Runner) -> None:
    kept = volumes_mm3 >= SMALLEST_PIECE * volumes_mm3.max()
    if len(strays := volumes_mm3[~kept & (volumes_mm3 > 0)]):
        runner.monitor.message(
            f"Stray islands left out of the outline: {len(strays)}, "
            f"of {strays.sum():.0f} cubic mm in all."
        )
    if kept.sum() > 1:
        runner.monitor.message(f"The outline is in {kept.sum()} separate pieces, and all are used.")


def _drawn(state: State, path: Path, mean: Grid) -> Image:
    grid = read_grid(path)
    members = set() if grid.matches(mean) else set(state.records["mean"]["members"])
    for subject in state.subjects:
        if (
            subject.id in members
            and subject.path.exists()
            and grid.matches(read_grid(subject.path))
        ):
            raise InputError(
                f"{path.name} lies on a subject's scan, such as that of {subject.id}, and not on "
                "the mean image. Give it as --label ID=FILE."
            )
    return placed(path, mean, state.segments)


def _carried(state: State, runner: Runner, grid: Grid) -> Image:
    layout = state.layout
    labelled = {
        s.id: (s, state.outline[key])
        for s in state.subjects
        if (key := f"label/{s.id}") in state.outline
    }
    if earlier := state.outline.get("earlier"):
        labelled["the earlier outline"] = (
            Subject("mean", earlier.with_name(layout.mean.name)),
            earlier,
        )
    task = partial(
        carry_label,
        layout.folder,
        keys.template_key(state),
        state.settings.metric,
        [] if earlier else state.segments,
    )
    outline = None
    for _ in range(2):
        tasks = {name: partial(task, outline, *pair) for name, pair in labelled.items()}
        votes = runner.each("Carrying labels", WORK_PER_LABEL / 2, tasks)
        outline = fused((vote for _, vote in votes), grid)
        if failed := next((name for name in labelled if name in runner.failures), None):
            raise InputError(f"The label of {failed} cannot be used. {runner.failures[failed]}")
        if not (outline.voxels > 0.5).any():
            raise InputError(
                "Carried to the mean image, the labels do not overlap. Check that they all show "
                "the same structure, or outline the mean image instead."
            )
    assert outline
    return outline
