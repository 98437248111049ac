"""Points saved as a Slicer point list (.mrk.json), with all that SlicerMorph asks of one."""

import json
from collections.abc import Sequence
from pathlib import Path

from ssmkit.geometry.arrays import Array
from ssmkit.io.files import write_bytes

SCHEMA = (
    "https://raw.githubusercontent.com/slicer/slicer/master/"
    "Modules/Loadable/Markups/Resources/Schema/markups-schema-v1.0.0.json#"
)


def write_point_list(points: Array, labels: Sequence[str], path: Path | str) -> None:
    """`points` (n, 3) stay in LPS, as SlicerMorph does not look at the coordinate system."""
    entries = [
        {"label": label, "description": "", "position": position, "positionStatus": "defined"}
        for label, position in zip(labels, points.round(6).tolist(), strict=True)
    ]
    markup = {
        "type": "Fiducial",
        "coordinateSystem": "LPS",
        "locked": True,  # a stray drag would break the correspondence
        "controlPoints": entries,
        "display": {"pointLabelsVisibility": False},
    }
    write_bytes(json.dumps({"@schema": SCHEMA, "markups": [markup]}).encode(), path)
