"""Finds scans that match better when flipped: a wrong header, or the body's other side.

An upside-down vertebra can be bent into a passable match, so a poor match alone does not show it.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from ssmkit.geometry.image import Image
from ssmkit.registration.affine import centre_weighted
from ssmkit.registration.intensity import normalised
from ssmkit.registration.level import Pyramid, Reference
from ssmkit.registration.mismatch import MISMATCH_FLOOR, overall_mismatch
from ssmkit.registration.pairwise import register_whole
from ssmkit.registration.similarity import Metric

FLIPS = ("left to right", "front to back", "top to bottom")
SUSPECT = 1.22  # times the cohort's lower quartile of mismatch; the test is too slow for all
CLEARLY_BETTER = 1.15  # flipping back gains 1.27 times or more, and a sound scan at most 1.01


def suspects(mismatches: Mapping[str, float]) -> list[str]:
    most = SUSPECT * (np.percentile(list(mismatches.values()), 25) + MISMATCH_FLOOR)
    return [name for name, mismatch in mismatches.items() if mismatch + MISMATCH_FLOOR > most]


def advice(flip: str) -> str:
    """What to tell a user of a scan that is better after `flip`; nothing if there is none."""
    remedy = "Mirror it if it is of the other side" if flip == FLIPS[0] else "Check its orientation"
    return flip and f"The scan matches the others better when flipped {flip}. {remedy}."


def flipped(scan: Image) -> Iterator[Image]:
    """`scan`, stored in LPS order, after each of `FLIPS`."""
    return (scan.with_voxels(np.flip(scan.voxels, axis).copy()) for axis in range(len(FLIPS)))


def better_flip(fixed: Reference, scan: Image, metric: Metric) -> str:
    """The one of `FLIPS` after which `scan`, stored in LPS order, matches clearly better, or ""."""
    scan, shrink = normalised(scan), fixed.shrinks[:2][-1]
    level, mismatches = centre_weighted(fixed.at(shrink)), []
    for moving in map(Pyramid, (scan, *flipped(scan))):
        transform = register_whole(fixed, moving, metric, shrink)
        mismatches.append(overall_mismatch(level, moving, transform, metric) + MISMATCH_FLOOR / 2)
    best = int(np.argmin(mismatches[1:]))
    return FLIPS[best] if mismatches[0] > CLEARLY_BETTER * mismatches[1 + best] else ""
