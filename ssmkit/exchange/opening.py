"""Opens a shape model, whichever tool made it."""

from pathlib import Path

from ssmkit.errors import InputError
from ssmkit.exchange.formats import MAIN_FILES, Format
from ssmkit.exchange.from_particles import particle_model
from ssmkit.io.files import existing
from ssmkit.io.models import read_model
from ssmkit.io.shapeworks import find_particles, read_project
from ssmkit.io.statismo import read_statismo
from ssmkit.shape.model import ShapeModel
from ssmkit.study.layout import Layout
from ssmkit.study.progress import Monitor


def open_model(path: Path | str, monitor: Monitor | None = None) -> ShapeModel:
    """A model.npz, a Statismo .h5, a ShapeWorks .swproj, or a folder of those or of .particles.

    The model has no `subjects` if the file has no scores, and no `mean.faces` if it is of points.
    """
    path, monitor = Path(path).expanduser(), monitor or Monitor()
    path = _model_in(path) if path.is_dir() else existing(path)
    if path.is_dir() or path.suffix == ".particles":
        folder = path.resolve() if path.is_dir() else path.resolve().parent
        return particle_model(find_particles(folder), folder, monitor)
    match path.suffix.lower():
        case ".npz":
            return read_model(path)
        case ".h5" | ".hdf5":
            return read_statismo(path)
        case ".swproj":
            return particle_model(read_project(path), path, monitor)
    raise InputError(
        f"{path.name} is not a kind of model that can be opened. Choose a model.npz, a Statismo "
        ".h5 file, a ShapeWorks .swproj project (not .xlsx) or a folder of .particles files."
    )


def _model_in(folder: Path) -> Path:
    """The folder's model file, or else the folder."""
    projects = sorted(file for file in folder.glob("*.swproj") if not file.name.startswith("."))
    found = [Layout(folder).model, *projects, folder / MAIN_FILES[Format.STATISMO]]
    first = next(filter(Path.is_file, found), folder)
    if first in projects[:-1]:
        raise InputError(f"{folder} holds several ShapeWorks projects. Choose one of the files.")
    if first == folder and Layout(folder).state.exists():
        raise InputError(f"The study {folder} has no shape model yet. Build it first.")
    return first
