"""From a segmentation of the mean image, or from subjects' labels, to the template surface."""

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
from ssmkit.study.given import Given, mean_under, require_on_mean, tell_merged
from ssmkit.study.mean_stage import labels_are_at_hand, other_images, outline_is_edited
from ssmkit.study.outline import archive, placed, read_outline, write_outline
from ssmkit.study.runner import Runner
from ssmkit.study.state import State
from ssmkit.study.subject import Subject
from ssmkit.study.tasks import carry_label

WORK_PER_LABEL = 1.4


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


def adopt(state: State, given: Given) -> None:
    state.outline = given.files
    state.records |= {"segments": given.segments, "given": given.key}


def make_outline(state: State, runner: Runner, given: Given) -> None:
    layout, grid = state.layout, read_grid(state.layout.mean)
    before = Given(state.outline, state.segments, state.records.get("given", ""))
    if given.files:
        adopt(state, given)
    if not (outline_is_stale(state) or (given.files and outline_is_edited(state))):
        return
    try:
        outline = _made(state, runner, grid)
    except InputError:
        adopt(state, before if layout.segmentation.exists() else Given())
        raise
    if layout.segmentation.exists():
        folder = archive(layout)
        if outline_is_edited(state):
            runner.monitor.message(f"The study's earlier outline is kept in {folder}.")
    write_outline(layout, outline)
    written = keys.file_key(state, layout.segmentation)
    state.records["outline"] = {"key": keys.outline_key(state), "written": written}
    state.save()


def tell_unused(state: State, runner: Runner) -> None:
    """Slicer saves an edited outline as a .seg.nrrd, beside the file that it was opened from."""
    layout = state.layout
    used = {layout.segmentation, layout.shares, *state.outline.values()}
    since = layout.segmentation.stat().st_mtime if layout.segmentation.exists() else 0
    for path in other_images(state):
        if path not in used and path.stat().st_mtime > since:
            runner.monitor.message(
                f"template/{path.name} is not in use. "
                "If it is the outline, give it as --segmentation."
            )


def surface_is_current(state: State) -> bool:
    return state.layout.surface.exists() and state.records.get("surface") == keys.surface_key(state)


def make_surface(state: State, runner: Runner) -> None:
    runner.announce("Template surface")
    outline = read_outline(state.layout, read_grid(state.layout.mean))
    surface = template_surface(outline, state.settings.vertices or None)
    tell_merged(read_labels(state.layout.segmentation).names, runner.monitor.message)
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


def _made(state: State, runner: Runner, grid: Grid) -> Image:
    layout, outline = state.layout, state.outline
    if earlier := outline.get("earlier"):
        mean = Subject("mean", earlier.with_name(layout.mean.name))
        return _carried(state, runner, grid, {"the earlier mean image": (mean, earlier)}, [])
    if drawn := outline.get("segmentation"):
        if (under := mean_under(state, drawn)) == layout.mean:
            require_on_mean(state, drawn, grid)
            return placed(drawn, grid, state.segments)
        runner.monitor.message(
            f"{drawn.name} was drawn on an earlier mean image, and is carried over. Check it there."
        )
        labelled = {"the earlier mean image": (Subject("mean", under), drawn)}
    else:
        labelled = {
            s.id: (s, outline[n]) for s in state.subjects if (n := f"label/{s.id}") in outline
        }
    return _carried(state, runner, grid, labelled, state.segments)


def _carried(
    state: State,
    runner: Runner,
    grid: Grid,
    labelled: dict[str, tuple[Subject, Path]],
    segments: list[str],
) -> Image:
    key, metric = keys.template_key(state), state.settings.metric
    task = partial(carry_label, state.layout.folder, key, metric, segments)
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
