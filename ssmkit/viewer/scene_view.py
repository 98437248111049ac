"""What slice and 3D views share: Slicer's displayable managers draw them and take their input."""

from collections.abc import Iterable
from typing import Any

from ssmkit.viewer.canvas import Canvas
from ssmkit.viewer.pythonqt import qt

COMMON_MANAGERS = ("Markups", "ColorLegend", "OrientationMarker", "Ruler")


class SceneView(Canvas):
    def __init__(self, node: Any, factory: Any, managers: Iterable[str], observer: Any) -> None:
        super().__init__()
        self._node, self._observer = node, observer
        for kind in (*managers, *COMMON_MANAGERS):
            stem, _, dimensions = kind.partition(" ")
            name = f"vtkMRML{stem}DisplayableManager{dimensions}"
            if not factory.IsDisplayableManagerRegistered(name):
                factory.RegisterDisplayableManager(name)
        self._managers = factory.InstantiateDisplayableManagers(self._renderer)
        self._managers.AddObserver("UpdateEvent", self._onChanged)
        self._managers.SetMRMLDisplayableNode(node)
        observer.SetDisplayableManagers(self._managers)
        observer.SetInteractor(self._interactor)

    def interactorObserver(self) -> Any:
        return self._observer

    def displayableManagerByClassName(self, className: str) -> Any:
        return self._managers.GetDisplayableManagerByClassName(className)

    def setViewCursor(self, cursor: Any) -> None:
        self.setCursor(cursor)

    def unsetViewCursor(self) -> None:
        self.setCursor(qt.QCursor(qt.Qt.ArrowCursor))
