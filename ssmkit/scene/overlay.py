"""Lines and dots over a slice view that are no nodes, and so can follow the mouse."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import vtk
from vtkmodules.util.numpy_support import numpy_to_vtk

from ssmkit.geometry.arrays import Array, apply_affine
from ssmkit.scene.frames import lps_matrix
from ssmkit.scene.views import renderer_of


@dataclass(frozen=True)
class Pen:
    colour: tuple[float, float, float]
    width: float  # in pixels
    dots: bool = False
    opacity: float = 1.0


class Overlay:
    def __init__(self, sliceWidget: Any) -> None:
        self._view, self._node = sliceWidget.sliceView(), sliceWidget.mrmlSliceNode()
        self._renderer = renderer_of(self._view)
        self._actors: dict[Pen, Any] = {}

    def draw(self, strokes: Mapping[Pen, Sequence[Array]]) -> None:
        """Show these curves (n, 3) alone. Draw again when the view has moved."""
        toScreen = np.linalg.inv(lps_matrix(self._node.GetXYToRAS()))
        for pen in strokes:
            self._actors[pen] = self._actors.get(pen) or self._added(pen)
        for pen, actor in self._actors.items():
            curves = [apply_affine(toScreen, curve) * (1, 1, 0) for curve in strokes.get(pen, ())]
            actor.GetMapper().SetInputData(_polydata(curves, pen.dots))
        self._view.scheduleRender()

    def remove(self) -> None:
        for actor in self._actors.values():
            self._renderer.RemoveViewProp(actor)
        self._actors = {}
        self._view.scheduleRender()

    def _added(self, pen: Pen) -> Any:
        actor, width = vtk.vtkActor2D(), pen.width * self._view.devicePixelRatioF()
        actor.SetMapper(vtk.vtkPolyDataMapper2D())
        look = actor.GetProperty()
        look.SetColor(*pen.colour)
        look.SetOpacity(pen.opacity)
        look.SetLineWidth(1 if pen.dots else width)
        look.SetPointSize(width)
        self._renderer.AddViewProp(actor)
        return actor


def _polydata(curves: Sequence[Array], dots: bool) -> Any:
    data, points, cells, first = vtk.vtkPolyData(), vtk.vtkPoints(), vtk.vtkCellArray(), 0
    points.SetData(numpy_to_vtk(np.vstack([np.zeros((0, 3)), *curves]).astype("f4"), deep=True))
    for curve in curves:
        if len(curve) > (0 if dots else 1):
            cells.InsertNextCell(len(curve), range(first, first + len(curve)))
        first += len(curve)
    data.SetPoints(points)
    (data.SetVerts if dots else data.SetLines)(cells)
    return data
