"""One level of free-form deformation (Rueckert 1999; Heitz 2005, section 3.3)."""

from functools import cache

import numpy as np

from ssmkit.geometry.arrays import Array, along_axes, apply_affine
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.spline import Spline, basis, control_lattice
from ssmkit.geometry.transform import Transform
from ssmkit.registration.descent import minimize
from ssmkit.registration.folding import unfolded
from ssmkit.registration.level import Level, Pyramid
from ssmkit.registration.pins import NO_PINS, Pins
from ssmkit.registration.similarity import Metric, similarity

KNOT_VOXELS = 2  # control point spacing, in the level's voxels
STRETCH_COST = 0.04  # these two weigh first and second derivatives against a correlation of 1
BEND_COST = 0.12
PIN_VOXELS = 10  # a pin one voxel off costs as much as this many voxels that do not match at all
STEP_SMOOTHING = 0.5  # damps a step's fine detail, so that the broad movement comes first


@cache
def _cosines(count: int) -> tuple[Array, Array]:
    """The orthonormal eigenvectors (columns) and eigenvalues of a chain's Laplacian."""
    difference = np.diff(np.eye(count), axis=0)
    values, vectors = np.linalg.eigh(difference.T @ difference)
    return vectors.astype(np.float32), values.clip(0).astype(np.float32)


class DeformationCost:
    """Dissimilarity plus stretching and bending, as a function of a change to a transform.

    The change is given in the lattice's cosine basis. There both energies are diagonal, and damping
    the high frequencies, which makes the descent move smoothly, costs one multiplication.
    """

    def __init__(
        self, fixed: Level, moving: Pyramid, start: Transform, metric: Metric, pins: Pins = NO_PINS
    ) -> None:
        image, weights = fixed.image, fixed.weights
        lattice, spacing = start.spline.lattice, fixed.spacing_mm
        scan = moving.at(spacing)
        self._sampler, self._spacing = scan.sampler, spacing
        self._cosines, (x, y, z) = zip(*(_cosines(n) for n in lattice.shape), strict=True)
        self._analysis = [matrix.T for matrix in self._cosines]
        knot = float(lattice.spacing_mm[0])
        frequency = x[:, None, None] + y[:, None] + z
        self._damping = spacing / (1 + STEP_SMOOTHING * frequency)
        frequency = frequency * (spacing / knot) ** 2
        self._stiffness = (STRETCH_COST * frequency + BEND_COST * frequency**2) / spacing**2
        self._stiffness *= knot**3 / (spacing**3 * weights.size)
        self._spectrum = along_axes(self._analysis, start.spline.coefficients)

        to_index = scan.grid.to_index @ start.affine
        self._linear = to_index[:3, :3].astype(np.float32)
        self._positions = Transform(to_index, start.spline).as_spline().coefficients
        self._basis = basis(lattice, image.grid.axes())
        self._adjoint = [np.ascontiguousarray(matrix.T) for matrix in self._basis]
        seen = self._sampler.covers(along_axes(self._basis, self._positions))
        self._similarity = similarity(metric, image.voxels, weights * seen)

        self._pin_rows = np.einsum("ki,kj,kl->kijl", *basis(lattice, list(pins.fixed.T)))
        self._pin_cost = PIN_VOXELS / (weights.size * spacing**2)
        self._wanted = apply_affine(np.linalg.inv(start.affine), pins.moving) - pins.fixed
        self._wanted -= self._at_pins(start.spline.coefficients)

    def displacement(self, change: Array) -> Array:
        """What `change` adds to the spline's coefficients, in mm."""
        return along_axes(self._cosines, change * self._damping)

    def reach(self, change: Array) -> float:
        return float(np.abs(self.displacement(change)).max()) / self._spacing

    def __call__(self, change: Array) -> tuple[float, Array]:
        displacement = self.displacement(change)
        positions = self._positions + _mix(self._linear, displacement)
        warped, slopes = self._sampler.values_and_gradients(along_axes(self._basis, positions))
        cost, by_voxel = self._similarity(warped)
        slopes *= by_voxel
        gradient = _mix(self._linear.T, along_axes(self._adjoint, slopes))
        if len(self._wanted):
            misses = self._at_pins(displacement) - self._wanted
            gradient += np.tensordot(2 * self._pin_cost * misses.T, self._pin_rows, 1)
            cost += self._pin_cost * float((misses**2).sum())
        gradient = along_axes(self._analysis, gradient)
        spectrum = self._spectrum + change * self._damping
        force = self._stiffness * spectrum
        return cost + float(np.vdot(force, spectrum)) / 2, (gradient + force) * self._damping

    def _at_pins(self, coefficients: Array) -> Array:
        return np.asarray(np.tensordot(self._pin_rows, coefficients, ((1, 2, 3), (1, 2, 3))))


def _mix(matrix: Array, field: Array) -> Array:
    return np.asarray(matrix @ field.reshape(3, -1)).reshape(field.shape)


def deform(
    fixed: Level,
    moving: Pyramid,
    start: Transform,
    evaluations: int,
    metric: Metric,
    pins: Pins = NO_PINS,
) -> Transform:
    """`start` improved at one level, on that level's lattice."""
    grid, spacing = fixed.image.grid, fixed.spacing_mm
    # A coarse level's outermost voxels lie up to half of one inside the full image's.
    domain = Grid.covering(grid.centre, grid.extent_mm + spacing, spacing)
    lattice = control_lattice(domain, KNOT_VOXELS * spacing)
    start = Transform(start.affine, start.spline.moved_to(lattice))
    cost = DeformationCost(fixed, moving, start, metric, pins)
    change, _ = minimize(cost, np.zeros_like(start.spline.coefficients), evaluations, cost.reach)
    spline = Spline(lattice, start.spline.coefficients + cost.displacement(change))
    return Transform(start.affine, unfolded(spline))
