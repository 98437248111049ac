"""Shape models as .npz files of plain arrays."""

import math
import zlib
from pathlib import Path
from tokenize import TokenError
from zipfile import BadZipFile, ZipFile

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.mesh import Mesh
from ssmkit.io.files import existing, replacing, require_known_version
from ssmkit.io.model_limits import require_modest
from ssmkit.shape.model import ShapeModel

FORMAT_VERSION = 1
# What zipfile and NumPy raise on a damaged archive.
DAMAGE = (BadZipFile, zlib.error, TokenError, SyntaxError, RuntimeError, OSError, EOFError)


def write_model(model: ShapeModel, path: Path | str) -> None:
    with replacing(path) as partial, partial.open("wb") as file:
        np.savez(
            file,
            format_version=FORMAT_VERSION,
            mean=model.mean.vertices,
            faces=model.mean.faces,
            modes=model.modes,
            variances=model.variances,
            total_variance=model.total_variance,
            subjects=np.array(model.subjects),
            scores=model.scores,
            scaled=model.scaled,
        )


def read_model(path: Path | str) -> ShapeModel:
    path = existing(path)
    try:
        _require_honest_headers(path)
        with np.load(path) as data:
            require_known_version(path, int(data["format_version"]), FORMAT_VERSION)
            model = ShapeModel(
                Mesh(data["mean"], data["faces"]),
                data["modes"],
                data["variances"],
                float(data["total_variance"]),
                tuple(data["subjects"].tolist()),
                data["scores"],
                bool(data["scaled"]),
            )
        if _is_consistent(model):
            return model
    except InputError:
        raise
    except (*DAMAGE, KeyError, ValueError, TypeError):
        pass
    raise InputError(f"{path.name} is damaged, or not a shape model. Save or copy it again.")


def _is_consistent(model: ShapeModel) -> bool:
    vertices, faces, count = model.mean.vertices, model.mean.faces, model.mode_count
    arrays = (vertices, model.modes, model.variances, model.scores)
    shapes = [(len(vertices), 3), (count, *vertices.shape), (count,), (len(model.subjects), count)]
    return bool(
        [array.shape for array in arrays] == shapes
        and all(np.isfinite(array).all() for array in arrays)
        and (model.variances > 0).all()
        and (faces.dtype.kind in "iu" and faces.shape[1:] == (3,))
        and ((faces >= 0) & (faces < len(vertices))).all()
    )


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
