"""The box and the landmarks that the user puts on a volume. Each volume keeps its own."""

from collections.abc import Callable
from typing import Any

import numpy as np
import slicer
from slicer.i18n import tr as _

from ssmkit.scene.frames import to_lps
from ssmkit.scene.markups import Box, add_box, add_points, points_of
from ssmkit.scene.owned_nodes import discard

BOX, LANDMARKS = "ssmkit.Box", "ssmkit.Landmarks"
BOX_SHARE = 0.9  # of the volume, so that the handles are within reach


def markOf(volume: Any, role: str) -> Any:
    return volume.GetNodeReference(role) if volume else None


def setBoxed(volume: Any, boxed: bool) -> None:
    discard(markOf(volume, BOX))
    if boxed:
        bounds = [0.0] * 6
        volume.GetRASBounds(bounds)
        low, high = to_lps(np.reshape(bounds, (3, 2)).T)
        box = Box((low + high) / 2, np.eye(3), BOX_SHARE * np.abs(high - low))
        volume.SetNodeReferenceID(BOX, add_box(box, _("Part to fit")).GetID())


def showMarksOf(volume: Any) -> None:
    """And hide those of all other volumes."""
    for other in slicer.util.getNodesByClass("vtkMRMLScalarVolumeNode"):
        for mark in filter(None, (markOf(other, BOX), markOf(other, LANDMARKS))):
            mark.SetDisplayVisibility(other is volume)


def placeLandmarks(volume: Any, wanted: int, onChanged: Callable[[], object]) -> None:
    """Start afresh. Each click in a view places one, until there are as many as `wanted`."""
    discard(markOf(volume, LANDMARKS))
    node = add_points(np.empty((0, 3)), _("Landmarks"))
    node.SetControlPointLabelFormat("%d")
    node.SetAndObserveTransformNodeID(volume.GetTransformNodeID())
    volume.SetNodeReferenceID(LANDMARKS, node.GetID())

    def onEdited(*_: Any) -> None:
        if len(points_of(node)) >= wanted:
            stopPlacing()
        onChanged()

    for event in (node.PointPositionDefinedEvent, node.PointPositionUndefinedEvent):
        node.AddObserver(event, onEdited)
    logic = slicer.app.applicationLogic()
    logic.GetSelectionNode().SetReferenceActivePlaceNodeClassName(node.GetClassName())
    logic.GetSelectionNode().SetActivePlaceNodeID(node.GetID())
    logic.GetInteractionNode().SwitchToPersistentPlaceMode()


def stopPlacing() -> None:
    slicer.app.applicationLogic().GetInteractionNode().SwitchToViewTransformMode()
