"""Permutation tests of a linear model at many places at once, by Freedman and Lane's method."""

from dataclasses import dataclass

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.shape.design import Comparison, Design, without

PERMUTATIONS = 4999  # a p near 0.05 is then good to 0.003
FEWEST_PERMUTATIONS = 19  # fewer cannot reach 0.05
BLOCK = 2**19  # numbers a pass, so that they stay in the processor's cache
TIE = 1e-5  # equal arrangements differ by float32's rounding, and must count as equal
STILL = 1e-12  # a share of the sum of squares that is rounding error


@dataclass(frozen=True, eq=False)
class Significance:
    """`f` (n,) is the F statistic, and `p_corrected` (n,) holds for all places together.

    `p_overall` is of `explained`: the effect's share of all the variance that the covariates leave.
    """

    f: Array
    p_corrected: Array
    p_overall: float
    explained: float
    permutations: int


def permutation_test(
    design: Design, values: Array, rng: np.random.Generator | int, permutations: int = PERMUTATIONS
) -> Significance:
    """Of `values` (N, n) by scan. Each place is judged against the largest F of all places."""
    if permutations < FEWEST_PERMUTATIONS:
        raise InputError(f"Use at least {FEWEST_PERMUTATIONS} permutations, not {permutations}.")
    rng, tested = np.random.default_rng(rng), design.effect.shape[1]
    residuals = without(design.nuisance, design.rows @ values)
    totals = (residuals**2).sum(axis=0)
    moving = totals > STILL * np.mean(values**2)
    residuals = (residuals * moving / np.sqrt(np.where(moving, totals, 1))).astype(np.float32)
    totals = np.where(moving, totals / max(totals.sum(), STILL), 0).astype(np.float32)
    basis = np.hstack([np.linalg.qr(design.effect)[0], design.nuisance]).T.astype(np.float32)

    def shares(bases: Array) -> tuple[Array, Array]:
        """Partial R², which rises with F, at each place and overall."""
        parts = (bases.reshape(-1, len(residuals)) @ residuals).reshape(len(bases), len(basis), -1)
        parts *= parts
        effect = parts[:, :tested].sum(axis=1)
        left = np.maximum(1 - parts[:, tested:].sum(axis=1), TIE)
        return effect / left, effect @ totals / np.maximum(left @ totals, TIE)

    (local,), (overall,) = shares(basis[None])
    largest, overalls = np.empty((2, permutations))
    step = max(BLOCK // (len(basis) * values.shape[1]), 1)
    for start in range(0, permutations, step):
        part = slice(start, min(start + step, permutations))
        everywhere, overalls[part] = shares(_rearranged(design, basis, part.stop - start, rng))
        largest[part] = everywhere.max(axis=1)
    f = local / np.maximum(1 - local, STILL) * design.spare / tested
    p_overall = float(_p(overalls, overall))
    return Significance(f, _p(largest, local), p_overall, float(overall), permutations)


def _rearranged(design: Design, basis: Array, count: int, rng: np.random.Generator) -> Array:
    """(count, p, R). Rearranging the model is the same as rearranging the residuals, and cheaper.

    Within persons, all of one person's changes are reversed together. Shuffling that person's scans
    would take them for independent trials, though each person may respond in their own way.
    """
    draws = rng.random((count, design.persons.max() + 1))
    if design.comparison is Comparison.WITHIN:
        return np.where(draws[:, None, design.persons] < 0.5, basis, -basis)
    return np.asarray(basis[:, draws.argsort(axis=1)].swapaxes(0, 1))


def _p(null: Array, observed: Array) -> Array:
    """The observed arrangement counts as one of those tried, so p is never 0."""
    below = np.searchsorted(np.sort(null), observed - TIE)
    return np.asarray(1 - below / (len(null) + 1)).round(12)
