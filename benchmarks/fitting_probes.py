"""What a model does when it is corrected, when a boundary is erased, and with the wrong scan."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from fitting_scores import Truth, score

from ssmkit.fitting.model import ParticleModel
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.image import Image
from ssmkit.geometry.polydata import to_polydata
from ssmkit.inference.fit import Fit
from ssmkit.io.fits import ENDING, read_fit
from ssmkit.io.images import read_image

CORRECTIONS, RANDOM_TRIES = 5, 2
ERASED_MM, ELSEWHERE_MM = 5.0, 15.0


def corrections(fits: Path, labels: Path) -> None:
    """A simulated user drags each point to the nearest place on the true surface."""
    rng, rows, seconds = np.random.default_rng(0), [], []
    for path in sorted(fits.glob(f"*{ENDING}")):
        start, truth = read_fit(path), Truth(labels / path.name.replace(ENDING, ".nii.gz"))
        results = [start]
        for suggested in [True] + [False] * RANDOM_TRIES:
            fit = start
            for random in rng.choice(len(fit.points), CORRECTIONS, replace=False):
                point = fit.next_point if suggested else random
                position, began = truth.nearest(fit.points[[point]])[0], time.process_time()
                fit = fit.held(point, position)
                _ = fit.covariances, fit.vertex_sd_mm, fit.clouds(), fit.next_point
                seconds.append(time.process_time() - began)
            results.append(fit)
        errors = [_error_mm(fit, truth) for fit in results]
        rows.append([*errors[:2], np.mean(errors[2:])])
    before, suggested, random = np.transpose(rows)
    print(
        f"  {CORRECTIONS} corrections: {before.mean():.3f} mm becomes {suggested.mean():.3f} at "
        f"the suggested points and {random.mean():.3f} at random ones; suggested is better on "
        f"{np.sum(suggested < random)} of {len(rows)} scans; {np.median(seconds):.3f} CPU s each",
        flush=True,
    )


def _error_mm(fit: Fit, truth: Truth) -> float:
    return score.score_surface(to_polydata(fit.surface), truth.label)["mean_mm"]


def erasure(model: ParticleModel, scans: list[Path]) -> None:
    """Fills a ball about a well-seen point with the ball's mean intensity."""
    rng, ratios = np.random.default_rng(0), []
    for scan in map(read_image, scans):
        fit = model.fit(scan)
        centre = fit.points[rng.choice(fit.least_certain[len(fit.points) // 2 :])]
        ball = np.linalg.norm(scan.grid.points().T - centre, axis=-1).T < ERASED_MM
        erased = model.fit(scan.with_voxels(np.where(ball, scan.voxels[ball].mean(), scan.voxels)))
        distances = np.linalg.norm(fit.points - centre, axis=1)
        ratio = erased.sd_normal_mm / fit.sd_normal_mm
        ratios.append(
            [ratio[distances < ERASED_MM - 1].mean(), ratio[distances > ELSEWHERE_MM].mean()]
        )
    there, elsewhere = np.transpose(ratios)
    print(
        f"  erasing {2 * ERASED_MM:.0f} mm of boundary multiplies sd by {np.median(there):.2f} "
        f"there (least {there.min():.2f}) and by {np.median(elsewhere):.2f} elsewhere "
        f"(most {elsewhere.max():.2f})",
        flush=True,
    )


def strangers(model: ParticleModel, scans: list[Path], others: list[Path]) -> None:
    """`others` show another structure."""
    rng, own = np.random.default_rng(0), [read_image(path).reoriented() for path in scans]

    def changed(change: Callable[[Array], Array]) -> list[Image]:
        return [scan.with_voxels(change(scan.voxels.astype(np.float32))) for scan in own]

    kinds = {
        "another structure": [read_image(path) for path in others],
        "upside down": changed(lambda voxels: voxels[:, :, ::-1]),
        "back to front": changed(lambda voxels: voxels[:, ::-1]),
        "other side": changed(lambda voxels: voxels[::-1]),
        "inverted contrast": changed(np.negative),
        "half cut off": changed(lambda voxels: voxels[:, : voxels.shape[1] // 2]),
        "noise": changed(lambda voxels: rng.permutation(voxels.ravel()).reshape(voxels.shape)),
    }
    counts = (
        f"{kind} {sum(bool(model.fit(scan).warning) for scan in images)} of {len(images)}"
        for kind, images in kinds.items()
    )
    print(f"  flagged: {', '.join(counts)}", flush=True)
