"""Keeps what the extension's other modules have on show out of this one's views."""

from typing import Any

import slicer

from ssmkit.scene.owned_nodes import OwnedNodes


class PutAway:
    def __init__(self) -> None:
        self._hidden: list[Any] = []

    def hideOthers(self, ownParameters: Any) -> None:
        for parameters in slicer.util.getNodesByClass("vtkMRMLScriptedModuleNode"):
            for node in _owned_by(parameters) if parameters is not ownParameters else ():
                if node.IsA("vtkMRMLDisplayableNode") and node.GetDisplayVisibility():
                    node.SetDisplayVisibility(False)
                    self._hidden.append(node)

    def restore(self) -> None:
        while self._hidden:
            self._hidden.pop().SetDisplayVisibility(True)


def _owned_by(parameters: Any) -> list[Any]:
    return OwnedNodes(lambda: parameters).strays()
