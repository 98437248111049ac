"""A model of generated aortic arches and a scan to try it on, for use without any data."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ssmkit.errors import CancelledError
from ssmkit.fitting.model import ParticleModel
from ssmkit.fitting.phantom import Arch
from ssmkit.io.images import write_image
from ssmkit.study.progress import Monitor

MODEL, SCAN = "demo_model.npz", "demo_scan.nrrd"
TAUGHT, POINTS, SEED = 6, 256, 2010  # few scans, since somebody is waiting for them


def demo_arches() -> list[Arch]:
    """The last is the one that the model does not learn from."""
    rng = np.random.default_rng(SEED)
    return [Arch.random(rng) for _ in range(TAUGHT + 1)]


def write_demo(folder: Path, jobs: int | None = None, monitor: Monitor | None = None) -> None:
    """Makes whichever of `MODEL` and `SCAN` is not in `folder` yet."""
    *taught, unseen = demo_arches()
    if not (folder / SCAN).exists():
        write_image(unseen.scan(), folder / SCAN)
    if (folder / MODEL).exists():
        return
    with TemporaryDirectory() as scratch:
        scans, labels = Path(scratch, "scans"), Path(scratch, "labels")
        for number, arch in enumerate(taught, 1):
            if monitor and monitor.cancelled():
                raise CancelledError("Cancelled.")
            write_image(arch.scan(), scans / f"arch_{number}.nrrd")
            write_image(arch.label(), labels / f"arch_{number}.nrrd")
        model = ParticleModel.train(scans, labels, points=POINTS, jobs=jobs, monitor=monitor)
    model.save(folder / MODEL)
