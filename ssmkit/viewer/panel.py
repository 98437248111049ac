"""The module selector and, under it, the selected module's scrolling panel."""

from typing import Any

import slicer

from ssmkit.viewer.pythonqt import qt

MINIMUM_WIDTH = 380


class ModulePanel(qt.QWidget):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.selectedModule = ""
        self.chooser = qt.QComboBox(toolTip="The module whose panel is shown")
        self.chooser.activated.connect(lambda: self.selectModule(self.chooser.currentData))
        self.scrollArea = qt.QScrollArea(widgetResizable=True, frameShape=qt.QFrame.NoFrame)
        self.setMinimumWidth(MINIMUM_WIDTH)
        header = qt.QFormLayout()
        header.setContentsMargins(9, 6, 9, 0)
        header.addRow("Module:", self.chooser)
        column = qt.QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(header)
        column.addWidget(self.scrollArea)
        slicer.app.moduleManager().moduleLoaded.connect(self._list)

    def selectModule(self, moduleName: str) -> None:
        """Leave the current module and enter the named one, or none if the name is empty."""
        if moduleName == self.selectedModule:
            return
        entering = self._widgetOf(moduleName) if moduleName else None
        if self.selectedModule:
            self._widgetOf(self.selectedModule).setEntered(False)
            self.scrollArea.takeWidget()
        self.selectedModule = moduleName
        self.chooser.setCurrentIndex(self.chooser.findData(moduleName))
        if entering is not None:
            self.scrollArea.setWidget(entering)
            entering.setEntered(True)

    def _widgetOf(self, name: str) -> Any:
        return slicer.util.getModule(name).widgetRepresentation()

    def _list(self, name: str) -> None:
        self.chooser.addItem(slicer.util.getModule(name).title, name)
        self.chooser.setCurrentIndex(self.chooser.findData(self.selectedModule))
