"""A trained model, and how it is fitted to a scan."""

from dataclasses import dataclass, replace

import numpy as np

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image
from ssmkit.geometry.mesh import Mesh
from ssmkit.inference.appearance import Appearance
from ssmkit.inference.calibration import Calibration
from ssmkit.inference.estimate import Estimate
from ssmkit.inference.fit import Fit
from ssmkit.inference.normalisation import ByLandmarks, ByRegistration
from ssmkit.inference.patches import patches
from ssmkit.inference.posterior import Posterior, Scheme
from ssmkit.inference.shape import PointShape
from ssmkit.inference.signs import Signs, scan_mismatch
from ssmkit.inference.validation import Validation
from ssmkit.registration.flips import FLIPS, advice, flipped
from ssmkit.registration.pairwise import is_uncropped

LEAST_SLIDING = 0.7  # of the spread across the surface; a point that is far off is off sideways too
DOUBTED_SD = 4.0  # times the usual: the least that any point of a doubted scan is given
# In log mismatch. A flipped hippocampus is 0.5 or more above its own, and few sound ones 0.3 above
# the usual, so only such scans pay for three more fits.
FLIP_GAIN = 0.3
ONLY_CENTRE = (
    "The scan is much larger than the training scans, and only its centre was searched. Crop it "
    "around the structure."
)


@dataclass(frozen=True, eq=False)
class Model:
    """`sliding` calibrates the spread along the surface, against held-out particles."""

    normaliser: ByRegistration | ByLandmarks
    shape: PointShape
    appearance: Appearance
    calibration: Calibration
    sliding: float
    validation: Validation

    @property
    def particles(self) -> Array:
        """(shapes, n, 3) the points on each training surface, in the normalised space."""
        return self.shape.particles

    @property
    def edges(self) -> Array:
        return self.shape.graph.edges

    @property
    def landmarks(self) -> Array | None:
        """(k, 3) in the normalised space, if the model needs them on each scan."""
        return self.normaliser.landmarks if isinstance(self.normaliser, ByLandmarks) else None

    def surface(self, points: Array | None = None) -> Mesh:
        """The mean surface of the normalised space, or the one through `points` (n, 3) there."""
        return self.shape.frame.surface(self.shape.means if points is None else points)

    def estimate(
        self, scan: Image, landmarks: Array | None, scheme: Scheme = Scheme.PARTICLES
    ) -> Estimate:
        """`scan` is stored in LPS order."""
        estimate = self._estimate(scan, landmarks, scheme)
        if landmarks is not None:
            return estimate
        if is_uncropped(scan.grid, self.normaliser.domain):
            return replace(estimate, fault=ONLY_CENTRE)
        return replace(estimate, fault=advice(self._better_flip(scan, estimate)))

    def warning(self, estimate: Estimate, signs: Signs) -> str:
        """Why a fit should not be trusted, or nothing."""
        return estimate.fault or self.validation.warning(signs)

    def _better_flip(self, scan: Image, estimate: Estimate) -> str:
        clearly_less = scan_mismatch(estimate) - FLIP_GAIN
        if clearly_less <= self.calibration.usual_mismatch:
            return ""
        others = [scan_mismatch(self._estimate(other)) for other in flipped(scan)]
        is_better = min(others) <= min(clearly_less, self.validation.most_mismatch)
        return FLIPS[int(np.argmin(others))] if is_better else ""

    def _estimate(
        self, scan: Image, landmarks: Array | None = None, scheme: Scheme = Scheme.PARTICLES
    ) -> Estimate:
        frame, transform = self.shape.frame, self.normaliser.transform(scan, landmarks)
        step_mm = self.appearance.step_mm
        seen = patches(scan, transform, frame.template.vertices, frame.vertex_normals, step_mm)
        evidence = self.appearance.evidence(seen, frame)
        return Estimate(Posterior.given(self.shape, evidence, scheme), transform)

    def calibrated(self, estimate: Estimate, grid: Grid) -> Fit:
        signs = Signs.of(estimate)
        normal, warning = self.calibration.sd_normal_mm(signs), self.warning(estimate, signs)
        tangential = self.sliding * estimate.spreads_mm(estimate.normals)[:, 1]
        spreads = np.c_[normal, np.maximum(tangential, LEAST_SLIDING * normal)]
        if warning:
            spreads = np.hypot(spreads, DOUBTED_SD * self.validation.usual_sd_mm)
        return Fit(
            estimate, spreads, self.calibration, grid, warning, self.validation.against_study
        )
