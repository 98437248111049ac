"""A study of generated scans, for trying everything without any data."""

from pathlib import Path

import numpy as np

from ssmkit.errors import InputError
from ssmkit.io.images import write_image
from ssmkit.study.layout import Layout
from ssmkit.study.phantom import Phantom
from ssmkit.study.study import Study

SUBJECTS = 12
SEED = 2005
FIRST = "phantom_01"


def demo_phantoms() -> dict[str, Phantom]:
    rng = np.random.default_rng(SEED)
    return {f"phantom_{number + 1:02}": Phantom.random(rng) for number in range(SUBJECTS)}


def demo_labels(study: Study) -> dict[str, Path]:
    """The one outline that the demo is given."""
    return {FIRST: study.layout.folder / "labels" / f"{FIRST}.nrrd"}


def demo_study(folder: Path | str) -> Study:
    """The cohort, with nothing built yet. Each phantom's true label is in labels/."""
    folder = Layout(folder).folder
    if not (folder / "scans" / f"{FIRST}.nrrd").exists() and any(folder.glob("[!.]*")):
        raise InputError(f"{folder} holds other files. Name a new folder for the demo.")
    is_new = not Layout(folder).state.exists()
    for name, phantom in demo_phantoms().items():
        for kind, image in (("scans", phantom.scan), ("labels", phantom.label)):
            if not (path := folder / kind / f"{name}.nrrd").exists():
                write_image(image(), path)
    return Study.create(folder, folder / "scans") if is_new else Study.open(folder)
