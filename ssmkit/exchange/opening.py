"""Opens a shape model, whichever tool made it."""

import math
import zlib
from pathlib import Path
from tokenize import TokenError
from zipfile import BadZipFile, ZipFile

import numpy as np

from ssmkit.errors import InputError
from ssmkit.exchange.formats import MAIN_FILES, Format
from ssmkit.exchange.from_particles import particle_model
from ssmkit.io.files import existing
from ssmkit.io.model_limits import require_modest
from ssmkit.io.models import read_model
from ssmkit.io.shapeworks import find_particles, read_project
from ssmkit.io.statismo import read_statismo
from ssmkit.shape.model import ShapeModel
from ssmkit.study.layout import Layout
from ssmkit.study.progress import Monitor

# What zipfile and NumPy raise on a damaged archive.
DAMAGE = (BadZipFile, zlib.error, TokenError, SyntaxError, RuntimeError, OSError, EOFError)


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
            return _checked_npz(path)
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


def _checked_npz(path: Path) -> ShapeModel:
    try:
        _require_honest_headers(path)
        model = read_model(path)
        vertices, faces, count = model.mean.vertices, model.mean.faces, model.mode_count
        arrays = (vertices, model.modes, model.variances, model.scores)
        shapes = [(len(vertices), 3), (count, *vertices.shape), (count,)]
        if (
            [array.shape for array in arrays] == [*shapes, (len(model.subjects), count)]
            and all(np.isfinite(array).all() for array in arrays)
            and (model.variances > 0).all()
            and (faces.dtype.kind in "iu" and faces.shape[1:] == (3,))
            and ((faces >= 0) & (faces < len(vertices))).all()
        ):
            return model
    except InputError:
        raise
    except (*DAMAGE, KeyError, ValueError, TypeError):
        pass
    raise InputError(f"{path.name} is damaged, or not a shape model. Save or copy it again.")


def _require_honest_headers(path: Path) -> None:
    """NumPy takes the memory that a header asks for before it reads anything."""
    claims = {}
    with ZipFile(path) as archive:
        for name in archive.namelist():
            with archive.open(name) as member:
                np.lib.format.read_magic(member)
                shape, _, dtype = np.lib.format.read_array_header_1_0(member)
            claims[name] = shape, math.prod(shape) * dtype.itemsize
    count, vertices, _ = claims["modes.npy"][0]
    require_modest(path, max(vertices, math.prod(claims["mean.npy"][0]) // 3), count)
    # The file is not compressed, so it holds every byte that it claims.
    if sum(size for _, size in claims.values()) > path.stat().st_size:
        raise ValueError
