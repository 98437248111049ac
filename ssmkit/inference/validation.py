"""How a model did on held-out scans, and which new scans are too unlike those to trust."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ssmkit.inference.calibration import LEVEL, REACH_SD, Calibration
from ssmkit.inference.signs import Signs, Trial

LEAST_MARGIN = 2.0  # times the usual mismatch, however alike the training scans are
MARGIN_SD = 3.5  # of the log mismatch, where they vary more
LEAST_SCANNED = 0.8  # of the points
MAD_TO_SD = 1.4826


@dataclass(frozen=True)
class Validation:
    """`against_study` says that the truth was a study's own meshes, which no one drew."""

    scans: int
    persons: int
    error_mm: float
    coverage: float
    usual_sd_mm: float
    most_mismatch: float
    against_study: bool

    @classmethod
    def of(cls, trials: Sequence[Trial], calibration: Calibration, against_study: bool) -> Self:
        errors = np.abs(np.concatenate([t.errors_mm[t.signs.scanned] for t in trials]))
        sd = np.concatenate([calibration.sd_normal_mm(t.signs)[t.signs.scanned] for t in trials])
        logs = np.array([trial.signs.mismatch for trial in trials])
        spread = MAD_TO_SD * np.median(np.abs(logs - np.median(logs)))
        return cls(
            len(trials),
            len({trial.person for trial in trials}),
            float(errors.mean()),
            float(np.mean(errors <= REACH_SD * sd)),
            float(np.median(sd)),
            float(np.median(logs) + max(np.log(LEAST_MARGIN), MARGIN_SD * spread)),
            against_study,
        )

    def warning(self, signs: Signs) -> str:
        """Why a fit with these signs should not be trusted, or nothing."""
        if signs.scanned.mean() < LEAST_SCANNED:
            return (
                f"{1 - signs.scanned.mean():.0%} of the fitted surface lies outside the scan. "
                "Check that the scan holds the whole structure, near its centre."
            )
        if signs.mismatch > self.most_mismatch:
            return (
                "The scan is unlike those that the model was trained on. Check that it shows the "
                "same structure, side and kind of image, with the structure near its centre."
            )
        return ""

    def __str__(self) -> str:
        text = (
            f"On {self.scans} held-out scans the points were {self.error_mm:.2f} mm from the "
            f"surface on average, and {self.coverage:.0%} were within their {LEVEL:.0%} interval."
        )
        if self.against_study:
            text += (
                " This is calibrated against the study's own meshes and not against an expert, so "
                "true errors will be larger. Recalibrate it on some expert labels."
            )
        return text
