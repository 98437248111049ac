"""What the views show of a study: a subject, the mean image with its outline, or the model."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from slicer.i18n import tr as _

from ssmkit.geometry.image import Image
from ssmkit.geometry.mesh import Mesh
from ssmkit.io.images import read_image
from ssmkit.scene.models import add_model
from ssmkit.scene.owned_nodes import OwnedNodes
from ssmkit.scene.views import look_at, show_volume, slice_widgets
from ssmkit.scene.volumes import add_volume
from ssmkit.study.subject import Subject

MEAN, OUTLINE, SCAN, MESH, BOX, MODEL = "Mean", "Outline", "Scan", "Mesh", "Box", "Model"
GREY_PERCENTILES = (2, 99.9)  # Slicer's own window lets a corner of air wash the edges out
SURFACE_COLOUR = (0.95, 0.82, 0.55)


class Display:
    """Only one subject is in the scene at a time, since a cohort would not fit into memory."""

    def __init__(self, parameters: Callable[[], Any]) -> None:
        self.nodes = OwnedNodes(parameters)
        self.subject = ""  # whose surface the Cohort step shows
        self._framed = ""

    def clear(self) -> None:
        self.nodes.clear()
        self._framed = ""

    def meanNode(self, mean: Image) -> Any:
        if not self.nodes.get(MEAN):
            look = pin(self.nodes.put(MEAN, add_volume(mean, _("Mean image")))).GetDisplayNode()
            look.SetAutoWindowLevel(False)
            look.SetWindowLevelMinMax(*np.percentile(mean.voxels, GREY_PERCENTILES))
            self._framed = ""
        return self.nodes.get(MEAN)

    def showMean(self, mean: Image, outline: Image) -> None:
        self.nodes.remove(SCAN, MESH, BOX)
        show_volume(self.meanNode(mean))
        self._setShown(outline2D=True, outline3D=True, model=False)
        if self._framed != OUTLINE:
            look_at(outline.bounds(0) if outline.voxels.any() else mean.grid.corners)
        self._framed = OUTLINE

    def showModel(self, shape: Mesh) -> None:
        """In 3D alone: the mean shape does not lie on any image."""
        self._addSurface(MODEL, shape, _("Mean shape")).GetDisplayNode().SetVisibility2D(False)
        self._setShown(outline2D=True, outline3D=False, model=True)

    def showSubject(self, subject: Subject, mesh: Mesh | None) -> Image:
        """The whole scan, so that a box can be moved anywhere in it."""
        self.hideAll()
        scan, self.subject = self.showScan(subject), subject.id
        if mesh:
            self._addSurface(MESH, mesh, _("{subject} surface").format(subject=subject.id))
        else:
            look_at(scan.grid.corners)
        return scan

    def showScan(self, subject: Subject, views: Sequence[str] = ()) -> Image:
        self.nodes.remove(SCAN)
        for widget in slice_widgets(views):  # no other image may pass for an unreadable scan
            widget.mrmlSliceCompositeNode().SetBackgroundVolumeID(None)
        scan = read_image(subject.path)
        show_volume(pin(self.nodes.put(SCAN, add_volume(scan, subject.id))), views)
        return scan

    def hideAll(self) -> None:
        """Leave the views to a step that draws for itself."""
        self.nodes.remove(SCAN, MESH, BOX)
        self._setShown(outline2D=False, outline3D=False, model=False)
        self._framed = self.subject = ""

    def _addSurface(self, role: str, mesh: Mesh, name: str) -> Any:
        node = self.nodes.put(role, add_model(mesh, name))
        node.GetDisplayNode().SetColor(*SURFACE_COLOUR)
        look_at(mesh.vertices)
        self._framed = role
        return node

    def _setShown(self, outline2D: bool, outline3D: bool, model: bool) -> None:
        if outline := self.nodes.get(OUTLINE):
            outline.SetDisplayVisibility(outline2D)
            outline.GetDisplayNode().SetVisibility3D(outline3D)
        if shape := self.nodes.get(MODEL):
            shape.SetDisplayVisibility(model)


def pin(node: Any) -> Any:
    """Keep a node out of any transform: what is drawn on it is saved in its own coordinates."""

    def onTransformed(caller: Any, event: str) -> None:
        if caller.GetTransformNodeID():
            caller.SetAndObserveTransformNodeID(None)

    node.AddObserver(node.TransformModifiedEvent, onTransformed)
    return node
