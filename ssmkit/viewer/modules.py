"""Loading scripted modules, and the objects that stand for them in `slicer.modules`."""

import importlib
import sys
from pathlib import Path
from typing import Any

import slicer

from ssmkit.viewer.pythonqt import qt


class BuiltInModule:
    """One of Slicer's own modules, of which slicer-core has the logic but no panel."""

    def __init__(self, name: str, logic: Any) -> None:
        self.name, self._logic = name, logic

    def logic(self) -> Any:
        return self._logic


class ModuleWidget(qt.QWidget):  # type: ignore[misc]
    """The counterpart of qSlicerScriptedLoadableModuleWidget: a scripted widget's parent."""

    def __init__(self) -> None:
        super().__init__()
        qt.QVBoxLayout(self)
        self.isEntered = False
        self.scripted: Any = None

    def self(self) -> Any:
        return self.scripted

    def setEntered(self, entered: bool) -> None:
        self.isEntered = entered
        # Both methods are optional: the desktop's base class has neither.
        notify = getattr(self.scripted, "enter" if entered else "exit", None)
        if notify is not None:
            notify()


class ScriptedModule:
    """The counterpart of qSlicerScriptedLoadableModule: a scripted module's parent."""

    def __init__(self, folder: Path, name: str) -> None:
        self.name = self.title = name
        self.path = str(folder / f"{name}.py")
        self.helpText = self.acknowledgementText = ""
        self.categories: list[str] = []
        self.dependencies: list[str] = []
        self.contributors: list[str] = []
        self._widget: ModuleWidget | None = None

    def widgetRepresentation(self) -> ModuleWidget:
        if self._widget is None:
            self._widget = ModuleWidget()
            scripted = getattr(sys.modules[self.name], f"{self.name}Widget")(self._widget)
            self._widget.scripted = scripted
            setattr(slicer.modules, f"{self.name}Widget", scripted)
            scripted.setup()
        return self._widget

    def unload(self) -> None:
        if self._widget is not None:
            self._widget.self().cleanup()


class ModuleManager(qt.QObject):  # type: ignore[misc]
    moduleLoaded = qt.Signal(str)

    def __init__(self, logics: dict[str, Any]) -> None:
        super().__init__()
        self._modules: dict[str, Any] = {}
        for name, logic in logics.items():
            self._add(BuiltInModule(name, logic))

    def module(self, name: str) -> Any:
        return self._modules.get(name)

    def load(self, folder: Path, name: str = "") -> Any:
        """The module `folder/<name>.py`, by default the folder's name, loaded if it is not yet."""
        name = name or folder.name
        if name not in self._modules:
            sys.path.insert(0, str(folder))
            module = ScriptedModule(folder, name)
            self._add(module)
            instance = getattr(importlib.import_module(name), name)(module)
            setattr(slicer.modules, f"{name}Instance", instance)
            slicer.selfTests[name] = instance.runTest
            self.moduleLoaded.emit(name)
        return self._modules[name]

    def unloadModules(self) -> None:
        for module in self._modules.values():
            if isinstance(module, ScriptedModule):
                module.unload()

    def _add(self, module: Any) -> None:
        self._modules[module.name] = module
        setattr(slicer.modules, module.name.lower(), module)
