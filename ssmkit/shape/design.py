"""Turns a question about scans into a linear model whose independent units are persons."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import sum_by
from ssmkit.shape.variables import Variable

ROUNDING = 1e-8  # of a standardised regressor
FEWEST_SPARE = 2  # degrees of freedom; with one, an F statistic means nothing


class Comparison(StrEnum):
    BETWEEN = "between"
    WITHIN = "within"


@dataclass(frozen=True, eq=False)
class Design:
    """`rows` (R, N) turns the scans' values into the model's, and `persons` (R,) owns each row.

    `nuisance` (R, c) is orthonormal, and `effect` (R, q) is what it leaves of the regressors.
    `weights` (N,) sum to 1 and give the average scan. `spare` is the error's degrees of freedom.
    """

    comparison: Comparison
    rows: Array
    persons: Array
    effect: Array
    nuisance: Array
    weights: Array
    spare: int


def design(
    effect: Variable,
    covariates: Sequence[Variable],
    persons: Sequence[str],
    values: Array,
    comparison: Comparison | None = None,
) -> Design:
    """Between persons, a row is a person's mean. Within, it is a scan less that mean.

    By default the comparison is the one in which `effect` varies more. `values` (N, k) serve only
    to weigh persons with different numbers of scans.
    """
    owners = np.unique(persons, return_inverse=True)[1]
    counts, scans = np.bincount(owners), len(owners)
    averaging = sum_by(owners, np.eye(scans), len(counts)) / counts[:, None]
    centring = np.eye(scans) - averaging[owners]
    tested = _standardised(effect.regressors)
    others = np.hstack([np.ones((scans, 1)), *(_standardised(c.regressors) for c in covariates)])
    if comparison is None:
        # A tie, as in 0, 0 | 0, 1 | 0, 1 | 1, 1, must not be settled by rounding.
        within = np.sum((centring @ tested) ** 2) > np.sum(tested**2) / 2 + ROUNDING
        comparison = Comparison.WITHIN if within else Comparison.BETWEEN
    if comparison is Comparison.WITHIN:
        rows, row_owners, free = centring, owners, scans - len(counts)
        weights = np.full(scans, 1 / scans)
    else:
        precision = _precision(averaging, centring, counts, others, values)
        rows, row_owners = np.sqrt(precision)[:, None] * averaging, np.arange(len(counts))
        weights, free = precision @ averaging / precision.sum(), len(counts)
    nuisance = _basis(rows @ others)
    spare = free - nuisance.shape[1] - tested.shape[1]
    if spare < FEWEST_SPARE:
        raise InputError(
            f"{scans} scans of {len(counts)} persons are too few to test {effect.name} "
            f"{comparison} persons. Add subjects, or use fewer groups or covariates."
        )
    if _basis(without(nuisance, rows @ tested)).shape[1] < tested.shape[1]:
        raise InputError(
            f"The effect of {effect.name} cannot be told {comparison} persons: it does not vary "
            "there, or a covariate says the same. Drop that covariate, or compare the other way."
        )
    left = without(nuisance, rows @ (effect.regressors - weights @ effect.regressors))
    return Design(comparison, rows, row_owners, left, nuisance, weights, spare)


def without(basis: Array, values: Array) -> Array:
    """The residuals of `values` (R, k) from an orthonormal `basis` (R, c)."""
    return np.asarray(values - basis @ (basis.T @ values))


def _standardised(regressors: Array) -> Array:
    return np.asarray((regressors - regressors.mean(axis=0)) / regressors.std(axis=0))


def _basis(columns: Array) -> Array:
    axes, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return np.asarray(axes[:, lengths > ROUNDING])


def _precision(
    averaging: Array, centring: Array, counts: Array, others: Array, values: Array
) -> Array:
    """(P,) relative inverse variances of the persons' means, by the method of moments.

    A mean of five scans is steadier than one scan, and only equally steady rows may be exchanged.
    """
    variances = []
    for rows, free in ((averaging, len(counts)), (centring, counts.sum() - len(counts))):
        basis = _basis(rows @ others)
        variances.append(np.sum(without(basis, rows @ values) ** 2) / max(free - basis.shape[1], 1))
    of_means, within = variances
    variance = max(of_means - within * np.mean(1 / counts), 0) + within / counts
    return np.asarray(variance.min() / variance if variance.all() else np.ones(len(counts)))
