"""`slicer.app`."""

import sys
import tempfile
from types import TracebackType
from typing import Any

import slicer

from ssmkit.viewer import namespace
from ssmkit.viewer.layout import LayoutManager
from ssmkit.viewer.modules import ModuleManager
from ssmkit.viewer.mrml import Session
from ssmkit.viewer.pythonqt import qt
from ssmkit.viewer.window import MainWindow

namespace.install()


class Application(qt.QApplication):  # type: ignore[misc]
    """Making one, which a process can do once, makes the scene and the window."""

    def __init__(self) -> None:
        super().__init__(["ssmkit"])
        self.setOrganizationName("ssmkit")
        self.setApplicationName("ssmkit")
        self.setStyle("Fusion")
        self._temporary = tempfile.TemporaryDirectory(prefix="ssmkit-")
        self._session = Session(self._temporary.name)
        self._pauses = 0
        slicer.app, slicer.mrmlScene = self, self._session.scene
        self._modules = ModuleManager(self._session.module_logics)
        self._layout = LayoutManager()
        self.window = MainWindow(self._session.crosshair)
        scene = self._session.scene
        scene.AddObserver(scene.EndBatchProcessEvent, lambda *_: self._repaintViews())
        self.aboutToQuit.connect(self._modules.unloadModules)
        sys.excepthook = self._showException

    @property
    def temporaryPath(self) -> str:
        return self._temporary.name

    def mrmlScene(self) -> Any:
        return self._session.scene

    def applicationLogic(self) -> Any:
        return self._session.logic

    def layoutManager(self) -> LayoutManager:
        return self._layout

    def moduleManager(self) -> ModuleManager:
        return self._modules

    def userSettings(self) -> Any:
        return qt.QSettings()

    def testingEnabled(self) -> bool:
        return False

    def pauseRender(self) -> None:
        self._pauses += 1

    def resumeRender(self) -> None:
        self._pauses -= 1
        self._repaintViews()

    def isRenderPaused(self) -> bool:
        return self._pauses > 0 or bool(self._session.scene.IsBatchProcessing())

    def _repaintViews(self) -> None:
        for widget in self._layout.viewWidgets():
            widget.viewWidget().update()

    def _showException(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        # Someone who started the viewer from an icon has no terminal to see the traceback in.
        sys.__excepthook__(kind, error, trace)
        slicer.util.showStatusMessage(f"Something went wrong: {kind.__name__}: {error}")
