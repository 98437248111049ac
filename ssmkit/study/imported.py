"""Images that have no file of their own, saved into the study."""

from itertools import count
from pathlib import Path

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.image import Image
from ssmkit.io.files import fingerprint
from ssmkit.io.images import FEWEST_SLICES, write_image
from ssmkit.io.tables import read_table, write_table
from ssmkit.study.study import Study
from ssmkit.study.subject import Subject

FOLDER = "imported"
KEY = "key.csv"  # from ids to names, which often hold a patient's: never to be exported


def import_scan(study: Study, image: Image, name: str) -> str:
    """Add `image` to the cohort, and give its neutral id. `name` goes into the key alone."""
    if min(image.voxels.shape) < FEWEST_SLICES or image.voxels.min() == image.voxels.max():
        raise InputError(f"{name} is blank or has too few slices. Choose a whole 3D scan.")
    folder, subjects = study.layout.folder / FOLDER, study.subjects
    key = read_table(folder / KEY) if (folder / KEY).exists() else []
    # A removed subject's id is not given again, so that the key never tells two stories.
    taken = {row["id"] for row in key} | {subject.id.casefold() for subject in subjects}
    paths = (folder / f"scan_{number:03}.nrrd" for number in count(1))
    path = next(path for path in paths if path.stem not in taken and not path.exists())
    write_image(image, path)
    try:
        _require_new(path, [s for s in subjects if s.path.parent == folder], name)
        study.add_subjects(Subject(path.stem, path))
    except InputError:
        path.unlink()
        raise
    rows = [(row["id"], row["name"]) for row in key]
    write_table(["id", "name"], [*rows, (path.stem, name)], folder / KEY)
    return path.stem


def import_label(study: Study, subject: str, mask: Image) -> Path:
    """Save a label that was drawn on a subject's scan, for a build to carry to the mean image."""
    path = study.layout.folder / FOLDER / "labels" / f"{subject}.nrrd"
    write_image(mask.with_voxels(mask.voxels.astype(np.uint8)).padded(2), path)
    return path


def _require_new(path: Path, others: list[Subject], name: str) -> None:
    size = path.stat().st_size
    for other in others:
        alike = other.path.exists() and other.path.stat().st_size == size
        if alike and fingerprint(other.path) == fingerprint(path):
            raise InputError(f"{name} is in the cohort already, as {other.id}.")
