"""A fit as files: one that reloads it, and beside that the ones for other programs."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from ssmkit.errors import InputError
from ssmkit.inference.fit import Fit
from ssmkit.io.files import write_bytes
from ssmkit.io.images import write_image
from ssmkit.io.itk import opened
from ssmkit.io.polydata import write_mesh, write_points
from ssmkit.io.records import Format
from ssmkit.io.tables import write_table

FIT = Format(Fit, "fit", 1)
ENDING, SUMMARY_ENDING = ".fit.npz", ".summary.json"
LABEL_ENDING, CLOUD_ENDING = ".label.nrrd", ".cloud.vtp"
CLOUD_SAMPLES = 200
POINT_HEADINGS = (
    *("x", "y", "z", "nx", "ny", "nz", "sd_normal_mm"),
    *(f"cov_{row}{column}" for row in "xyz" for column in "xyz"),
)
SUMMARY_HEADINGS = (
    *("status", "volume_mm3", "volume_low_mm3", "volume_high_mm3"),
    *("mean_sd_mm", "calibrated_on", "corrections", "warning"),
)


def read_fit(path: Path | str) -> Fit:
    return FIT.read(path)


def write_fit(fit: Fit, path: Path | str, *, replace_corrections: bool = False) -> None:
    """`path` is <id>.fit.npz. Corrections saved there that `fit` lacks are lost only if asked."""
    path = Path(path).expanduser()
    if not path.name.endswith(ENDING):
        raise InputError(f"A fit is saved as <id>{ENDING}, which {path.name} is not.")

    def beside(ending: str) -> Path:
        return path.with_name(path.name.removesuffix(ENDING) + ending)

    surface, label = beside(".vtp"), beside(LABEL_ENDING)
    if not path.exists():
        if taken := next((file for file in (surface, label) if file.exists()), None):
            raise InputError(f"{taken} is not a fit's, and would be lost. Choose another folder.")
    elif not replace_corrections:
        _require_nothing_lost(fit, path, label)
    FIT.write(fit, path)
    write_mesh(fit.surface, surface, sd_mm=fit.vertex_sd_mm)
    write_image(fit.label(), label)
    rows = np.c_[fit.points, fit.normals, fit.sd_normal_mm, fit.covariances.reshape(-1, 9)]
    write_table(POINT_HEADINGS, rows.round(6).tolist(), beside(".points.csv"))
    owners = np.arange(len(rows), dtype=np.int32).repeat(CLOUD_SAMPLES)
    samples, sd = fit.clouds(CLOUD_SAMPLES).reshape(-1, 3), fit.sd_normal_mm.astype(np.float32)
    write_points(samples, beside(CLOUD_ENDING), sd_mm=sd[owners], point=owners)
    write_bytes(json.dumps(summary(fit), indent=1).encode(), beside(SUMMARY_ENDING))


def is_by_product(path: Path) -> bool:
    """Whether this is a fit's label or cloud, and so neither a scan nor a shape of its own."""
    return any(
        path.with_name(path.name.removesuffix(ending) + ENDING).exists()
        for ending in (LABEL_ENDING, CLOUD_ENDING)
        if path.name.endswith(ending)
    )


def summary(fit: Fit) -> dict[str, Any]:
    volumes = (round(volume, 1) for volume in (fit.surface.volume_mm3, *fit.volume_interval_mm3))
    sd, held = round(float(fit.sd_normal_mm.mean()), 3), len({hold.point for hold in fit.holds})
    truth = "study (too sure)" if fit.against_study else "labels"
    values = ("flagged" if fit.warning else "ok", *volumes, sd, truth, held, fit.warning)
    return dict(zip(SUMMARY_HEADINGS, values, strict=True))


def _require_nothing_lost(fit: Fit, path: Path, label: Path) -> None:
    earlier = read_fit(path)
    if not _corrections(earlier) <= _corrections(fit):
        raise InputError(f"{path.name} holds corrections that would be lost. Choose another name.")
    # A label older than its fit differs only because a write was cut short.
    if label.exists() and label.stat().st_mtime_ns >= path.stat().st_mtime_ns:
        with opened(label) as file:
            if not np.array_equal(file.image().voxels, earlier.label().voxels):
                raise InputError(
                    f"{label.name} has been edited. Move it away to fit the scan again."
                )


def _corrections(fit: Fit) -> set[tuple[float, ...]]:
    return {(hold.point, *hold.position) for hold in fit.holds}
