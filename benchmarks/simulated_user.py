"""A simulated hand that outlines a known shape, with the live wire or with straight edges.

The truth steers the hand and judges what the screen shows. The product sees only mouse positions.

The mouse travels along the true boundary a pixel at a time, and every position shakes. The user
watches the segment from the last anchor to the mouse. Once that has been out of tolerance for a few
positions running, they go back to the last position that looked right, and click. With the live
wire they may hold the key for a straight segment, and do so where that gets further.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from contourpy import contour_generator
from scipy.spatial.distance import cdist

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array, apply_affine
from ssmkit.geometry.image import Image
from ssmkit.segmentation.outlining import Contour, Drawing, Mode, Plane, Tracer
from ssmkit.segmentation.outlining.curves import evenly_spaced
from ssmkit.segmentation.outlining.plane import voxel_mm

PATIENCE = 4  # bad positions running before the user goes back; one alone may be the tremor
SMALLEST_PIXELS = 4.0  # specks of less area are not worth a contour
JUDGED_PIXELS = 0.25  # the spacing at which curves are compared


@dataclass(frozen=True)
class User:
    """`tremor_pixels` is the root mean square distance of the mouse from where it is aimed."""

    tremor_pixels: float = 1.0
    tolerance_pixels: float = 1.0
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Target:
    """One true boundary: a curve (n, 3) that ends where it starts."""

    plane: Plane
    curve: Array
    mode: Mode


def outline(
    user: User, image: Image, truth: Image, axis: int, every: int, wire: bool
) -> tuple[Drawing, int]:
    """What `user` draws on every so many slices across `axis`, and in how many clicks."""
    drawing, clicks = Drawing(), 0
    for index in _slices(truth, axis, every):
        # Seeded by slice, so that every tool meets the very same shakes.
        rng = np.random.default_rng([user.seed, index])
        for target in _targets(truth, axis, index):
            hand = _Hand(user, target, voxel_mm(image.grid), rng)
            if wire:
                tracer = Tracer(image, target.plane, drawing)
            else:  # straight edges never look at the image, so a scrap of it saves time
                tracer = Tracer(image.cropped(target.curve[:1], 1), target.plane)
            contour, used = hand.trace(tracer, wire)
            clicks += used
            if contour is not None:
                drawing = drawing.with_contour(contour)
    return drawing, clicks


def _slices(truth: Image, axis: int, every: int) -> range:
    """Evenly spaced, and centred on the shape."""
    occupied = np.flatnonzero(np.moveaxis(truth.voxels > 0, axis, 0).any(axis=(1, 2)))
    first, last = int(occupied[0]), int(occupied[-1])
    return range(first + (last - first) % every // 2, last + 1, every)


def _targets(truth: Image, axis: int, index: int) -> Iterator[Target]:
    """The boundaries on one slice, largest first, so that a hole follows what it is a hole in."""
    section = np.pad(truth.voxels.take(index, axis) > 0, 1).astype(float)
    loops = [np.array(line)[:, ::-1] - 1 for line in contour_generator(z=section).lines(0.5)]
    areas = [np.sum(p[1:, 0] * p[:-1, 1] - p[:-1, 0] * p[1:, 1]) / 2 for p in loops]
    normal = truth.grid.to_index[axis, :3]
    for area, loop in sorted(zip(areas, loops, strict=True), key=lambda pair: -abs(pair[0])):
        if abs(area) >= SMALLEST_PIXELS:
            curve = apply_affine(truth.to_world, np.insert(loop, axis, index, axis=1))
            mode = Mode.ADD if area > 0 else Mode.SUBTRACT
            yield Target(Plane.through(curve[0], normal), curve, mode)


class _Hand:
    """Traces one target. Position k is the kth along it, and the last is the first again."""

    def __init__(self, user: User, target: Target, pixel_mm: float, rng: np.random.Generator):
        self._target, self._pixel_mm = target, pixel_mm
        self._tolerance_mm = user.tolerance_pixels * pixel_mm
        aims = evenly_spaced(target.curve, pixel_mm)[:-1]
        aims = np.roll(aims, rng.integers(len(aims)), axis=0)
        self._aims = np.vstack([aims, aims[:1]])
        shakes = rng.normal(0, user.tremor_pixels * pixel_mm / np.sqrt(2), self._aims.shape)
        self._mouse = target.plane.projected(self._aims + shakes)
        self._boundary = evenly_spaced(self._aims, JUDGED_PIXELS * pixel_mm)

    def trace(self, tracer: Tracer, wire: bool) -> tuple[Contour | None, int]:
        """The contour, unless it came out empty, and the clicks, with one to close."""
        snapped = wire and self._error_mm(tracer.move(self._mouse[0])) <= self._tolerance_mm
        tracer.click(self._mouse[0], straight=not snapped)
        at, clicks, end = 0, 1, len(self._aims) - 1
        while True:
            reach, straight = self._sweep(tracer, at, straight=True)[1], True
            if wire:
                start, wire_reach = self._sweep(tracer, at, straight=False)
                if start > at or wire_reach >= max(reach, at + 1):
                    at, reach, straight = start, wire_reach, False
            if reach == at:
                reach, straight = at + 1, True
            at, clicks = reach, clicks + 1
            if at < end:
                tracer.click(self._mouse[at], straight)
                continue
            try:
                return tracer.close(self._target.mode, straight), clicks
            except InputError:
                return None, clicks

    def _sweep(self, tracer: Tracer, start: int, straight: bool) -> tuple[int, int]:
        """Move on from `start`, to give the last anchor's position and the last good one."""
        good, end = start, len(self._aims) - 1
        # No one spans a whole contour, however small, with a single segment.
        for k in range(start + 1, end + 1):
            if k - good > PATIENCE or k - start > end / 2:
                break
            curve = tracer.closing(straight) if k == end else tracer.move(self._mouse[k], straight)
            if self._looks_right(curve, start, k):
                good = k
                if not straight and k < end and tracer.cool():
                    gaps = np.linalg.norm(self._aims[start:k] - tracer.trace.anchors[-1], axis=1)
                    start += int(gaps.argmin())
        return start, good

    def _looks_right(self, curve: Array, start: int, stop: int) -> bool:
        """Whether `curve` keeps to the boundary, and misses none of it between two positions."""
        shown = evenly_spaced(curve, JUDGED_PIXELS * self._pixel_mm)
        # An anchor that is already placed cannot be helped.
        fixed = shown[[0, -1]] if stop == len(self._aims) - 1 else shown[:1]
        allowed = max(self._tolerance_mm, self._error_mm(fixed) + 1e-6)
        missed = cdist(self._aims[start + 1 : stop], shown).min(axis=1).max(initial=0)
        return bool(max(self._error_mm(shown), missed) <= allowed)

    def _error_mm(self, points: Array) -> float:
        return float(cdist(points, self._boundary).min(axis=1).max())
