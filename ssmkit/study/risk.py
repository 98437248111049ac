"""From the signs at the vertices to a risk for each subject, and a doubt for each vertex.

What is normal differs between anatomies and scanners, so each sign is taken as a ratio to the
cohort's median.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import Neighbours


@dataclass(frozen=True)
class Sign:
    """`floor` is added before the ratio, so that a cohort that is all but perfect has no outliers.

    `weight` is that of the ratio's logarithm in the risk; `local` is its share of the doubt.
    """

    floor: float
    weight: float
    local: float
    words: str


SIGNS = {
    "mismatch": Sign(0.03, 0.5, 0.25, "the scan does not match the mean image near the surface"),
    "edge": Sign(0.015, 0.3, 0.1, "the surface does not lie on the expected edge"),
    "blur": Sign(0.15, 2.3, 0.35, "inside and outside of the surface look alike"),
    "strain": Sign(0.03, 0.5, 0.1, "the template had to be strongly deformed"),
    "novelty": Sign(0.15, 0.5, 0.15, "the shape is unlike the other subjects'"),
    "travel": Sign(0.3, 0.2, 0.05, "refinement moved the surface far"),
    "tangled": Sign(0.05, 1.0, 0, "the surface folds over or cuts itself"),
    "outside": Sign(0.1, 1.0, 0, "part of the surface lies beyond the scan"),
}
CLEAR_FAILURE = 1.25  # on real cohorts, sound subjects stay under 1.1 and planted ones exceed 1.4
HELD_BACK_RISK, CHECK_RISK = 0.5, 0.2
HOPELESS_MISMATCH = 0.7  # whatever the rest of the cohort is like
FULL_DOUBT = 3.0  # times the cohort's typical vertex
DOUBT_PASSES = 4


def risks(means: dict[str, Array], faults: Sequence[str]) -> tuple[Array, list[str]]:
    """From each sign's (N,) means over the vertices: risks from 0 to 1, and their reasons.

    `faults` has, for each subject, a sentence on what is plainly wrong with its scan, or "".
    """
    logs = np.log([means[name] + sign.floor for name, sign in SIGNS.items()])
    weights = np.array([sign.weight for sign in SIGNS.values()])
    parts = (logs - np.median(logs, axis=1, keepdims=True)).T * weights
    # The median of a handful of subjects is itself uncertain.
    suspicion = parts.sum(axis=1) / (1 + 4 / max(len(parts) - 1, 1) ** 2)
    hopeless = means["mismatch"] > HOPELESS_MISMATCH
    suspicion[hopeless] = np.maximum(suspicion[hopeless], 2 * CLEAR_FAILURE)
    parts[hopeless, 0] = suspicion[hopeless]
    suspicion += np.array(list(map(bool, faults))) * (2 * CLEAR_FAILURE - suspicion).clip(0)
    risk = 1 / (1 + np.exp(2 * (CLEAR_FAILURE - suspicion)))
    return risk, [f or _reason(r, p) for f, r, p in zip(faults, risk, parts, strict=True)]


def local_doubt(signs: dict[str, Array], means: dict[str, Array], neighbours: Neighbours) -> Array:
    """(n,) from 0, for a vertex like the cohort's typical one, to 1."""
    ratio = sum(
        sign.local * (signs[name] + sign.floor) / (np.median(means[name]) + sign.floor)
        for name, sign in SIGNS.items()
    )
    doubt = (neighbours.blurred(np.asarray(ratio), DOUBT_PASSES) - 1) / (FULL_DOUBT - 1)
    return np.asarray(np.maximum(doubt, signs["tangled"]).clip(0, 1))


def _reason(risk: float, parts: Array) -> str:
    if risk < CHECK_RISK:
        return ""
    words = [sign.words for sign in SIGNS.values()]
    chief = [words[k] for k in np.argsort(-parts)[:2] if parts[k] >= parts.max() / 2]
    return ", and ".join(chief).capitalize() + "."
