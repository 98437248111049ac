"""The counterpart of qSlicerLayoutManager: places the views as the scene's layout node says."""

from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

import slicer

from ssmkit.viewer.mrml import attached
from ssmkit.viewer.plot_view import PlotWidget
from ssmkit.viewer.pythonqt import qt
from ssmkit.viewer.slice_view import SliceWidget
from ssmkit.viewer.three_d_view import ThreeDWidget

WIDGETS = {
    "vtkMRMLSliceNode": SliceWidget,
    "vtkMRMLViewNode": ThreeDWidget,
    "vtkMRMLPlotViewNode": PlotWidget,
}
EVEN_SHARE = 500  # the splitSize of a layout item that gives none


def places(element: ElementTree.Element, area: Any) -> Iterator[tuple[Any, Any]]:
    """The node of each view in a layout description, and the QRectF that it gets of `area`."""
    if element.tag == "view":
        node = slicer.mrmlScene.GetSingletonNode(element.get("singletontag"), element.get("class"))
        if element.get("class") in WIDGETS and node is not None:
            yield node, area
        return
    shares = [float(child.get("splitSize", EVEN_SHARE)) for child in element]
    start = 0.0
    for child, share in zip(element, shares, strict=True):
        fraction, part = share / sum(shares), qt.QRectF(area)
        if element.get("type") == "horizontal":
            part.moveLeft(area.left() + start * area.width())
            part.setWidth(fraction * area.width())
        else:
            part.moveTop(area.top() + start * area.height())
            part.setHeight(fraction * area.height())
        start += fraction
        yield from places(child, part)


class Viewport(qt.QWidget):  # type: ignore[misc]
    resized = qt.Signal()

    def resizeEvent(self, event: Any) -> None:
        self.resized.emit()


class LayoutManager(qt.QObject):  # type: ignore[misc]
    layoutChanged = qt.Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._viewport = Viewport()
        self._viewport.setMinimumSize(640, 400)
        self._widgets: dict[Any, Any] = {}
        self._logic = attached(slicer.vtkMRMLLayoutLogic(), slicer.app.applicationLogic())
        self._node = self._logic.GetLayoutNode()
        self._shown = self.layout
        self._node.AddObserver("ModifiedEvent", self._arrange)
        slicer.mrmlScene.AddObserver(slicer.mrmlScene.EndBatchProcessEvent, self._arrange)
        self._viewport.resized.connect(self._arrange)
        self.setLayout(self._node.SlicerLayoutFourUpView)

    @property
    def layout(self) -> int:
        return int(self._node.GetViewArrangement())

    @layout.setter
    def layout(self, newLayout: int) -> None:
        self.setLayout(newLayout)

    def setLayout(self, newLayout: int) -> None:
        self._node.RemoveAllMaximizedViewNodes()
        self._node.SetViewArrangement(newLayout)

    def layoutLogic(self) -> Any:
        return self._logic

    def viewport(self) -> Any:
        return self._viewport

    def viewWidgets(self) -> tuple[Any, ...]:
        return tuple(self._widgets.values())

    def sliceViewNames(self) -> tuple[str, ...]:
        return tuple(widget.mrmlSliceNode().GetLayoutName() for widget in self._all(SliceWidget))

    def sliceWidget(self, name: str) -> Any:
        return self._widgets.get(slicer.mrmlScene.GetSingletonNode(name, "vtkMRMLSliceNode"))

    def mrmlSliceLogics(self) -> Any:
        return slicer.app.applicationLogic().GetSliceLogics()

    def threeDWidget(self, id: int) -> Any:
        return dict(enumerate(self._all(ThreeDWidget))).get(id)

    def plotWidget(self, id: int) -> Any:
        """None until a layout with a plot has been shown, as on the desktop."""
        return dict(enumerate(self._all(PlotWidget))).get(id)

    @property
    def threeDViewCount(self) -> int:
        return len(self._all(ThreeDWidget))

    @property
    def plotViewCount(self) -> int:
        return len(self._all(PlotWidget))

    @property
    def tableViewCount(self) -> int:
        return 0

    def resetSliceViews(self) -> None:
        for widget in self._all(SliceWidget):
            widget.fitSliceToBackground()

    def resetThreeDViews(self) -> None:
        for widget in self._all(ThreeDWidget):
            widget.threeDView().resetFocalPoint()

    def addMaximizedViewNode(self, viewNode: Any) -> None:
        self._node.AddMaximizedViewNode(viewNode)

    def removeAllMaximizedViewNodes(self) -> None:
        self._node.RemoveAllMaximizedViewNodes()

    def _all(self, kind: type) -> list[Any]:
        return [widget for widget in self._widgets.values() if isinstance(widget, kind)]

    def _arrange(self, *_: Any) -> None:
        description = self._node.GetCurrentLayoutDescription()
        if slicer.mrmlScene.IsBatchProcessing() or not description:
            return
        whole = qt.QRectF(self._viewport.rect)
        areas = dict(places(ElementTree.fromstring(description), whole))
        for node in areas:
            if node not in self._widgets:
                self._widgets[node] = WIDGETS[node.GetClassName()](node)
                self._widgets[node].setParent(self._viewport)
        maximized = {node: whole for node in areas if self._node.IsMaximizedViewNode(node)}
        areas = maximized or areas
        for node, widget in self._widgets.items():
            if node in areas:
                widget.setGeometry(areas[node].toRect().adjusted(1, 1, -1, -1))
            widget.showMaximizedState(bool(maximized))
            widget.setVisible(node in areas)
        if self.layout != self._shown:
            self._shown = self.layout
            self.layoutChanged.emit(self.layout)
