"""Brings every scan to one space, in the same way for training and fitting (section 4.1)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.interpolate import RBFInterpolator

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array, affine_matrix, apply_affine
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image
from ssmkit.geometry.mesh import Mesh
from ssmkit.geometry.spline import Spline, control_lattice
from ssmkit.geometry.transform import Transform
from ssmkit.registration.intensity import normalised
from ssmkit.registration.level import Pyramid, Reference
from ssmkit.registration.pairwise import Focus, register_near
from ssmkit.registration.similarity import Metric

FEWEST_LANDMARKS = 4
LEAST_THICKNESS = 0.02  # of the landmarks' length; a flatter set does not fix the third axis
SPLINE_KNOTS = 16  # across the image, where a B-spline stands in for the thin-plate spline
INVERSE_STEPS = 12
INVERSE_TOLERANCE_MM = 0.01
SLOPE_STEP_MM = 0.25


@dataclass(frozen=True, eq=False)
class ByRegistration:
    """Registers a `mean` image to the scan, attending only to the inside and rim of `outline`."""

    mean: Image
    outline: Image

    @property
    def domain(self) -> Grid:
        return self.outline.grid

    @cached_property
    def focus(self) -> Focus:
        return Focus.on(Reference.of(self.mean), self.outline)

    def require(self, has_landmarks: bool) -> None:
        if has_landmarks:
            raise InputError("This model was trained without landmarks. Use it without them.")

    def transform(self, scan: Image, landmarks: Array | None) -> Transform:
        return register_near(self.focus, Pyramid(normalised(scan)), Metric.CORRELATION)


@dataclass(frozen=True, eq=False)
class ByLandmarks:
    """A thin-plate spline from the mean `landmarks` (k, 3) to the scan's, over `domain`."""

    landmarks: Array
    domain: Grid

    def require(self, has_landmarks: bool) -> None:
        if not has_landmarks:
            raise InputError(
                f"This model needs {len(self.landmarks)} landmarks on each scan, in the order of "
                "its training."
            )

    def transform(self, scan: Image, landmarks: Array | None) -> Transform:
        self.require(landmarks is not None and len(landmarks) == len(self.landmarks))
        assert landmarks is not None
        design = np.column_stack([self.landmarks, np.ones(len(landmarks))])
        solution = np.linalg.lstsq(design, landmarks)[0]
        affine = affine_matrix(solution[:3].T, solution[3])
        if np.linalg.det(affine) <= 0:
            raise InputError("The landmarks are a mirror image of the model's. Check their order.")
        bends = apply_affine(np.linalg.inv(affine), landmarks) - self.landmarks
        knot_mm = float(self.domain.extent_mm.max()) / SPLINE_KNOTS
        grid = Grid.covering(self.domain.centre, self.domain.extent_mm, knot_mm / 2)
        field = RBFInterpolator(self.landmarks, bends)(grid.points().reshape(3, -1).T)
        lattice = control_lattice(grid, knot_mm)
        return Transform(affine, Spline.fitted(lattice, grid, field.T.reshape(3, *grid.shape)))


def require_spread(landmarks: Array) -> None:
    if len(landmarks) >= FEWEST_LANDMARKS:
        extents = np.linalg.svd(landmarks - landmarks.mean(axis=0), compute_uv=False)
        if extents[2] > LEAST_THICKNESS * extents[0]:
            return
    raise InputError(f"Place at least {FEWEST_LANDMARKS} landmarks, and not all in one plane.")


def jacobians(transform: Transform, points: Array) -> Array:
    """(n, 3, 3) derivatives of `transform` at `points` (n, 3)."""
    steps = SLOPE_STEP_MM * np.array([np.eye(3), -np.eye(3)])[:, :, None]
    ahead, behind = transform.apply((points + steps).reshape(-1, 3)).reshape(2, 3, -1, 3)
    return np.asarray((ahead - behind).transpose(1, 2, 0) / (2 * SLOPE_STEP_MM))


def unapplied(transform: Transform, points: Array) -> Array:
    """What `transform` takes to `points` (n, 3), by damped Newton steps."""
    sources = apply_affine(np.linalg.inv(transform.affine), points)
    sources -= transform.spline.at(sources)
    longest_mm, going = transform.spline.lattice.spacing_mm[0] / 2, np.arange(len(points))
    for _ in range(INVERSE_STEPS):
        misses = points[going] - transform.apply(sources[going])
        far = np.linalg.norm(misses, axis=1) > INVERSE_TOLERANCE_MM
        if not far.any():
            break
        going = going[far]
        steps = np.linalg.solve(jacobians(transform, sources[going]), misses[far, :, None])[..., 0]
        sources[going] += steps / np.maximum(np.linalg.norm(steps, axis=1) / longest_mm, 1)[:, None]
    return sources


def unwarped(transform: Transform, mesh: Mesh) -> Mesh:
    """A subject's surface in the normalised space."""
    faces = mesh.faces[:, ::-1] if transform.mirrors else mesh.faces
    return Mesh(unapplied(transform, mesh.vertices), faces)
