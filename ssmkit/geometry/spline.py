"""Cubic B-spline displacement fields (Heitz 2005, equations 1 to 3)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ssmkit.geometry.arrays import Array, affine_matrix, along_axes, apply_affine
from ssmkit.geometry.grid import Grid

POINT_BLOCK = 4096  # each point gathers 64 control points; this keeps them in cache


def cubic(t: Array) -> Array:
    """The cubic B-spline at `t` knots from its centre."""
    inner, outer = np.maximum(1 - np.abs(t), 0), np.maximum(2 - np.abs(t), 0)
    return np.asarray((outer * outer * outer - 4 * inner * inner * inner) / 6)


def cubic_slope(t: Array) -> Array:
    inner, outer = np.maximum(1 - np.abs(t), 0), np.maximum(2 - np.abs(t), 0)
    return np.asarray(np.sign(t) * (4 * inner * inner - outer * outer) / 2)


def control_lattice(domain: Grid, spacing_mm: float) -> Grid:
    """Control points `spacing_mm` apart whose splines span an axis-aligned `domain`."""
    return Grid.covering(domain.centre, domain.extent_mm + 2 * spacing_mm, spacing_mm)


def basis(lattice: Grid, axes: Sequence[Array], slope_axis: int | None = None) -> list[Array]:
    """For each axis, the (positions, control points) weights; differentiated along `slope_axis`."""
    matrices = []
    for k, (positions, knots) in enumerate(zip(axes, lattice.axes(), strict=True)):
        step = lattice.spacing_mm[k]
        t = (positions.clip(knots[1], knots[-2])[:, None] - knots) / step
        matrices.append((cubic_slope(t) / step if k == slope_axis else cubic(t)).astype(np.float32))
    return matrices


@dataclass(frozen=True, eq=False)
class Spline:
    """Displacements in mm: `coefficients` (3, *lattice.shape) on an axis-aligned lattice.

    Its domain runs from the second control point to the last but one. Beyond that, the
    displacement at the domain's edge continues.
    """

    lattice: Grid
    coefficients: Array

    @classmethod
    def zero(cls, lattice: Grid) -> Self:
        return cls(lattice, np.zeros((3, *lattice.shape), np.float32))

    @classmethod
    def fitted(cls, lattice: Grid, grid: Grid, displacement: Array) -> Self:
        """The least-squares fit to `displacement` (3, *grid.shape)."""
        inverses = [_least_squares(matrix) for matrix in basis(lattice, grid.axes())]
        return cls(lattice, along_axes(inverses, displacement.astype(np.float32, copy=False)))

    def on(self, grid: Grid) -> Array:
        """The displacement (3, *grid.shape) at every voxel of an axis-aligned grid."""
        return along_axes(basis(self.lattice, grid.axes()), self.coefficients)

    def at(self, points: Array) -> Array:
        """The displacement (n, 3) at `points` (n, 3)."""
        _, ny, nz = shape = self.lattice.shape
        index = apply_affine(self.lattice.to_index, points).clip(1, np.array(shape) - 2 - 1e-9)
        first, taps = index.astype(np.intp) - 1, np.arange(4)
        wx, wy, wz = cubic((index - first).T[:, :, None] - taps).astype(np.float32)
        # A row holds a control point and the three after it along z, so 16 gathers fetch all 64.
        flat = self.coefficients.reshape(3, -1).T
        rows = np.concatenate([flat[k : len(flat) - 3 + k] for k in taps], axis=1)
        start, around = first @ (ny * nz, nz, 1), (taps[:, None] * ny * nz + taps * nz).ravel()
        result = np.empty((len(points), 3))
        for low in range(0, len(points), POINT_BLOCK):
            part = slice(low, low + POINT_BLOCK)
            plane = (wx[part, :, None] * wy[part, None, :]).reshape(-1, 1, 16)
            line = plane @ rows.take(start[part, None] + around, axis=0)
            result[part] = (wz[part, None] @ line.reshape(-1, 4, 3))[:, 0]
        return result

    def moved_to(self, lattice: Grid) -> "Spline":
        """The closest field on another lattice."""
        if lattice.matches(self.lattice):
            return self
        axes = [np.linspace(knots[1], knots[-2], 3 * len(knots)) for knots in lattice.axes()]
        pairs = zip(basis(lattice, axes), basis(self.lattice, axes), strict=True)
        matrices = [_least_squares(new) @ old for new, old in pairs]
        return Spline(lattice, along_axes(matrices, self.coefficients))

    def extended(self, domain: Grid) -> "Spline":
        """The same field, on a lattice grown until its own domain holds all of `domain`."""
        index = apply_affine(self.lattice.to_index, domain.corners)
        before = np.ceil(1.5 - index.min(axis=0)).clip(0).astype(int)
        after = np.ceil(index.max(axis=0) + 2.5 - self.lattice.shape).clip(0).astype(int)
        coefficients = np.pad(self.coefficients, [(0, 0), *zip(before, after, strict=True)], "edge")
        to_world = self.lattice.to_world @ affine_matrix(np.eye(3), -before)
        return Spline(Grid(coefficients.shape[1:], to_world), coefficients)

    def jacobians(self, axes: Sequence[Array]) -> Array:
        """Determinants of x + u(x) at every combination of the x, y and z in `axes`."""
        x, y, z = (along_axes(basis(self.lattice, axes, k), self.coefficients) for k in range(3))
        x[0] += 1
        y[1] += 1
        z[2] += 1
        return np.asarray(
            x[0] * (y[1] * z[2] - y[2] * z[1])
            + x[1] * (y[2] * z[0] - y[0] * z[2])
            + x[2] * (y[0] * z[1] - y[1] * z[0])
        )


def _least_squares(weights: Array) -> Array:
    """The matrix that takes samples to coefficients. Barely seen end knots continue in a line."""
    weights = weights.astype(float)
    bend = np.diff(np.eye(weights.shape[1]), 2, axis=0)
    inverse = np.linalg.solve(weights.T @ weights + 1e-5 * bend.T @ bend, weights.T)
    return np.where(np.abs(inverse) < 1e-9, 0, inverse).astype(np.float32)
