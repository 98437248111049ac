"""Judges a folder of fits by its files alone, with the independent scorer in ../shared."""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from scipy.stats import chi2, spearmanr
from vtkmodules.vtkFiltersCore import vtkImplicitPolyDataDistance

from ssmkit.geometry.arrays import Array
from ssmkit.io.tables import read_table

SHARED = Path(__file__).resolve().parents[2] / "shared"
sys.path.insert(0, str(SHARED / "tools"))
import score  # noqa: E402

REACH_SD = 1.645


@dataclass(frozen=True)
class Judged:
    """One scan. The arrays have an entry for each point within the scan."""

    mean_mm: float
    dice: float
    errors_mm: Array
    sd_mm: Array
    in_cloud: Array
    in_ellipsoid: Array
    in_volume_interval: bool
    volume_reach: float
    flagged: bool


class Truth:
    def __init__(self, path: Path) -> None:
        self.label = sitk.ReadImage(path)
        inside = sitk.GetArrayFromImage(self.label) > 0
        self.volume_mm3 = inside.sum() * np.prod(self.label.GetSpacing())
        self._field = vtkImplicitPolyDataDistance()
        self._field.SetInput(score.isosurface(self.label, inside))

    def scanned(self, points: Array) -> Array:
        index = score.to_index(self.label, points)
        return ((index >= 0) & (index <= np.array(self.label.GetSize()) - 1)).all(axis=1)

    def nearest(self, points: Array) -> Array:
        found = np.zeros_like(points)
        for point, row in zip(points, found, strict=True):
            self._field.EvaluateFunctionAndGetClosestPoint(point, row)
        return found


def judged(fits: Path, labels: Path) -> list[Judged]:
    rows = read_table(fits / "fits.csv")
    return [_judged(fits, row, Truth(labels / f"{row['subject']}.nii.gz")) for row in rows]


def _judged(fits: Path, row: dict[str, str], truth: Truth) -> Judged:
    name = row["subject"]
    table = np.loadtxt(fits / f"{name}.points.csv", delimiter=",", skiprows=1)
    clouds = score.vertices(score.read_mesh(fits / f"{name}.cloud.vtp")).reshape(len(table), -1, 3)
    kept = truth.scanned(table[:, :3])
    table, clouds = table[kept], clouds[kept]
    points, normals, covariances = table[:, :3], table[:, 3:6], table[:, 7:].reshape(-1, 3, 3)
    misses = truth.nearest(points) - points
    errors = np.linalg.norm(misses, axis=1)
    heights = np.copysign(errors, np.sum(misses * normals, axis=1))
    low, high = np.percentile(
        np.einsum("nsk,nk->ns", clouds - points[:, None], normals), (5, 95), 1
    )
    squared = np.einsum("ni,nij,nj->n", misses, np.linalg.inv(covariances), misses)
    surface = score.score_surface(score.read_mesh(fits / f"{name}.vtp"), truth.label)
    least, most = float(row["volume_low_mm3"]), float(row["volume_high_mm3"])
    return Judged(
        surface["mean_mm"],
        surface["dice"],
        errors,
        table[:, 6],
        (low <= heights) & (heights <= high),
        squared <= chi2.ppf(0.9, 3),
        least <= truth.volume_mm3 <= most,
        (most - least) / 2 / truth.volume_mm3,
        row["status"] == "flagged",
    )


def report(title: str, scans: list[Judged]) -> None:
    def each(name: str) -> list:
        return [getattr(scan, name) for scan in scans]

    errors, sd, in_cloud, in_ellipsoid = (
        np.concatenate(each(name)) for name in ("errors_mm", "sd_mm", "in_cloud", "in_ellipsoid")
    )
    by_scan = spearmanr([values.mean() for values in each("sd_mm")], each("mean_mm"))[0]
    flagged = [f"{scan.mean_mm:.2f} mm" for scan in scans if scan.flagged]
    print(
        f"{title}: {len(scans)} scans, {np.mean(each('mean_mm')):.3f} mm "
        f"(median {np.median(each('mean_mm')):.3f}, worst {max(each('mean_mm')):.2f}), "
        f"Dice {np.mean(each('dice')):.3f}\n"
        f"  within {REACH_SD} sd {np.mean(errors <= REACH_SD * sd):.1%}, in the cloud's middle 90% "
        f"{in_cloud.mean():.1%}, nearest point in the 90% ellipsoid {in_ellipsoid.mean():.1%}\n"
        f"  volume in its interval {sum(each('in_volume_interval'))} of {len(scans)} "
        f"(median half width {np.median(each('volume_reach')):.1%})\n"
        f"  rank correlation by point {spearmanr(sd, errors)[0]:.3f}, by scan {by_scan:.2f}\n"
        f"  flagged: {', '.join(flagged) or 'none'}",
        flush=True,
    )
