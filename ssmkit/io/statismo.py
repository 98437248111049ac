"""Shape models as Statismo and Scalismo keep them, in HDF5. Writes 0.9; reads 0.8 and 0.9."""

from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import Mesh
from ssmkit.geometry.repair import repaired
from ssmkit.io.files import existing, replacing
from ssmkit.io.meshes import read_mesh
from ssmkit.io.model_limits import MOST_SHAPES, MOST_VERTICES, require_modest
from ssmkit.shape.model import NEGLIGIBLE_MM, ShapeModel

BUILDER, BUILDER_NAME = "modelinfo/modelBuilder-0", "ssmkit"
MOST_CELL_NUMBERS = 12 * MOST_VERTICES  # a closed surface has 6 a vertex
MOST_REFERENCE_BYTES = 400 * MOST_VERTICES
MOST_TEXT_BYTES = 10_000
PERPENDICULAR = 1e-3  # the largest cosine between modes that is put down to rounding


def write_statismo(model: ShapeModel, path: Path | str) -> None:
    """Scalismo casts what it reads, so the types are exactly float32 and int32."""
    now, vertices = datetime.now(UTC).isoformat(timespec="seconds"), model.mean.vertices
    contents = {
        "version/majorVersion": np.int32(0),
        "version/minorVersion": np.int32(9),
        "model/mean": vertices.ravel().astype("f4"),
        "model/pcaBasis": model.modes.reshape(model.mode_count, vertices.size).T.astype("f4"),
        "model/pcaVariance": model.variances.astype("f4"),
        "model/noiseVariance": np.float32(0),
        "representer/points": vertices.T.astype("f4"),
        "representer/cells": model.mean.faces.T.astype("i4"),
        "modelinfo/build-time": _fixed(now),
        # A single zero is how Statismo says that there are none.
        "modelinfo/scores": (model.scores.T if model.subjects else np.zeros((1, 1))).astype("f4"),
        f"{BUILDER}/builderName": _fixed(BUILDER_NAME),
        f"{BUILDER}/buildTime": _fixed(now),
        f"{BUILDER}/parameters/scaled": _fixed(str(model.scaled)),
        f"{BUILDER}/parameters/space": _fixed("LPS"),
    }
    with replacing(path) as partial, _h5py().File(partial, "w") as file:
        file.update(contents)
        names = {f"URI_{number}": _fixed(name) for number, name in enumerate(model.subjects)}
        file.create_group(f"{BUILDER}/dataInfo").update(names)
        file["representer"].attrs.update(
            name=_fixed("vtkStandardMeshRepresenter"),
            datasetType=_fixed("POLYGON_MESH" if len(model.mean.faces) else "POINT_SET"),
            version=_fixed("1.0"),
        )


def read_statismo(path: Path | str) -> ShapeModel:
    """The positions are taken as they are, since the format names no coordinate system."""
    path, h5py = existing(path), _h5py()
    try:
        with h5py.File(path, "r") as file, np.errstate(all="ignore"):
            return _model(file, path)
    except InputError:
        raise
    except (OSError, KeyError, ValueError, TypeError, AttributeError, RuntimeError):
        raise InputError(
            f"{path.name} is damaged, or not a Statismo shape model. Save or copy it again."
        ) from None


def _h5py() -> Any:
    try:
        return import_module("h5py")
    except ImportError:
        raise InputError(
            "Statismo files need the Python package h5py. Install it (pip install h5py) and try "
            "again."
        ) from None


def _fixed(text: str) -> Array:
    """Of fixed length, with the closing zero that Statismo's own strings have."""
    return np.array(text.encode(), f"S{len(text.encode()) + 1}")


def _model(file: Any, path: Path) -> ShapeModel:
    kind = np.ravel(file["representer"].attrs.get("datasetType", b"POLYGON_MESH")).astype(str)[0]
    if kind == "IMAGE":
        raise InputError(f"{path.name} is a model of images. Choose a model of a surface.")
    version: tuple[int, ...] = (0, 8)
    if "version" in file:
        version = tuple(
            int(_read(file, f"version/{n}Version", 1).item()) for n in ("major", "minor")
        )
    if version not in ((0, 8), (0, 9)):
        number = ".".join(map(str, version))
        raise InputError(f"{path.name} is in Statismo's format {number}. Save it as 0.8 or 0.9.")
    size, count = file["model/pcaBasis"].shape
    require_modest(path, max(size, file["model/mean"].size) // 3, count)
    if "representer/points" in file and file["representer/points"].shape[0] != 3:
        raise InputError(f"{path.name} is not a model of 3D shapes. Choose one that is.")
    vertices = _read(file, "model/mean", size).astype(float).reshape(size // 3, 3)
    spreads = _read(file, "model/pcaBasis", size * count).T.astype(np.float32)
    if version == (0, 9):
        spreads *= np.sqrt(_read(file, "model/pcaVariance", count)).reshape(count, 1)
    if not (size and np.isfinite(vertices).all() and np.isfinite(spreads).all()):
        raise ValueError
    variances, turn = _principal_axes(spreads, len(vertices))
    modes = (turn / np.sqrt(variances)).T.astype(np.float32) @ spreads
    subjects, scores = _scores(file, count)
    return ShapeModel(
        _surface(file["representer"], vertices, kind),
        modes.reshape(-1, *vertices.shape),
        variances,
        float(variances.sum()),
        subjects,
        scores @ turn,
        _text(file, f"{BUILDER}/parameters/scaled") == "True",
    )


def _read(group: Any, name: str, most: int) -> Array:
    """Up to `most` numbers. HDF5 lets a tiny file claim any size."""
    dataset = group[name]
    if dataset.dtype.kind not in "iuf" or dataset.size > most:
        raise ValueError
    return np.asarray(dataset[()])


def _text(file: Any, name: str) -> str:
    if name not in file or file[name].nbytes > MOST_TEXT_BYTES:
        return ""
    return bytes(np.ravel(file[name][()])[0]).decode(errors="replace")


def _principal_axes(spreads: Array, vertices: int) -> tuple[Array, Array]:
    """The variances (j,), largest first, and the mix (k, j) of `spreads` (k, 3n) for each.

    The basis of a Gaussian process model is not orthonormal at the vertices. Turning it leaves
    the distribution as it is. One that is perpendicular already keeps its modes and their signs.
    """
    gram = (spreads @ spreads.T).astype(float)
    if not np.isfinite(gram).all():
        raise ValueError
    variances, turn = np.diag(gram), np.eye(len(gram))
    floor = vertices * NEGLIGIBLE_MM**2
    allowed = PERPENDICULAR * np.sqrt(np.outer(variances, variances))
    if (np.abs(gram - np.diag(variances)) > allowed).any():
        variances, turn = np.linalg.eigh(gram)
        floor = max(floor, 1e-6 * variances[-1])  # the rounding of float32
    order = np.argsort(-variances, kind="stable")[: np.count_nonzero(variances > floor)]
    return variances[order], turn[:, order]


def _surface(representer: Any, vertices: Array, kind: str) -> Mesh:
    """With no triangles if the model is of points, lines or tetrahedra."""
    faces = np.empty((0, 3), np.intp)
    if "reference" in representer:
        faces = _embedded_faces(_read(representer, "reference", MOST_REFERENCE_BYTES), vertices)
    elif kind == "POLYGON_MESH" and representer["cells"].size:
        cells = _read(representer, "cells", MOST_CELL_NUMBERS).astype(np.intp)
        if cells.ndim != 2 or len(cells) > 4 or not 0 <= cells.min() <= cells.max() < len(vertices):
            raise ValueError
        faces = np.vstack([faces, *(cells[[0, k - 1, k]].T for k in range(2, len(cells)))])
    mesh = Mesh(vertices, faces)
    # Faces may be turned outward, but no vertex may be joined to another: the modes need each.
    mended = repaired(mesh) if len(faces) else mesh
    return mended if len(mended.vertices) == len(vertices) else mesh


def _embedded_faces(content: Array, vertices: Array) -> Array:
    """Format 0.8 holds its reference surface as the bytes of a .vtk file."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "reference.vtk")
        path.write_bytes(content.astype(np.uint8).tobytes())
        try:
            reference = read_mesh(path)
        except InputError:
            raise ValueError from None
    # Reading joins duplicate vertices, after which the triangles no longer fit the model.
    return reference.faces if len(reference.vertices) == len(vertices) else reference.faces[:0]


def _scores(file: Any, count: int) -> tuple[tuple[str, ...], Array]:
    """The training subjects and their (N, k) scores. Most files have none."""
    shape = file["modelinfo/scores"].shape if "modelinfo/scores" in file else (0, 0)
    if len(shape) != 2 or shape[0] != count or not 2 <= shape[1] <= MOST_SHAPES:
        return (), np.empty((0, count))
    scores = _read(file, "modelinfo/scores", count * MOST_SHAPES).T.astype(float)
    names = [_text(file, f"{BUILDER}/dataInfo/URI_{number}") for number in range(len(scores))]
    if _text(file, f"{BUILDER}/builderName") != BUILDER_NAME:
        names = [PureWindowsPath(name).stem for name in names]
    if len(set(names) - {""}) < len(names):
        names = [f"shape_{number + 1}" for number in range(len(names))]
    return (tuple(names), scores) if np.isfinite(scores).all() else ((), scores[:0])
