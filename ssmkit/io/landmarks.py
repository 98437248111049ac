"""Points from Slicer's markups files, .mrk.json and .fcsv, in LPS millimetres."""

import csv
import json
import re
from pathlib import Path

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.io.files import existing

EXTENSIONS = (".mrk.json", ".fcsv")
TO_LPS = {"LPS": (1, 1, 1), "1": (1, 1, 1), "RAS": (-1, -1, 1), "0": (-1, -1, 1)}
MILLIMETRES = {"mm": 1.0, "um": 1e-3}


def read_landmarks(path: Path | str) -> Array:
    """(k, 3), in the file's order."""
    path = existing(path)
    try:
        text = path.read_text("utf-8-sig")
        points = _from_fcsv(text) if path.suffix.lower() == ".fcsv" else _from_json(text, path)
        if not np.isfinite(points).all():
            raise ValueError
    except InputError:
        raise
    except (LookupError, TypeError, ValueError):
        raise InputError(
            f"{path.name} is damaged, or not a list of points ({', '.join(EXTENSIONS)}). "
            "Save it again."
        ) from None
    return points


def find_landmarks(folder: Path, name: str) -> Path:
    found = [path for ending in EXTENSIONS if (path := folder / f"{name}{ending}").is_file()]
    if len(found) != 1:
        files = " or ".join(name + ending for ending in EXTENSIONS)
        raise InputError(f"{folder} must hold one file of its landmarks: {files}.")
    return found[0]


def _from_json(text: str, path: Path) -> Array:
    markup = json.loads(text)["markups"][0]
    for number, point in enumerate(points := markup["controlPoints"], 1):
        if "positionStatus" in point and point["positionStatus"] != "defined":
            raise InputError(f"Landmark {number} of {path.name} has not been placed. Place it.")
    units = markup.get("coordinateUnits", "mm")
    scale = MILLIMETRES[units if isinstance(units, str) else units[0]]
    positions = np.array([point["position"] for point in points], float)
    return np.asarray(positions * TO_LPS[markup.get("coordinateSystem", "LPS")] * scale)


def _from_fcsv(text: str) -> Array:
    """Slicer takes a file that names no system to be RAS, as its oldest files are."""
    system = re.search(r"^#\s*CoordinateSystem\s*=\s*(\w+)", text, re.MULTILINE)
    rows = csv.reader(line for line in text.splitlines() if line.strip() and line[0] != "#")
    positions = np.array([[float(row[k]) for k in (1, 2, 3)] for row in rows])
    return np.asarray(positions * TO_LPS[system[1] if system else "RAS"])
