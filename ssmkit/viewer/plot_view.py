"""The counterparts of qMRMLPlotView and qMRMLPlotWidget, for line and scatter series."""

from typing import Any

import slicer
import vtk

from ssmkit.viewer.canvas import Canvas
from ssmkit.viewer.frame import ViewFrame, caption
from ssmkit.viewer.pythonqt import qt


class PlotView(Canvas):
    # A vtkStringArray of series node IDs, and a vtkCollection with each one's selected rows.
    dataSelected = qt.Signal(object, object)

    def __init__(self, node: Any) -> None:
        super().__init__()
        self._node = node
        self._seriesIds: list[str] = []
        self._observed: list[tuple[Any, int]] = []
        self._outdated = True
        self._chart = vtk.vtkChartXY()
        self._chart.SetClickActionToButton(
            vtk.vtkChart.SELECT, vtk.vtkContextMouseEvent.LEFT_BUTTON
        )
        self._chart.AddObserver("SelectionChangedEvent", self._reportSelection)
        actor = vtk.vtkContextActor()
        self._context = actor.GetScene()
        self._context.AddItem(self._chart)
        self._context.SetRenderer(self._renderer)
        self._renderer.AddActor(actor)
        self._renderer.SetBackground(1, 1, 1)
        style = vtk.vtkContextInteractorStyle()
        style.SetScene(self._context)
        self._interactor.SetInteractorStyle(style)
        node.AddObserver("ModifiedEvent", self._onNodeChanged)
        slicer.mrmlScene.AddObserver(slicer.mrmlScene.EndBatchProcessEvent, self._onNodeChanged)

    def chart(self) -> Any:
        return self._chart

    def fitToContent(self) -> None:
        self._chart.RecalculateBounds()
        self.scheduleRender()

    def RemovePlotSelections(self) -> None:
        for index in range(self._chart.GetNumberOfPlots()):
            self._chart.GetPlot(index).SetSelection(vtk.vtkIdTypeArray())
        self.scheduleRender()

    def _onNodeChanged(self, *_: Any) -> None:
        self._outdated = True
        self.scheduleRender()

    def _send(self, name: str, event: Any) -> None:
        super()._send(name, event)
        if self._context.GetDirty():
            self.scheduleRender()

    def _render(self) -> None:
        if self._outdated:
            self._rebuild()
        super()._render()

    def _observe(self, node: Any) -> None:
        self._observed.append((node, node.AddObserver("ModifiedEvent", self._onNodeChanged)))

    def _rebuild(self) -> None:
        self._outdated = False
        for node, tag in self._observed:
            node.RemoveObserver(tag)
        self._observed, self._seriesIds = [], []
        self._chart.ClearPlots()
        chart = self._node.GetPlotChartNode()
        self._chart.SetVisible(chart is not None)
        if chart is None:
            return
        self._observe(chart)
        _style_chart(self._chart, chart)
        for index in range(chart.GetNumberOfPlotSeriesNodes()):
            series = chart.GetNthPlotSeriesNode(index)
            if series is None:
                continue
            self._observe(series)
            if series.GetTableNode() is not None:
                self._observe(series.GetTableNode())
                if _add_series(self._chart, series, self.devicePixelRatioF()):
                    self._seriesIds.append(series.GetID())

    def _reportSelection(self, *_: Any) -> None:
        ids, selections = vtk.vtkStringArray(), vtk.vtkCollection()
        for index, series_id in enumerate(self._seriesIds):
            rows = self._chart.GetPlot(index).GetSelection()
            if rows is not None and rows.GetNumberOfValues():
                ids.InsertNextValue(series_id)
                selections.AddItem(rows)
        self.scheduleRender()
        self.dataSelected.emit(ids, selections)


def _style_chart(chart: Any, node: Any) -> None:
    chart.SetTitle((node.GetTitleVisibility() and node.GetTitle()) or "")
    chart.GetTitleProperties().SetFontSize(node.GetTitleFontSize())
    chart.SetShowLegend(node.GetLegendVisibility())
    chart.GetLegend().SetLabelSize(node.GetLegendFontSize())
    for letter, side in (("X", vtk.vtkAxis.BOTTOM), ("Y", vtk.vtkAxis.LEFT)):
        title, titled, automatic, span, logarithmic = (
            getattr(node, f"Get{letter}Axis{setting}")()
            for setting in ("Title", "TitleVisibility", "RangeAuto", "Range", "LogScale")
        )
        axis = chart.GetAxis(side)
        axis.SetTitle((titled and title) or "")
        axis.GetTitleProperties().SetFontSize(node.GetAxisTitleFontSize())
        axis.GetTitleProperties().SetBold(False)
        axis.GetLabelProperties().SetFontSize(node.GetAxisLabelFontSize())
        axis.SetGridVisible(node.GetGridVisibility())
        axis.SetLogScale(logarithmic)
        axis.SetBehavior(axis.AUTO if automatic else axis.FIXED)
        if not automatic:
            axis.SetUnscaledRange(*span)


def _add_series(chart: Any, series: Any, pixel_ratio: float) -> bool:
    """False if the series names a column that its table does not have yet."""
    table = series.GetTableNode().GetTable()
    y = series.GetYColumnName()
    x = series.GetXColumnName() if series.IsXColumnRequired() else y
    if table.GetColumnByName(x) is None or table.GetColumnByName(y) is None:
        return False
    plot = chart.AddPlot(vtk.vtkChart.LINE)
    plot.SetUseIndexForXSeries(not series.IsXColumnRequired())
    plot.SetInputData(table, x, y)
    plot.SetLabel(series.GetName())
    plot.SetColorF(*series.GetColor(), series.GetOpacity())
    plot.SetWidth(series.GetLineWidth() * pixel_ratio)
    # MRML numbers its line and marker styles as VTK does.
    plot.GetPen().SetLineType(series.GetLineStyle())
    plot.SetMarkerStyle(series.GetMarkerStyle())
    plot.SetMarkerSize(series.GetMarkerSize() * pixel_ratio)
    labels = table.GetColumnByName(series.GetLabelColumnName())
    if isinstance(labels, vtk.vtkStringArray):
        plot.SetIndexedLabels(labels)
        plot.SetTooltipLabelFormat("%i: (%x, %y)")
    return True


class PlotWidget(ViewFrame):
    def __init__(self, node: Any) -> None:
        super().__init__(node, PlotView(node), [caption("Plot")])

    def plotView(self) -> Any:
        return self._view

    def mrmlPlotViewNode(self) -> Any:
        return self._node

    def fit(self) -> None:
        self._view.fitToContent()
