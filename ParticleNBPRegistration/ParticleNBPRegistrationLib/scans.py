"""Gets scans ready for a job: under their ids in the results' folder, with their landmarks."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from slicer.i18n import tr as _

from ParticleNBPRegistrationLib.results import Entry, Results
from ssmkit.errors import InputError
from ssmkit.fitting.pairs import as_points, landmarks_of, subjects_of
from ssmkit.geometry.arrays import Array
from ssmkit.io.files import digest
from ssmkit.io.images import FEWEST_SLICES, write_image
from ssmkit.io.point_lists import write_point_list
from ssmkit.io.tables import write_table
from ssmkit.scene.markups import box_of, points_of
from ssmkit.scene.volumes import image_of


@dataclass(frozen=True, eq=False)
class Scan:
    entry: Entry
    landmarks: Array | None


def fromVolume(results: Results, volume: Any, box: Any, landmarks: Any, options: str) -> Scan:
    """Saved as the views show it. `box` and `landmarks` are markups nodes, or None."""
    image = image_of(volume)
    if box:
        image = image.cropped(box_of(box).corners, 0)
    if min(image.voxels.shape) < FEWEST_SLICES or image.voxels.min() == image.voxels.max():
        missed = _("The box misses the scan. Drag it over the structure.")
        raise InputError(missed if box else _("That volume is blank or flat. Choose a 3D scan."))
    points = as_points(points_of(landmarks)) if landmarks else None
    voxels = hashlib.sha256(np.ascontiguousarray(image.voxels).data).hexdigest()
    mark = digest(voxels, _rounded(image.to_world), _rounded(points), options)
    (entry,) = results.register([Entry("", volume.GetName(), "", mark)])
    if not results.scanPath(entry).exists():
        write_image(image, results.scanPath(entry))
    return Scan(entry, points)


def fromFolder(results: Results, folder: Path, landmarks: Path | None, options: str) -> list[Scan]:
    """They stay where they are."""
    wanted, points = [], []
    for subject in subjects_of(folder):
        points.append(as_points(landmarks_of(subject.id, landmarks)))
        path, facts = subject.path.as_posix(), subject.path.stat()
        mark = digest(path, facts.st_size, facts.st_mtime_ns, _rounded(points[-1]), options)
        wanted.append(Entry(subject.id, subject.id, path, mark))
    return [Scan(*pair) for pair in zip(results.register(wanted), points, strict=True)]


def jobArguments(results: Results, scans: Sequence[Scan]) -> list[str | Path]:
    """For `ssmkit fit`, after the model."""
    table = results.private / "latest_job.csv"
    write_table(["id", "image"], [(scan.entry.id, scan.entry.image) for scan in scans], table)
    for scan in scans:
        if scan.landmarks is not None:
            labels = [str(k + 1) for k in range(len(scan.landmarks))]
            write_point_list(scan.landmarks, labels, results.private / f"{scan.entry.id}.mrk.json")
    byLandmarks = [f"--landmarks={results.private}"] * (scans[0].landmarks is not None)
    return [table, f"--out={results.folder}", *byLandmarks]


def _rounded(values: Array | None) -> object:
    """Alike before and after a scene is saved. Adding zero turns -0.0 into 0.0."""
    return None if values is None else (values.round(3) + 0).tolist()
