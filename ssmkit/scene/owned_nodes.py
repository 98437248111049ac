"""The nodes that a module has put into the scene."""

from collections.abc import Callable
from typing import Any

import slicer

PREFIX = "Owned."


class OwnedNodes:
    """One node for each role. The module's parameter node refers to them, so that those which
    come back with a saved scene can be told from the user's own."""

    def __init__(self, parameters: Callable[[], Any]) -> None:
        self._parameters = parameters
        self._nodes: dict[str, Any] = {}

    def __contains__(self, node: Any) -> bool:
        return node in self._nodes.values()

    def get(self, role: str) -> Any:
        """None if there is no such node, or the user has deleted it."""
        node = self._nodes.get(role)
        return node if node is not None and node.GetScene() else None

    def put(self, role: str, node: Any) -> Any:
        self.remove(role)
        self._nodes[role] = node
        self._parameters().SetNodeReferenceID(PREFIX + role, node.GetID())
        return node

    def remove(self, *roles: str) -> None:
        for role in roles:
            discard(self._nodes.pop(role, None))

    def clear(self) -> None:
        self.remove(*self._nodes)

    def strays(self) -> list[Any]:
        """Nodes that a saved scene, or this module before it was reloaded, has left."""
        node = self._parameters()
        roles = map(node.GetNthNodeReferenceRole, range(node.GetNumberOfNodeReferenceRoles()))
        found = [node.GetNodeReference(role) for role in roles if role.startswith(PREFIX)]
        return [stray for stray in found if stray is not None and stray not in self]


def discard(node: Any) -> None:
    """Remove a node with its display nodes, unless the user has added segments to it."""
    if node is None or not node.GetScene() or slicer.mrmlScene.IsClosing():
        return
    if node.IsA("vtkMRMLSegmentationNode") and node.GetSegmentation().GetNumberOfSegments() > 1:
        node.SetName(slicer.mrmlScene.GenerateUniqueName(f"{node.GetName()} (earlier)"))
        node.SetDisplayVisibility(False)
        return
    count = node.GetNumberOfDisplayNodes() if node.IsA("vtkMRMLDisplayableNode") else 0
    displays = [node.GetNthDisplayNode(k) for k in range(count)]
    for leaving in (node, *displays):
        if leaving is not None and leaving.GetScene():
            slicer.mrmlScene.RemoveNode(leaving)
