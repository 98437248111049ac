"""Affine alignment: a search over rotations, then descent from the most promising."""

from functools import cache
from itertools import product

import numpy as np

from ssmkit.geometry.arrays import Array, affine_matrix, apply_affine
from ssmkit.geometry.image import Image
from ssmkit.registration.descent import minimize
from ssmkit.registration.level import Level, Pyramid, Reference
from ssmkit.registration.pins import NO_PINS, Pins
from ssmkit.registration.similarity import Metric, similarity

SEARCH_DEGREES = (-45, -30, -15, 0, 15, 30, 45)
SEARCH_POINTS = 600
CANDIDATES = 4
DISTINCT_DEGREES = 25  # closer starts descend to the same answer
RIVAL_DIFFERENCE = 0.2  # matrices that differ by less are one answer, and only the better goes on
CENTRE_SIGMA = 0.3  # of the image's extent: the structure is central, its neighbours are not
STRAIN_COST = 1.0  # keeps a poor match from being improved by squashing the scan
SHIFT_COST = 2.0  # in a row of like bones, the one nearest the scan's centre is meant
PIN_COST = 0.03  # a squared voxel: a pin outweighs the image from about two voxels off
EVALUATIONS = 12


class AffineCost:
    """The cost of a small change (3 x 4, in level voxels at the image's rim) to an alignment.

    The fixed image's centre is drawn toward `target`, a point of the moving image.
    """

    def __init__(
        self,
        fixed: Level,
        moving: Pyramid,
        start: Array,
        target: Array,
        metric: Metric,
        pins: Pins = NO_PINS,
    ) -> None:
        grid = fixed.image.grid
        self._moving, self._start, self._shape = moving.at(fixed.spacing_mm), start, grid.shape
        self._centre, self._spacing = grid.centre, fixed.spacing_mm
        self._target, self._extent = target, grid.extent_mm + fixed.spacing_mm
        self._radius = float(np.linalg.norm(self._extent)) / 5
        offsets = (grid.points().reshape(3, -1) - self._centre[:, None]) / self._radius
        self._offsets = np.vstack([offsets, np.ones(offsets.shape[1])]).astype(np.float32)
        self._pins = pins
        self._to_index = self._moving.grid.to_index[:3]
        weights = fixed.weights * self._moving.sampler.covers(self._index(start))
        weights /= max(weights.mean(), 1e-6)
        self._similarity = similarity(metric, fixed.image.voxels, weights)

    def matrix(self, change: Array) -> Array:
        linear = change[:, :3] * self._spacing / self._radius
        matrix = self._start.copy()
        matrix[:3, :3] += linear
        matrix[:3, 3] += change[:, 3] * self._spacing - linear @ self._centre
        return matrix

    def __call__(self, change: Array) -> tuple[float, Array]:
        matrix = self.matrix(change)
        warped, slopes = self._moving.sampler.values_and_gradients(self._index(matrix))
        cost, by_voxel = self._similarity(warped)
        slopes *= by_voxel
        gradient = self._to_index[:, :3].T @ (slopes.reshape(3, -1) @ self._offsets.T)
        linear = matrix[:3, :3]
        strain = linear.T @ linear - np.eye(3)
        gradient[:, :3] += STRAIN_COST * linear @ strain / self._radius
        shift = (apply_affine(matrix, self._centre) - self._target) / self._extent
        gradient[:, 3] += 2 * SHIFT_COST * shift / self._extent
        cost += STRAIN_COST / 4 * float((strain**2).sum()) + SHIFT_COST * float(shift @ shift)
        if self._pins:
            misses = (apply_affine(matrix, self._pins.fixed) - self._pins.moving) / self._spacing
            arms = (self._pins.fixed - self._centre) / self._radius
            gradient += 2 * PIN_COST / self._spacing * misses.T @ np.c_[arms, np.ones(len(arms))]
            cost += PIN_COST * float((misses**2).sum())
        return cost, gradient * self._spacing

    def _index(self, matrix: Array) -> Array:
        full = self._to_index @ matrix
        scaled = np.column_stack([full[:, :3] * self._radius, full @ (*self._centre, 1)])
        return (scaled.astype(np.float32) @ self._offsets).reshape(3, *self._shape)


def align(fixed: Reference, moving: Pyramid, metric: Metric, target: Array | None = None) -> Array:
    """The 4 x 4 matrix from fixed to moving. The structure is near both centres, or `target`."""
    target = moving.image.grid.centre if target is None else target
    starts = _starts(fixed, moving, target, metric)
    for shrink in fixed.shrinks[:2]:
        level = centre_weighted(fixed.at(shrink))
        results = [descend(level, moving, start, target, metric) for start in starts]
        best, *others = (matrix for matrix, _ in sorted(results, key=lambda result: result[1]))
        rivals = [
            other for other in others if np.abs(other - best)[:3, :3].max() > RIVAL_DIFFERENCE
        ]
        starts = [best, *rivals[:1]]
    return starts[0]


def descend(
    fixed: Level, moving: Pyramid, start: Array, target: Array, metric: Metric, pins: Pins = NO_PINS
) -> tuple[Array, float]:
    """The nearest good alignment to `start`, and its cost."""
    cost = AffineCost(fixed, moving, start, target, metric, pins)
    change, value = minimize(cost, np.zeros((3, 4)), EVALUATIONS)
    return cost.matrix(change), value


def centre_weighted(level: Level) -> Level:
    x, y, z = (
        np.exp(-0.5 * (np.linspace(-0.5, 0.5, n, dtype=np.float32) / CENTRE_SIGMA) ** 2)
        for n in level.weights.shape
    )
    return Level(level.image, level.weights * (x[:, None, None] * y[:, None] * z))


def rotation_scores(
    values: Array, offsets: Array, scan: Image, pivot: Array, metric: Metric
) -> tuple[Array, Array]:
    """Rotations, and how well `scan` matches `values` at `offsets` (3, n) turned about `pivot`."""
    rotations = _rotations()
    turned = rotations.transpose(1, 0, 2).astype(np.float32) @ offsets
    seen = scan.at(turned + pivot.astype(np.float32)[:, None, None])
    seen -= seen.mean(axis=1, keepdims=True)
    scores = seen @ values / (np.linalg.norm(seen, axis=1) + 1e-9)
    # NMI is chosen for images whose contrast may be reversed.
    return rotations, np.abs(scores) if metric is Metric.NMI else scores


def _starts(fixed: Reference, moving: Pyramid, target: Array, metric: Metric) -> list[Array]:
    """No rotation, and the distinct rotations about the centres that correlate best."""
    level = fixed.at(fixed.shrinks[0])
    image, scan = level.image, moving.at(level.spacing_mm)
    centre = fixed.grid.centre
    spread = np.random.default_rng(0).normal(size=(3, 3 * SEARCH_POINTS)) * CENTRE_SIGMA
    offsets = spread[:, (np.abs(spread) < 0.5).all(axis=0)][:, :SEARCH_POINTS]
    offsets = (offsets * fixed.grid.extent_mm[:, None]).astype(np.float32)
    values = image.at(offsets + centre[:, None])
    rotations, scores = rotation_scores(values, offsets, scan, target, metric)
    chosen = [np.eye(3)]
    near = 1 + 2 * np.cos(np.radians(DISTINCT_DEGREES))
    while len(chosen) < CANDIDATES:
        scores[np.einsum("nij,ij->n", rotations, chosen[-1]) > near] = -np.inf
        chosen.append(rotations[scores.argmax()])
    return [affine_matrix(rotation, target - rotation @ centre) for rotation in chosen]


@cache
def _rotations() -> Array:
    def about(axis: int, degrees: float) -> Array:
        cross, angle = np.cross(np.eye(3), np.eye(3)[axis]), np.radians(degrees)
        return np.asarray(np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross)

    turns = [[about(axis, degrees) for degrees in SEARCH_DEGREES] for axis in range(3)]
    return np.array([x @ y @ z for x, y, z in product(*turns)])
