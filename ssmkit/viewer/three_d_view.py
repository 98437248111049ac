"""The counterparts of qMRMLThreeDView and qMRMLThreeDWidget."""

from typing import Any

import numpy as np
import slicer

from ssmkit.viewer.frame import ViewFrame, caption
from ssmkit.viewer.mrml import attached
from ssmkit.viewer.scene_view import SceneView

MANAGERS = ("Camera", "View", "Model", "Crosshair 3D", "Segmentations 3D")


class ThreeDView(SceneView):
    def __init__(self, node: Any) -> None:
        factory = slicer.vtkMRMLThreeDViewDisplayableManagerFactory.GetInstance()
        super().__init__(node, factory, MANAGERS, slicer.vtkMRMLThreeDViewInteractorStyle())

    def mrmlViewNode(self) -> Any:
        return self._node

    def cameraNode(self) -> Any:
        return self.displayableManagerByClassName("vtkMRMLCameraDisplayableManager").GetCameraNode()

    def resetCamera(
        self, resetRotation: bool = True, resetTranslation: bool = True, resetDistance: bool = True
    ) -> None:
        self.cameraNode().Reset(resetRotation, resetTranslation, resetDistance, self._renderer)

    def resetFocalPoint(self) -> None:
        """Look at the middle of what is shown, from where the camera stands."""
        low, high = np.reshape(self._renderer.ComputeVisiblePropBounds(), (3, 2)).T
        self.cameraNode().SetFocalPoint(*(low + high) / 2)
        self._renderer.ResetCameraClippingRange()

    def rotateToViewAxis(self, axisId: int) -> None:
        """Look from the left, right, back, front, feet or head, for 0 to 5."""
        side = ("Left", "Right", "Posterior", "Anterior", "Inferior", "Superior")[axisId]
        self.cameraNode().RotateTo(getattr(slicer.vtkMRMLCameraNode, side))


class ThreeDWidget(ViewFrame):
    def __init__(self, node: Any) -> None:
        application = slicer.app.applicationLogic()
        logic = attached(slicer.vtkMRMLViewLogic(), application)
        logic.SetName(node.GetLayoutName())
        application.GetViewLogics().AddItem(logic)
        super().__init__(node, ThreeDView(node), [caption("3D")])

    def threeDView(self) -> Any:
        return self._view

    def mrmlViewNode(self) -> Any:
        return self._node

    def fit(self) -> None:
        self._view.resetCamera(False, True, True)
