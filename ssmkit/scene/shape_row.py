"""Models side by side in the 3D view, each turning about its own centre."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import slicer
import vtk

from ssmkit.geometry.arrays import affine_matrix, unit
from ssmkit.geometry.mesh import Mesh
from ssmkit.scene.captions import literal, style_text
from ssmkit.scene.frames import to_ras
from ssmkit.scene.models import add_model
from ssmkit.scene.owned_nodes import OwnedNodes
from ssmkit.scene.views import look_at, renderer_of, three_d_view

LEGEND_ROOM = 1.12  # times the row's width


class ShapeRow:
    """`shapes`, by the words under them, lie about one place. `models` are their nodes."""

    def __init__(self, nodes: OwnedNodes, shapes: Mapping[str, Mesh]) -> None:
        self._nodes, self._view = nodes, three_d_view()
        points = np.vstack([shape.vertices for shape in shapes.values()])
        centre = (points.min(axis=0) + points.max(axis=0)) / 2
        self._centre, self._radius = to_ras(centre), np.linalg.norm(points - centre, axis=1).max()
        self.models: list[Any] = []
        self._labels: list[Any] = []
        for index, (name, shape) in enumerate(shapes.items()):
            shift = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLLinearTransformNode", name)
            model = nodes.put(f"Row{index}", add_model(shape, name))
            model.GetDisplayNode().SetVisibility2D(False)
            model.SetAndObserveTransformNodeID(nodes.put(f"RowShift{index}", shift).GetID())
            label = vtk.vtkBillboardTextActor3D()
            label.SetInput(literal(name))
            style_text(label.GetTextProperty())
            renderer_of(self._view).AddViewProp(label)
            self.models.append(model)
            self._labels.append(label)
        look_at(points, abreast=LEGEND_ROOM * len(shapes), keep_angle=True)
        self._camera = self._view.cameraNode()
        self._tag = self._camera.AddObserver("ModifiedEvent", self._arrange)
        self._arrange()

    def remove(self) -> None:
        self._camera.RemoveObserver(self._tag)
        for index, label in enumerate(self._labels):
            renderer_of(self._view).RemoveViewProp(label)
            self._nodes.remove(f"Row{index}", f"RowShift{index}")

    def _arrange(self, *_: Any) -> None:
        camera = self._camera.GetCamera()
        right = unit(np.cross(camera.GetDirectionOfProjection(), camera.GetViewUp()))
        up = np.cross(right, camera.GetDirectionOfProjection())
        for index, label in enumerate(self._labels):
            offset = (2 * index + 1 - len(self._labels)) * self._radius * right
            label.SetPosition(*(self._centre + offset - self._radius * up))
            if shift := self._nodes.get(f"RowShift{index}"):
                matrix = slicer.util.vtkMatrixFromArray(affine_matrix(np.eye(3), offset))
                shift.SetMatrixTransformToParent(matrix)
