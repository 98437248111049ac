"""Plain NumPy arrays."""

from pathlib import Path

import numpy as np

from ssmkit.geometry.arrays import Array
from ssmkit.io.files import existing, replacing


def write_array(array: Array, path: Path) -> None:
    with replacing(path) as partial:
        np.save(partial, array, allow_pickle=False)


def read_array(path: Path) -> Array:
    return np.asarray(np.load(existing(path)))
