"""The contact sheet's pictures, kept in the study so that each is drawn once."""

from functools import partial
from pathlib import Path

from ssmkit import __version__
from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import Neighbours
from ssmkit.io.files import write_bytes
from ssmkit.io.meshes import read_mesh
from ssmkit.study.keys import digest, file_key, scan_key
from ssmkit.study.quality import doubt
from ssmkit.study.report.slices import three_planes
from ssmkit.study.report.views import jpeg
from ssmkit.study.runner import Runner
from ssmkit.study.state import State
from ssmkit.study.subject import Subject

PIXELS = 224
WORK = 0.02  # of one registration
PATCH_PASSES = 12  # a broad doubtful patch is then chosen before one stray vertex at a tip
DOUBTFUL = 0.5  # below this, the middle of the structure shows more than its worst spot
AS_BAD = 0.15  # doubt shifts a little with the cohort, which is no reason to draw again


def strips(state: State, runner: Runner, names: list[str]) -> dict[str, bytes]:
    """JPEGs of those of `names` with a mesh, and a scan that can be read or was drawn before."""
    layout, before, wanted = state.layout, state.records.get("pictures", {}), set(names)
    folder = layout.doubts.parent / "pictures"
    neighbours = Neighbours(read_mesh(layout.surface))
    kept, due, tasks = {}, {}, {}
    for subject in state.subjects:
        name, mesh = subject.id, layout.mesh(subject.id)
        if name not in wanted or not mesh.exists():
            continue
        key = digest(__version__, scan_key(state, subject), file_key(state, mesh))
        old_key, vertex = before.get(name, (None, None))
        doubts = neighbours.blurred(doubt(state, name), PATCH_PASSES)
        if key == old_key and (folder / f"{name}.jpg").exists():
            kept[name] = [key, vertex]
        if name not in kept or not _still_serves(vertex, doubts):
            spot = int(doubts.argmax()) if doubts.max() >= DOUBTFUL else None
            due[name], tasks[name] = [key, spot], partial(draw, subject, mesh, spot)
    runner.expect(WORK * len(tasks))
    state.records["pictures"] = kept
    for name, data in runner.each("Report", WORK, tasks, essential=False):
        if data:
            write_bytes(data, folder / f"{name}.jpg")
            kept[name] = due[name]
    for file in folder.glob("*.jpg"):
        if file.stem not in kept:
            file.unlink()
    return {name: (folder / f"{name}.jpg").read_bytes() for name in kept}


def draw(subject: Subject, mesh_path: Path, vertex: int | None) -> bytes | None:
    """None if the scan cannot be read, as when the study has moved without it."""
    try:
        scan, mesh = subject.scan(), read_mesh(mesh_path)
    except (InputError, OSError):
        return None
    return jpeg(three_planes(scan, mesh, None if vertex is None else mesh.vertices[vertex], PIXELS))


def _still_serves(vertex: int | None, doubts: Array) -> bool:
    shown = DOUBTFUL if vertex is None else doubts[vertex]
    return bool(doubts.max() <= shown + AS_BAD and shown >= DOUBTFUL - AS_BAD)
