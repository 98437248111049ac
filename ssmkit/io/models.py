"""Shape models as .npz files of plain arrays."""

from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.mesh import Mesh
from ssmkit.io.files import existing, replacing, require_known_version
from ssmkit.shape.model import ShapeModel

FORMAT_VERSION = 1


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
        with path.open("rb") as file:
            data = dict(np.lib.npyio.NpzFile(file))
        require_known_version(path, int(data["format_version"]), FORMAT_VERSION)
        return ShapeModel(
            Mesh(data["mean"], data["faces"]),
            data["modes"],
            data["variances"],
            float(data["total_variance"]),
            tuple(data["subjects"].tolist()),
            data["scores"],
            bool(data["scaled"]),
        )
    except InputError:
        raise
    except (BadZipFile, EOFError, KeyError, ValueError):
        raise InputError(f"{path.name} is damaged, or not a shape model of ssmkit's.") from None
