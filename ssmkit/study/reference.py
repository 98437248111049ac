"""True errors, for the subjects of which the user has reference labels."""

from functools import partial
from pathlib import Path

import numpy as np

from ssmkit.io.arrays import write_array
from ssmkit.io.images import image_name, read_grid, read_labels
from ssmkit.io.meshes import read_mesh
from ssmkit.segmentation.accuracy import distances_mm, surface_error_mm
from ssmkit.segmentation.surface import isosurface
from ssmkit.study.keys import meshes_key
from ssmkit.study.layout import Layout
from ssmkit.study.outline import require_on_scan
from ssmkit.study.quality import finished
from ssmkit.study.runner import Runner
from ssmkit.study.state import State
from ssmkit.study.subject import Subject

WORK = 0.5


def find_references(state: State, folder: Path) -> dict[str, Path]:
    """Labels named for a subject's id, or as its scan is."""
    files = {image_name(path): path.resolve() for path in sorted(folder.glob("[!.]*"))}
    files.pop(None, None)
    return {
        subject.id: path
        for subject in state.subjects
        if (path := files.get(subject.id) or files.get(image_name(subject.path)))
    }


def errors_due(state: State) -> dict[str, str]:
    """The keys of the errors that are missing or stale. Stale ones are forgotten."""
    due: dict[str, str] = {}
    measurable = {s.id for s in finished(state) if s.id in state.references}
    for name, result in state.results.items():
        label = name in measurable and state.hash_of(f"reference/{name}", state.references[name])
        # A label that the outline was made from would flatter its own subject.
        given = (
            label == state.hashes.get(f"label/{name}", [None])[0]
            and f"label/{name}" in state.outline
        )
        key = meshes_key(state, [name], label, state.segments) if label and not given else None
        if result.get("errors", {}).get("key") != key:
            result.pop("errors", None)
            due |= {name: key} if key else {}
    return due


def measure_errors(state: State, runner: Runner) -> None:
    due, layout = errors_due(state), state.layout
    for name, result in state.results.items():
        if "errors" not in result:
            layout.errors(name).unlink(missing_ok=True)
    tasks = {
        s.id: partial(_measure, layout, s, state.references[s.id], state.segments)
        for s in state.subjects
        if s.id in due
    }
    measured = dict(runner.each("Measuring errors", WORK, tasks, essential=False))
    for name, key in due.items():
        # A label that cannot be used is named once, and then waits until its file changes.
        state.results[name]["errors"] = {"key": key, "mm": measured.get(name, [])}


def _measure(layout: Layout, subject: Subject, path: Path, segments: list[str]) -> list[float]:
    labels, scanned = read_labels(path), read_grid(subject.path)
    label = labels.mask(segments if len(labels.names) > 1 else ())
    require_on_scan(label, path, subject)
    inside = label.cropped(label.bounds(0), 0)
    truth = isosurface(inside.with_voxels(inside.voxels.astype(np.float32)).padded(1))
    mesh, warped = read_mesh(layout.mesh(subject.id)), read_mesh(layout.warped(subject.id))
    write_array(distances_mm(mesh.vertices, truth).astype(np.float32), layout.errors(subject.id))
    return [round(mm, 3) for m in (mesh, warped) for mm in surface_error_mm(m, truth, scanned)]
