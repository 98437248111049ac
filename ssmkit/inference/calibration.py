"""Turns raw spreads into errors that can be expected, by learning from held-out scans."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import ndtri, stdtrit

from ssmkit.geometry.arrays import Array
from ssmkit.inference.correlation import Correlation
from ssmkit.inference.frame import Frame
from ssmkit.inference.signs import Signs, Trial

LEVEL = 0.9  # errors have heavy tails, so a Gaussian can be right at only one level
REACH_SD = float(ndtri((1 + LEVEL) / 2))
# The weights of `_design` that suit brain MRI, bone CT and the phantoms alike. A few scans can
# tell little about signs that vary by the scan, so a model's own weights are drawn toward these.
USUAL_WEIGHTS = np.array([1.0, 0.2, 0.4, 0.4, 0.3, 0.3, 1.0, 0.8, 0.1])
RIDGE = 0.3  # divided by the number of scans
ORDINARY_MISMATCH = 0.25  # a log mismatch this far above the usual one says nothing yet
RECORD_POOLING = 0.5  # of the points' spacing
RECORD_PRIOR = 3  # scans' worth of the overall error, in each point's own record


@dataclass(frozen=True, eq=False)
class Calibration:
    """log sd = `intercept` + `weights` . (a point's signs, then the log of its record).

    `records_mm` (n,) are the points' mean errors on held-out scans. `volume_reach` is the half
    width of a volume's interval, in standard deviations of the volume.
    """

    weights: Array
    intercept: float
    records_mm: Array
    usual_mismatch: float
    correlation: Correlation
    volume_reach: float

    @classmethod
    def fitted(cls, trials: Sequence[Trial], frame: Frame) -> Self:
        errors = np.array([trial.errors_mm for trial in trials])
        known = np.array([trial.signs.scanned for trial in trials])
        sizes = np.abs(errors) * known
        persons = np.array([trial.person for trial in trials])
        # A scan's own errors must not be in the record that predicts them.
        others = (_records(sizes[persons != p], known[persons != p], frame) for p in persons)
        usual = float(np.median([trial.signs.mismatch for trial in trials]))
        signs = np.array([_design(t.signs, r, usual) for t, r in zip(trials, others, strict=True)])
        weights = _regression(signs[known], sizes[known], RIDGE / len(trials))
        spreads = np.exp(signs @ weights)
        scale = float(np.quantile((sizes / spreads)[known], LEVEL)) / REACH_SD
        spreads *= scale
        spacing_mm = np.sqrt(frame.template.area_mm2 / len(frame.anchors))
        scores = (errors * known / spreads).clip(-3, 3)
        correlation = Correlation.fitted(frame.bases / spacing_mm, frame.normals, scores)
        misses = [
            trial.volume_error_mm3 / volume_sd_mm3(sd, correlation.matrix, trial.area_mm2)
            for trial, sd in zip(trials, spreads, strict=True)
        ]
        # Student's t, as the spread of the volumes' errors is itself estimated from few scans.
        reach = float(stdtrit(len(trials), (1 + LEVEL) / 2) * np.sqrt(np.mean(np.square(misses))))
        return cls(
            weights, float(np.log(scale)), _records(sizes, known, frame), usual, correlation, reach
        )

    def sd_normal_mm(self, signs: Signs) -> Array:
        design = _design(signs, self.records_mm, self.usual_mismatch)
        return np.asarray(np.exp(design @ self.weights + self.intercept))


def volume_sd_mm3(sd_mm: Array, correlations: Array, area_mm2: float) -> float:
    """Each point stands for an equal share of the surface."""
    return float(area_mm2 / len(sd_mm) * np.sqrt(max(sd_mm @ correlations @ sd_mm, 0)))


def _design(signs: Signs, records_mm: Array, usual_mismatch: float) -> Array:
    local = signs.vagueness, signs.spread, signs.nearby_spread, signs.travel, signs.strain
    overall = signs.overall_spread, max(signs.mismatch - usual_mismatch - ORDINARY_MISMATCH, 0)
    return np.column_stack(np.broadcast_arrays(*local, signs.oddity, *overall, np.log(records_mm)))


def _records(sizes: Array, known: Array, frame: Frame) -> Array:
    overall = sizes.sum() / known.sum()
    own = (sizes.sum(axis=0) + RECORD_PRIOR * overall) / (known.sum(axis=0) + RECORD_PRIOR)
    return np.exp(frame.pooled(frame.spread(np.log(own)), RECORD_POOLING))


def _regression(signs: Array, sizes: Array, ridge: float) -> Array:
    """The likeliest weights if errors are Laplacian. No sign of trouble may narrow a cloud."""
    signs = signs - signs.mean(axis=0)

    def cost(weights: Array) -> tuple[float, Array]:
        """With the best scale for these weights."""
        ratios, change = sizes * np.exp(-signs @ weights), weights - USUAL_WEIGHTS
        gradient = 2 * ridge * change - ratios @ signs / ratios.sum()
        return float(np.log(ratios.mean()) + ridge * change @ change), gradient

    bounds = [(0, None)] * len(USUAL_WEIGHTS)
    return np.asarray(minimize(cost, USUAL_WEIGHTS, jac=True, bounds=bounds).x)
