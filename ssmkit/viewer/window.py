"""The main window: menus, the module panel, the views and the status bar."""

from collections.abc import Callable
from typing import Any

import slicer

from ssmkit.viewer import files
from ssmkit.viewer.panel import ModulePanel
from ssmkit.viewer.probe import Probe
from ssmkit.viewer.pythonqt import qt

LAYOUTS = {
    "Four-up": slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpView,
    "Slices and plot": slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpPlotView,
    "Slices, 3D and plot": slicer.vtkMRMLLayoutNode.SlicerLayoutConventionalPlotView,
    "3D only": slicer.vtkMRMLLayoutNode.SlicerLayoutOneUp3DView,
    "Red slice only": slicer.vtkMRMLLayoutNode.SlicerLayoutOneUpRedSliceView,
    "Green slice only": slicer.vtkMRMLLayoutNode.SlicerLayoutOneUpGreenSliceView,
    "Yellow slice only": slicer.vtkMRMLLayoutNode.SlicerLayoutOneUpYellowSliceView,
}
CONTROLS = """<table cellspacing="6">
<tr><td><b>Next or previous slice</b></td><td>Wheel, or the arrow keys</td></tr>
<tr><td><b>Zoom</b></td><td>Drag with the right button, or Ctrl and the wheel</td></tr>
<tr><td><b>Pan</b></td><td>Drag with the middle button, or with Shift held</td></tr>
<tr><td><b>Brightness and contrast</b></td><td>Turn on Window/level, then drag in a slice</td></tr>
<tr><td><b>Same point in all slices</b></td><td>Move the mouse with Shift held</td></tr>
<tr><td><b>Turn the 3D view</b></td><td>Drag</td></tr>
<tr><td><b>Maximize or restore a view</b></td><td>Double-click it</td></tr>
</table>"""


class MainWindow(qt.QMainWindow):  # type: ignore[misc]
    def __init__(self, crosshair: Any) -> None:
        super().__init__()
        self.setObjectName("qSlicerMainWindow")  # slicer.util.mainWindow looks for this name
        self.setWindowTitle(slicer.app.applicationName)
        self.resize(1400, 900)
        self._panel = ModulePanel()
        splitter = qt.QSplitter(childrenCollapsible=False)
        splitter.addWidget(self._panel)
        splitter.addWidget(slicer.app.layoutManager().viewport())
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([440, 960])
        self.setCentralWidget(splitter)
        self.probe = Probe(crosshair)
        self.statusBar().addPermanentWidget(self.probe)
        self._addMenus()
        self._addToolBar()

    def moduleSelector(self) -> ModulePanel:
        return self._panel

    def closeEvent(self, event: Any) -> None:
        self._panel.selectModule("")

    def _addMenus(self) -> None:
        menu = self.menuBar().addMenu("&File")
        _add_action(menu, "Add volume...", files.add_volume, "Ctrl+Shift+O")
        menu.addSeparator()
        _add_action(menu, "Open scene...", files.open_scene, "Ctrl+O")
        _add_action(menu, "Save scene...", files.save_scene, "Ctrl+S")
        _add_action(menu, "Close scene", files.close_scene, "Ctrl+W")
        menu.addSeparator()
        _add_action(menu, "Quit", self.close, "Ctrl+Q")
        menu = self.menuBar().addMenu("&View")
        for title, layout in LAYOUTS.items():
            _add_action(menu, title, _layout_setter(layout))
        menu = self.menuBar().addMenu("&Help")
        _add_action(menu, "Mouse and keys", lambda: self._explain("Mouse and keys", CONTROLS))
        _add_action(menu, "About this module", self._explainModule, "F1")

    def _addToolBar(self) -> None:
        bar = self.addToolBar("Views")
        bar.setMovable(False)
        bar.toggleViewAction().setVisible(False)
        self._windowLevel = _add_action(bar, "Window/level", self._setMouseMode)
        self._windowLevel.setCheckable(True)
        self._windowLevel.setToolTip("While on, dragging in a slice sets brightness and contrast")
        _add_action(bar, "Fit all views", _fit_views).setToolTip("Undo zooming and panning")
        self._interaction = slicer.app.applicationLogic().GetInteractionNode()
        self._interaction.AddObserver("ModifiedEvent", self._showMouseMode)

    def _setMouseMode(self) -> None:
        node = self._interaction
        mode = node.AdjustWindowLevel if self._windowLevel.checked else node.ViewTransform
        node.SetCurrentInteractionMode(mode)

    def _showMouseMode(self, node: Any, _: str) -> None:
        self._windowLevel.setChecked(node.GetCurrentInteractionMode() == node.AdjustWindowLevel)

    def _explainModule(self) -> None:
        if self._panel.selectedModule:
            module = slicer.util.getModule(self._panel.selectedModule)
            self._explain(module.title, f"<p>{module.helpText}<p>{module.acknowledgementText}")

    def _explain(self, title: str, text: str) -> None:
        slicer.util.messageBox(text, windowTitle=title, textFormat=qt.Qt.RichText)


def _add_action(holder: Any, text: str, action: Callable[[], Any], keys: str = "") -> Any:
    item = holder.addAction(text)
    item.setShortcut(qt.QKeySequence(keys))
    item.triggered.connect(lambda: action())
    return item


def _layout_setter(layout: int) -> Callable[[], Any]:
    return lambda: slicer.app.layoutManager().setLayout(layout)


def _fit_views() -> None:
    for widget in slicer.app.layoutManager().viewWidgets():
        widget.fit()
