"""The views, as the steps share them."""

from typing import Any

import slicer
from slicer.i18n import tr as _

from ParticleNBPRegistrationLib.clouds import Clouds, Look
from ParticleNBPRegistrationLib.fit_nodes import SCAN
from ParticleNBPRegistrationLib.logic import ParticleNBPRegistrationLogic
from ParticleNBPRegistrationLib.open_fit import OpenFit
from ssmkit.scene.captions import Caption
from ssmkit.scene.layouts import PLANES, PLOT, THREE_D, BorrowedLayout, slice_view, split
from ssmkit.scene.owned_nodes import OwnedNodes
from ssmkit.scene.plots import Plot
from ssmkit.scene.slices import frame_slices
from ssmkit.scene.views import look_at, show_volume, shows, slice_widgets, three_d_view, view_of

WITH_PLOT = split(
    "vertical",
    split("horizontal", THREE_D, PLOT),
    split("horizontal", *map(slice_view, PLANES)),
)


def _ownedBy(parameters: Any) -> list[Any]:
    return OwnedNodes(lambda: parameters).strays()


class Stage:
    """`nodes` last only while a step is open. `look` and `banded` are the user's choices."""

    def __init__(self, logic: ParticleNBPRegistrationLogic) -> None:
        self.logic, self.nodes, self.layout = logic, logic.display.nodes, BorrowedLayout()
        self.plot, self.look, self.banded = Plot(self.nodes), Look.CLOUDS, True
        self.clouds: Clouds | None = None
        self.captions: list[Caption] = []
        self._hidden: list[Any] = []
        self._framed: OpenFit | None = None

    def enter(self) -> None:
        """Put away what other modules of the extension have on show, until `exit`."""
        others = slicer.util.getNodesByClass("vtkMRMLScriptedModuleNode")
        for other in (node for node in others if node is not self.logic.getParameterNode()):
            for node in _ownedBy(other):
                if node.IsA("vtkMRMLDisplayableNode") and node.GetDisplayVisibility():
                    node.SetDisplayVisibility(False)
                    self._hidden.append(node)

    def exit(self) -> None:
        self.layout.giveBack()
        while self._hidden:
            self._hidden.pop().SetDisplayVisibility(True)

    def showFit(self) -> None:
        """With its clouds, until `endClouds`. The views stay where the user left them."""
        if not (opened := self.logic.opened):
            return
        self.layout.use(WITH_PLOT)
        self.logic.display.showLegend(opened.fit)
        scan = self.nodes.get(SCAN)
        if self._framed is not opened or not all(shows(w, scan) for w in slice_widgets()):
            if scan:
                show_volume(scan)
            frame_slices(opened.fit.surface.vertices)
            look_at(opened.fit.surface.vertices)
        self._framed = opened
        self.logic.display.setVisible(True, self.banded)
        self.endClouds()
        self.clouds = Clouds(self.nodes, opened.fit, self.look)
        if opened.fit.warning and not self.captions:
            views = [three_d_view(), *map(view_of, slice_widgets())]
            self.captions = [Caption(view, _("DO NOT TRUST THIS FIT")) for view in views]

    def endClouds(self) -> None:
        """The fit's own nodes stay on show, and so does any warning."""
        if self.clouds:
            self.clouds.remove()
        self.clouds = None
        self.plot.remove()

    def hideFit(self) -> None:
        self.endClouds()
        self._framed = None
        self.logic.display.setVisible(False, False)
        while self.captions:
            self.captions.pop().remove()

    def setLook(self, look: Look) -> None:
        self.look = look
        if self.clouds:
            self.clouds.setLook(look)

    def setBanded(self, banded: bool) -> None:
        self.banded = banded
        self.logic.display.setVisible(True, banded)
