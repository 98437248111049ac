"""A small scripted module, written for the desktop, for the viewer's tests to host."""

import qt
import slicer
from slicer.i18n import tr as _
from slicer.ScriptedLoadableModule import (
    ScriptedLoadableModule,
    ScriptedLoadableModuleLogic,
    ScriptedLoadableModuleTest,
    ScriptedLoadableModuleWidget,
)
from slicer.util import VTKObservationMixin

from ssmkit.scene.slices import mouse_position

EVENTS = ("LeftButtonPressEvent", "LeftButtonDoubleClickEvent", "RightButtonPressEvent")


class Sample(ScriptedLoadableModule):
    def __init__(self, parent):
        ScriptedLoadableModule.__init__(self, parent)
        self.parent.title = _("Sample module")
        self.parent.helpText = _("Counts clicks.")


class SampleWidget(ScriptedLoadableModuleWidget, VTKObservationMixin):
    def __init__(self, parent=None):
        ScriptedLoadableModuleWidget.__init__(self, parent)
        VTKObservationMixin.__init__(self)
        self.calls, self.mouse, self.keys = [], [], []

    def setup(self):
        ScriptedLoadableModuleWidget.setup(self)
        self.calls.append("setup")
        self.logic = SampleLogic()
        self.amount, self.unit = qt.QSpinBox(), qt.QComboBox()
        self.unit.addItems(["mm", "cm", "m"])
        button = qt.QPushButton(_("Keep"))
        button.connect("clicked()", self.onKeep)
        self.layout.addWidget(self.amount)
        self.layout.addWidget(self.unit)
        self.layout.addSpacing(1500)  # so that the button is out of sight until the panel scrolls
        self.layout.addWidget(button)

    def enter(self):
        self.calls.append("enter")
        self.red = slicer.app.layoutManager().sliceWidget("Red")
        interactor = self.red.sliceView().interactor()
        self.tags = {event: interactor.AddObserver(event, self.onMouse, 1.0) for event in EVENTS}
        self.addObserver(interactor, "KeyPressEvent", self.onKey)

    def exit(self):
        self.calls.append("exit")
        self.removeObservers()
        for tag in self.tags.values():
            self.red.sliceView().interactor().RemoveObserver(tag)

    def cleanup(self):
        self.calls.append("cleanup")

    def openStudy(self, path):
        self.calls.append(f"open {path}")

    def onKeep(self):
        if slicer.util.confirmOkCancelDisplay(_("Keep this length?")):
            self.logic.keep(f"{self.amount.value} {self.unit.currentText}")

    def onMouse(self, interactor, event):
        self.mouse.append((event, mouse_position(self.red)))
        interactor.GetCommand(self.tags[event]).SetAbortFlag(True)

    def onKey(self, interactor, event):
        self.keys.append((interactor.GetKeySym(), interactor.GetControlKey()))


class SampleLogic(ScriptedLoadableModuleLogic):
    def keep(self, length):
        self.getParameterNode().SetParameter("Length", length)

    def kept(self):
        return self.getParameterNode().GetParameter("Length")


class SampleTest(ScriptedLoadableModuleTest):
    def test_keeping(self):
        self.delayDisplay("Keeping a length")
        SampleLogic().keep("self-test")
