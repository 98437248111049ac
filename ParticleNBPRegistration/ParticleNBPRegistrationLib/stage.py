"""The views, as the steps share them."""

from slicer.i18n import tr as _

from ParticleNBPRegistrationLib.clouds import Clouds, Look
from ParticleNBPRegistrationLib.fit_nodes import SCAN
from ParticleNBPRegistrationLib.logic import ParticleNBPRegistrationLogic
from ParticleNBPRegistrationLib.open_fit import OpenFit
from ssmkit.scene.captions import Caption
from ssmkit.scene.event import Event
from ssmkit.scene.layouts import PLANES, PLOT, THREE_D, BorrowedLayout, slice_view, split
from ssmkit.scene.plots import Plot
from ssmkit.scene.put_away import PutAway
from ssmkit.scene.scan_watch import ScanWatch
from ssmkit.scene.slices import frame_slices
from ssmkit.scene.views import look_at, show_volume, shows, slice_widgets, three_d_view, view_of

WITH_PLOT = split(
    "vertical",
    split("horizontal", THREE_D, PLOT),
    split("horizontal", *map(slice_view, PLANES)),
    shares=(9, 11),
)
CLOSER = 0.8  # of the structure fits across a slice view, which is centred on one point of it


class Stage:
    """`nodes` last only while a step is open. `look` and `banded` are the user's choices."""

    def __init__(self, logic: ParticleNBPRegistrationLogic) -> None:
        self.logic, self.nodes, self.layout = logic, logic.display.nodes, BorrowedLayout()
        self.plot, self.look, self.banded = Plot(self.nodes), Look.CLOUDS, True
        self.clouds: Clouds | None = None
        self.captions: list[Caption] = []
        self._others = PutAway()
        self._framed: OpenFit | None = None
        self.displaced: Event[[]] = Event()  # the fit's scan, by another volume
        self._watch = ScanWatch(lambda: self.nodes.get(SCAN), self.displaced.emit)

    def enter(self) -> None:
        self._others.hideOthers(self.logic.getParameterNode())

    def exit(self) -> None:
        self.layout.giveBack()
        self._others.restore()

    def showFit(self) -> None:
        """With its clouds, until `endClouds`. The views stay where the user left them."""
        if not (opened := self.logic.opened):
            return
        self.layout.use(WITH_PLOT)
        self.logic.display.showLegend(opened.fit)
        scan, places = self.nodes.get(SCAN), opened.fit.surface.vertices
        if self._framed is not opened or not all(shows(w, scan) for w in slice_widgets()):
            if scan:
                show_volume(scan)
            frame_slices(places, margin=CLOSER)
            look_at(places)
        self._framed = opened
        self.logic.display.setVisible(True, self.banded)
        self.endClouds()
        self.clouds = Clouds(self.nodes, opened.fit, self.look)
        self._watch.input.start()
        if opened.fit.warning:
            views = [three_d_view(), *map(view_of, slice_widgets())]
            self.captions = [Caption(view, _("DO NOT TRUST THIS FIT")) for view in views]

    def endClouds(self) -> None:
        """The fit's own nodes stay on show. Their names and the legend carry any warning."""
        self._watch.input.stop()
        self.setBare(False)
        while self.captions:
            self.captions.pop().remove()
        if self.clouds:
            self.clouds.remove()
        self.clouds = None
        self.plot.remove()

    def hideFit(self) -> None:
        self.endClouds()
        self._framed = None
        self.logic.display.setVisible(False, False)

    def setLook(self, look: Look) -> None:
        self.look = look
        if self.clouds:
            self.clouds.setLook(look)

    def setBare(self, bare: bool) -> None:
        """Take everything off the slices, so that the edge itself can be seen."""
        self.logic.display.setInSlices(not bare)
        if self.clouds:
            self.clouds.setInSlices(not bare)

    def setBanded(self, banded: bool) -> None:
        self.banded = banded
        self.logic.display.setVisible(True, banded)
