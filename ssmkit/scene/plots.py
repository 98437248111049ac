"""Lines and dots in the plot view, which can be clicked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import slicer
import vtk
from numpy.typing import ArrayLike
from vtkmodules.util.numpy_support import numpy_to_vtk

from ssmkit.scene.captions import literal
from ssmkit.scene.event import Event
from ssmkit.scene.owned_nodes import OwnedNodes

BLUE, ORANGE, GREY = (0.12, 0.37, 0.66), (0.85, 0.37, 0.01), (0.45, 0.45, 0.45)
SELECTED = "dataSelected(vtkStringArray*,vtkCollection*)"
MARGIN = 0.06  # of an axis, so that no dot is cut by the frame
FONT_SIZE = 14


@dataclass(frozen=True, eq=False)
class Series:
    """`labels` name the points when the mouse is over them. `marker` is one of Slicer's:
    "circle", "square", "diamond", "cross", "plus" or "none". A NaN breaks the line."""

    name: str
    x: ArrayLike
    y: ArrayLike
    colour: tuple[float, float, float] = BLUE
    joined: bool = False
    marker: str = "circle"
    marker_size: float = 9
    labels: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Chart:
    """The axes cover all points, and the (x, y) pairs in `including`."""

    title: str
    x_title: str
    y_title: str
    series: Sequence[Series]
    including: Sequence[tuple[float, float]] = ()


class Plot:
    """`clicked` gives the index of a series, and that of its point."""

    def __init__(self, nodes: OwnedNodes) -> None:
        self.clicked: Event[[int, int]] = Event()
        self._nodes, self._roles, self._seriesIds = nodes, list[str](), list[str]()
        self._view: Any = None

    def show(self, chart: Chart) -> None:
        """The layout must have a plot view."""
        self.remove()
        self._chart = chart
        node = self._added("Chart", "vtkMRMLPlotChartNode", chart.title)
        node.SetTitle(literal(chart.title))
        node.SetXAxisTitle(literal(chart.x_title))
        node.SetYAxisTitle(literal(chart.y_title))
        node.SetLegendVisibility(len(chart.series) > 1)
        for text in ("Title", "Legend", "AxisTitle", "AxisLabel"):
            getattr(node, f"Set{text}FontSize")(FONT_SIZE)
        points = [np.column_stack([series.x, series.y]) for series in chart.series]
        covered = np.vstack([*points, np.reshape(chart.including, (-1, 2))])
        for letter, values in zip("XY", covered[np.isfinite(covered).all(axis=1)].T, strict=True):
            margin = MARGIN * (np.ptp(values) or 1)
            getattr(node, f"Set{letter}AxisRangeAuto")(False)
            getattr(node, f"Set{letter}AxisRange")(values.min() - margin, values.max() + margin)
        for index, series in enumerate(chart.series):
            self._seriesIds.append(self._addSeries(index, series).GetID())
            node.AddAndObservePlotSeriesNodeID(self._seriesIds[-1])
        widget = slicer.app.layoutManager().plotWidget(0)
        widget.mrmlPlotViewNode().SetPlotChartNodeID(node.GetID())
        self._view = widget.plotView()
        self._view.connect(SELECTED, self._onSelected)

    def move(self, index: int, x: ArrayLike, y: ArrayLike) -> None:
        """Give a series of the chart on show as many other points."""
        if self._view is not None and (node := self._nodes.get(f"PlotTable{index}")):
            for name, values in (("x", x), ("y", y)):
                column = node.GetTable().GetColumnByName(name)
                np.asarray(memoryview(column))[:] = values
                column.Modified()
            node.GetTable().Modified()

    def remove(self) -> None:
        if self._view is not None:
            self._view.disconnect(SELECTED, self._onSelected)
            self._nodes.remove(*self._roles)
        self._view, self._roles, self._seriesIds = None, [], []

    def _added(self, role: str, kind: str, name: str) -> Any:
        self._roles.append(f"Plot{role}")
        return self._nodes.put(self._roles[-1], slicer.mrmlScene.AddNewNodeByClass(kind, name))

    def _addSeries(self, index: int, series: Series) -> Any:
        table, labels = (
            self._added(f"Table{index}", "vtkMRMLTableNode", series.name),
            vtk.vtkStringArray(),
        )
        # VTK logs an error for a series of one point, each time that it is drawn.
        repeats = 2 if np.size(series.x) == 1 else 1
        for label in [*series.labels] * repeats:
            labels.InsertNextValue(literal(label))
        x, y = (
            numpy_to_vtk(np.tile(np.array(v, float), repeats), deep=True)
            for v in (series.x, series.y)
        )
        for name, column in [("x", x), ("y", y), *[("label", labels)] * bool(series.labels)]:
            column.SetName(name)
            table.GetTable().AddColumn(column)
        node = self._added(f"Series{index}", "vtkMRMLPlotSeriesNode", literal(series.name))
        node.SetAndObserveTableNodeID(table.GetID())
        node.SetPlotType(node.PlotTypeScatter)
        node.SetXColumnName("x")
        node.SetYColumnName("y")
        node.SetLabelColumnName("label" if series.labels else "")
        node.SetLineStyle(node.LineStyleSolid if series.joined else node.LineStyleNone)
        node.SetMarkerStyle(node.GetMarkerStyleFromString(series.marker))
        node.SetMarkerSize(series.marker_size)
        node.SetColor(*series.colour)
        return node

    def _onSelected(self, ids: Any, selections: Any) -> None:
        for k in range(ids.GetNumberOfValues()):
            if ids.GetValue(k) in self._seriesIds:
                index, row = (
                    self._seriesIds.index(ids.GetValue(k)),
                    selections.GetItemAsObject(k).GetValue(0),
                )
                self.clicked.emit(index, row % np.size(self._chart.series[index].x))
