"""Coloured dots and lines in the 3D view that are no nodes, and so add nothing to a saved scene."""

from typing import Any

import numpy as np
import vtk
from vtkmodules.util.numpy_support import numpy_to_vtk

from ssmkit.geometry.arrays import Array
from ssmkit.scene.frames import to_ras
from ssmkit.scene.views import renderer_of, three_d_view


class Dots:
    """`pixels` is the width of a dot or a line. `balls` are shaded, which is slower."""

    def __init__(self, pixels: float, balls: bool = False) -> None:
        self._view, self.actor = three_d_view(), vtk.vtkActor()
        self.actor.SetMapper(vtk.vtkPolyDataMapper())
        self.actor.GetMapper().SetInputData(vtk.vtkPolyData())
        self.actor.SetPickable(False)
        look, width = self.actor.GetProperty(), pixels * self._view.devicePixelRatioF()
        look.SetPointSize(width)
        look.SetLineWidth(width)
        look.SetLighting(balls)
        look.SetAmbient(0.3 * balls)
        look.SetRenderPointsAsSpheres(balls)
        renderer_of(self._view).AddViewProp(self.actor)

    def show(self, points: Array, colours: Array, edges: Array | None = None) -> None:
        """`points` (..., 3), or else the `edges` (e, 2) between them. RGB `colours` from 0 to 1
        are broadcast against the points."""
        data, places = vtk.vtkPolyData(), vtk.vtkPoints()
        places.SetData(_rows(to_ras(points), np.float32))
        data.SetPoints(places)
        bytes_ = np.broadcast_to((255 * colours).astype(np.uint8), points.shape)
        data.GetPointData().SetScalars(_rows(bytes_, np.uint8))
        ids = np.arange(places.GetNumberOfPoints())[None] if edges is None else edges
        if ids.size:
            cells = vtk.vtkCellArray()
            cells.SetData(ids.shape[1], numpy_to_vtk(ids.astype(np.int32).ravel(), deep=True))
            (data.SetVerts if edges is None else data.SetLines)(cells)
        self.actor.GetMapper().SetInputData(data)
        self.setVisible(True)

    def setVisible(self, visible: bool) -> None:
        self.actor.SetVisibility(visible)
        self._view.scheduleRender()

    def remove(self) -> None:
        renderer_of(self._view).RemoveViewProp(self.actor)
        self._view.scheduleRender()


def _rows(values: Array, kind: type) -> Any:
    return numpy_to_vtk(np.ascontiguousarray(values, kind).reshape(-1, 3), deep=True)
