"""The mouse on a fit: a click chooses a point, and a drag in a slice view corrects it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ssmkit.geometry.arrays import Array
from ssmkit.geometry.mesh import Mesh
from ssmkit.inference.fit import Fit
from ssmkit.scene.event import Event
from ssmkit.scene.picking import PointPicker, SurfaceDragger
from ssmkit.scene.views import is_three_d


def nearestPoint(fit: Fit, place: Array) -> int:
    """On the same side, where the structure is thin or folded."""
    surface = fit.surface
    vertex = np.linalg.norm(surface.vertices - place, axis=1).argmin()
    distances = np.linalg.norm(fit.points - place, axis=1)
    opposed = fit.normals @ surface.normals()[vertex] < 0
    return int(np.argmin(distances + distances.max() * opposed))


class _SliceDragger(SurfaceDragger):
    def _onPress(self, widget: Any) -> bool:
        # In 3D there is no edge to drag to, and a drag that was to turn the view would correct.
        return not is_three_d(widget) and SurfaceDragger._onPress(self, widget)


class PointTool:
    """A point is `chosen` in 3D and `touched` in a slice view. `dragged` and then `dropped`
    give a point and its new LPS place."""

    def __init__(self, fit: Callable[[], Fit | None]) -> None:
        self.chosen: Event[[int]] = Event()
        self.touched: Event[[int]] = Event()
        self.dragged: Event[[int, Array]] = Event()
        self.dropped: Event[[int, Array]] = Event()
        self._fit = fit
        self._dragger, self._picker = _SliceDragger(self._surface), PointPicker(self._surface)
        self._dragger.clicked.connect(lambda vertex: self.touched.emit(self._pointOf(vertex)))
        self._dragger.dragged.connect(lambda v, place: self.dragged.emit(self._pointOf(v), place))
        self._dragger.dropped.connect(lambda v, place: self.dropped.emit(self._pointOf(v), place))
        self._picker.picked.connect(self._onPicked)

    def setStarted(self, started: bool) -> None:
        self._dragger.input.setStarted(started)
        self._picker.input.setStarted(started)

    def _surface(self) -> Mesh | None:
        return fit.surface if (fit := self._fit()) else None

    def _pointOf(self, vertex: int) -> int:
        fit = self._fit()
        assert fit
        return nearestPoint(fit, fit.surface.vertices[vertex])

    def _onPicked(self, widget: Any, place: Array) -> None:
        if is_three_d(widget) and (fit := self._fit()):
            self.chosen.emit(nearestPoint(fit, place))
