"""Keeps what the extension's other modules have on show out of this one's views."""

from typing import Any

from ssmkit.scene.owned_nodes import owned_by_modules


class PutAway:
    def __init__(self) -> None:
        self._hidden: list[Any] = []

    def hideOthers(self, ownParameters: Any) -> None:
        for node in owned_by_modules(apart_from=ownParameters):
            if node.IsA("vtkMRMLDisplayableNode") and node.GetDisplayVisibility():
                node.SetDisplayVisibility(False)
                self._hidden.append(node)

    def restore(self) -> None:
        while self._hidden:
            self._hidden.pop().SetDisplayVisibility(True)
