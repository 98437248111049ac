"""Trilinear interpolation with its exact gradient: the engine's innermost loop."""

import numpy as np

from ssmkit.geometry.arrays import Array

BLOCK = 12288  # points a pass, so that the eight corners stay in the processor's cache
EXACT_FLOAT32 = 2**24


class Sampler:
    """Reads a volume at continuous indices. Beyond the border, the border's values continue."""

    def __init__(self, voxels: Array) -> None:
        # With a repeated rim, clipped points get a zero gradient across the border for free.
        padded = np.pad(voxels.astype(np.float32, copy=False), 1, mode="edge")
        _, ny, nz = padded.shape
        flat = padded.ravel()
        self._corners = [flat[x + y + z :] for x in (0, ny * nz) for y in (0, nz) for z in (0, 1)]
        self._strides = np.array([ny * nz, nz, 1], "f4" if flat.size < EXACT_FLOAT32 else "f8")
        self._first_voxel = ny * nz + nz + 1
        self._last = np.array(voxels.shape, np.float32)[:, None] - 1

    def values(self, index: Array) -> Array:
        """The volume at `index` (3, ...)."""
        flat = index.reshape(3, -1)
        values = np.empty(flat.shape[1], np.float32)
        for start in range(0, len(values), BLOCK):
            part = slice(start, start + BLOCK)
            corners, fractions = self._cells(flat[:, part])
            for fraction in fractions:
                corners, step = _halve(corners)
                step *= fraction
                corners += step
            values[part] = corners[0]
        return values.reshape(index.shape[1:])

    def values_and_gradients(self, index: Array) -> tuple[Array, Array]:
        """The volume at `index` (3, ...), and its derivatives (3, ...) by that index."""
        flat = index.reshape(3, -1)
        values, gradients = np.empty(flat.shape[1], np.float32), np.empty(flat.shape, np.float32)
        for start in range(0, len(values), BLOCK):
            part = slice(start, start + BLOCK)
            corners, (fx, fy, fz) = self._cells(flat[:, part])
            face, by_x = _halve(corners)
            face += by_x * fx
            edge, by_y = _halve(face)
            edge += by_y * fy
            by_z = np.subtract(edge[1], edge[0], out=gradients[2, part])
            np.add(edge[0], by_z * fz, out=values[part])
            np.add(by_y[0], (by_y[1] - by_y[0]) * fz, out=gradients[1, part])
            by_x, step = _halve(by_x)
            step *= fy
            by_x += step
            np.add(by_x[0], (by_x[1] - by_x[0]) * fz, out=gradients[0, part])
        return values.reshape(index.shape[1:]), gradients.reshape(index.shape)

    def covers(self, index: Array) -> Array:
        """1 where `index` (3, ...) is among the voxels, fading to 0 one voxel beyond them."""
        flat, half = index.reshape(3, -1), self._last / 2
        depth = (half + 1 - np.abs(flat - half)).min(axis=0)
        return np.asarray(depth.clip(0, 1).reshape(index.shape[1:]), np.float32)

    def _cells(self, index: Array) -> tuple[Array, Array]:
        """The eight corner values (8, n) around each point, and its place (3, n) between them."""
        fractions = index.astype(np.float32, copy=False).clip(np.float32(-1), self._last + 0.5)
        cell = np.floor(fractions)
        fractions -= cell
        offset = self._strides @ cell
        offset += self._first_voxel
        offset = offset.astype(np.intp)
        corners = np.empty((8, len(offset)), np.float32)
        for source, row in zip(self._corners, corners, strict=True):
            source.take(offset, out=row, mode="clip")
        return corners, fractions


def _halve(corners: Array) -> tuple[Array, Array]:
    """The near half of the corners, and the steps to the far half (computed in place)."""
    near, far = corners[: len(corners) // 2], corners[len(corners) // 2 :]
    far -= near
    return near, far
