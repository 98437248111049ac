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
        return [node for node in _owned_by(self._parameters()) if node not in self]


def owned_by_modules(apart_from: Any = None) -> list[Any]:
    """The nodes of all the extension's modules, but for those of one parameter node."""
    modules = slicer.util.getNodesByClass("vtkMRMLScriptedModuleNode")
    return [node for module in modules if module is not apart_from for node in _owned_by(module)]


def users_scans() -> list[Any]:
    """The volumes that the user has loaded: no label maps, and nothing that a module shows."""
    owned = owned_by_modules()
    return [
        node
        for node in slicer.util.getNodesByClass("vtkMRMLScalarVolumeNode")
        if not (node.IsA("vtkMRMLLabelMapVolumeNode") or node.GetHideFromEditors() or node in owned)
    ]


def _owned_by(parameters: Any) -> list[Any]:
    count = parameters.GetNumberOfNodeReferenceRoles()
    roles = map(parameters.GetNthNodeReferenceRole, range(count))
    found = [parameters.GetNodeReference(role) for role in roles if role.startswith(PREFIX)]
    return [node for node in found if node is not None]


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
