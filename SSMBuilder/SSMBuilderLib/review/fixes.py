"""Fixes in the making, which become pins when they are applied."""

from itertools import combinations

import numpy as np
from slicer.i18n import tr as _

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array, apply_affine
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.mesh import Mesh
from ssmkit.registration.pins import Pins
from ssmkit.segmentation.active_surface import held
from ssmkit.study.reviews import Pin
from ssmkit.study.subject import Subject
from ssmkit.study.tasks import HELD_REACH_VOXELS, POINT_CROP

MOST_PAIRS = 8
SLACK_SHARE, SLACK_RATIO = 0.12, 0.3  # of the structure's width, and of a distance in it
MOST_TURN_DEGREES = 75  # pairs whose left and right are swapped make about 180
THIN = 0.15  # points that spread less than this across their line say nothing of a turn


class Landmarks:
    """Pairs of LPS points, first on the mean image and then on the scan.

    A second click on the same image moves the point, so the two lists cannot get out of step.
    """

    def __init__(self, subject: Subject, template: Mesh, mean: Grid, scan: Grid) -> None:
        self.subject, self.template, self._mean, self._scan = subject, template, mean, scan
        self.onMean: list[Array] = []
        self.onScan: list[Array] = []

    @property
    def awaitsScan(self) -> bool:
        return len(self.onMean) > len(self.onScan)

    @property
    def isEmpty(self) -> bool:
        return not self.onMean

    def placeOnMean(self, point: Array) -> None:
        if not self._mean.contains(point):
            raise InputError(_("Click inside the mean image."))
        if self.awaitsScan:
            self.onMean.pop()
        if len(self.onMean) == MOST_PAIRS:
            raise InputError(_("That is enough pairs. Apply them, or remove the last."))
        self.onMean.append(point)

    def placeOnScan(self, point: Array) -> None:
        if not self.onMean:
            raise InputError(_("Begin in the upper row, with a point of the mean image."))
        if not self._scan.contains(point):
            raise InputError(_("Click inside the scan."))
        if self.subject.box and not (np.clip(point, *self._box) == point).all():
            raise InputError(_("That is outside the scan's crop box. Move the box in Cohort."))
        reach_mm = POINT_CROP * self._mean.extent_mm.max() / 2
        if self.subject.point and np.abs(point - self.subject.point).max() > reach_mm:
            raise InputError(_("That is too far from the scan's mark. Move the mark in Cohort."))
        self.onScan[len(self.onMean) - 1 :] = [point]

    def removeLast(self) -> None:
        del (self.onMean if self.awaitsScan else self.onScan)[-1:]

    def reason(self) -> str:
        """Why they cannot be applied yet."""
        if self.awaitsScan:
            return str(_("Click the same point on the scan first."))
        return "" if self.onScan else str(_("Place a pair first."))

    def doubt(self) -> str:
        """Why the complete pairs look mistaken, or nothing."""
        moving = apply_affine(self.subject.reflection, np.reshape(self.onScan, (-1, 3)))
        pairs = Pins(np.reshape(self.onMean, (-1, 3))[: len(moving)], moving)
        slack_mm = SLACK_SHARE * np.ptp(self.template.vertices, axis=0).max()
        for a, b in combinations(range(len(pairs)), 2):
            mean, scan = (np.linalg.norm(p[a] - p[b]) for p in (pairs.fixed, pairs.moving))
            if abs(mean - scan) > slack_mm + SLACK_RATIO * mean:
                text = _(
                    "Points {a} and {b} are {mean:.0f} mm apart on the mean image, but "
                    "{scan:.0f} mm on the scan. One of them is probably misplaced."
                )
                return str(text.format(a=a + 1, b=b + 1, mean=mean, scan=scan))
        if _turn_degrees(pairs, slack_mm) > MOST_TURN_DEGREES:
            return str(_("These pairs turn the structure round. Are two of its sides swapped?"))
        return ""

    def pins(self) -> tuple[Pin, ...]:
        pairs = zip(self.onMean, self.onScan, strict=True)
        return tuple(Pin(tuple(mean), tuple(scan)) for mean, scan in pairs)

    @property
    def _box(self) -> Array:
        return np.reshape(self.subject.box or (), (2, 3))


class Drags:
    """Vertices of a subject's `mesh` with their new places, on top of its `earlier` pins."""

    def __init__(self, mesh: Mesh, template: Mesh, mean: Grid, earlier: tuple[Pin, ...]) -> None:
        self._mesh, self._template, self._earlier = mesh, template, earlier
        self._reach_mm = HELD_REACH_VOXELS * float(mean.spacing_mm.min())
        self.places: dict[int, Array] = {}
        self.preview = mesh

    @property
    def isEmpty(self) -> bool:
        return not self.places

    def move(self, vertex: int, place: Array) -> None:
        """This replaces a drag so near that the two would fight."""
        others = {k: v for k, v in self.places.items() if not self._isNear(vertex, self._on(k))}
        self.places = others | {vertex: place}
        self._bend()

    def removeLast(self) -> None:
        self.places = dict(list(self.places.items())[:-1])
        self._bend()

    def reason(self) -> str:
        return "" if self.places else str(_("Drag a point of the surface first."))

    def doubt(self) -> str:
        return ""

    def pins(self) -> tuple[Pin, ...]:
        kept = [
            pin
            for pin in self._earlier
            if not (pin.held and any(self._isNear(k, np.array(pin.mean)) for k in self.places))
        ]
        new = [Pin(tuple(self._on(k)), tuple(place), True) for k, place in self.places.items()]
        return (*kept, *new)

    def _on(self, vertex: int) -> Array:
        return np.asarray(self._template.vertices[vertex])

    def _isNear(self, vertex: int, onTemplate: Array) -> bool:
        return bool(np.linalg.norm(self._on(vertex) - onTemplate) < self._reach_mm)

    def _bend(self) -> None:
        """Roughly what the fix will do: the further a point goes, the more follows it."""
        self.preview = self._mesh
        if self.places:
            vertices, targets = np.array(list(self.places)), np.array(list(self.places.values()))
            furthest_mm = np.linalg.norm(targets - self._mesh.vertices[vertices], axis=1).max()
            self.preview = held(self._mesh, vertices, targets, max(self._reach_mm, furthest_mm))


def _turn_degrees(pairs: Pins, slack_mm: float) -> float:
    if len(pairs) < 2:
        return 0
    fixed, moving = (p - p.mean(axis=0) for p in (pairs.fixed, pairs.moving))
    spreads = np.linalg.svd(fixed, compute_uv=False)
    if spreads[0] < slack_mm:
        return 0
    if spreads[1] > THIN * spreads[0]:
        cosine = (np.trace(pairs.rigid()[:3, :3]) - 1) / 2
    else:
        cosine = np.vdot(fixed, moving) / (np.linalg.norm(fixed) * np.linalg.norm(moving) or 1)
    return float(np.degrees(np.arccos(np.clip(cosine, -1, 1))))
