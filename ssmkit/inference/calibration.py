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
RIDGE = 2e-3  # on the weights of standardised signs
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
        signs = np.array([_design(t.signs, r) for t, r in zip(trials, others, strict=True)])
        weights = _regression(signs[known], sizes[known])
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
        return cls(weights, float(np.log(scale)), _records(sizes, known, frame), correlation, reach)

    def sd_normal_mm(self, signs: Signs) -> Array:
        return np.asarray(np.exp(_design(signs, self.records_mm) @ self.weights + self.intercept))


def volume_sd_mm3(sd_mm: Array, correlations: Array, area_mm2: float) -> float:
    """Each point stands for an equal share of the surface."""
    return float(area_mm2 / len(sd_mm) * np.sqrt(max(sd_mm @ correlations @ sd_mm, 0)))


def _design(signs: Signs, records_mm: Array) -> Array:
    return np.column_stack([signs.values, np.log(records_mm)])


def _records(sizes: Array, known: Array, frame: Frame) -> Array:
    overall = sizes.sum() / known.sum()
    own = (sizes.sum(axis=0) + RECORD_PRIOR * overall) / (known.sum(axis=0) + RECORD_PRIOR)
    return np.exp(frame.pooled(frame.spread(np.log(own)), RECORD_POOLING))


def _regression(signs: Array, sizes: Array) -> Array:
    """The likeliest weights if errors are Laplacian. No sign of trouble may narrow a cloud."""
    scales = signs.std(axis=0) + 1e-9
    design = np.column_stack([(signs - signs.mean(axis=0)) / scales, np.ones(len(signs))])
    sizes, ridge = sizes / sizes.mean(), np.r_[np.full(len(scales), RIDGE), 0]

    def cost(weights: Array) -> tuple[float, Array]:
        logs = design @ weights
        ratios = sizes * np.exp(-logs)
        gradient = (1 - ratios) @ design / len(sizes) + 2 * ridge * weights
        return float(np.mean(logs + ratios) + ridge @ weights**2), gradient

    bounds = [(0, None)] * len(scales) + [(None, None)]
    return np.asarray(
        minimize(cost, np.zeros(len(bounds)), jac=True, bounds=bounds).x[:-1] / scales
    )
