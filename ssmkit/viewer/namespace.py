"""The names that the desktop adds to the `slicer` package, and slicer-core lacks."""

import sys
from types import ModuleType, SimpleNamespace
from typing import Any

import slicer

from ssmkit.viewer import scripted
from ssmkit.viewer.modules import ModuleWidget, ScriptedModule
from ssmkit.viewer.pythonqt import qt


class MessageBox(qt.QMessageBox):  # type: ignore[misc]
    """Stands in for ctkMessageBox, through which `slicer.util` shows every message."""

    def deleteLater(self) -> None:
        # slicer.util asks for this before it shows the box, which outside a slot would be at once.
        self.finished.connect(lambda: qt.QMessageBox.deleteLater(self))


def _module(name: str, **members: Any) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(members)
    return module


def install() -> None:
    """What a module needs in order to be imported. The application adds itself and its scene."""
    slicer.modules, slicer.selfTests = SimpleNamespace(), {}
    slicer.qSlicerScriptedLoadableModule = ScriptedModule
    slicer.qSlicerScriptedLoadableModuleWidget = ModuleWidget
    slicer.ScriptedLoadableModule = sys.modules["slicer.ScriptedLoadableModule"] = scripted
    slicer.i18n = _module("slicer.i18n", tr=lambda text: text, translate=lambda context, text: text)
    _module("ctk", ctkMessageBox=MessageBox)
