"""Step 3: go through the least certain points, and drag those that are wrong."""

import numpy as np
from slicer.i18n import tr as _

from ParticleNBPRegistrationLib.evidence import DENSITY, Shading, curves, shade
from ParticleNBPRegistrationLib.listing import Listing
from ParticleNBPRegistrationLib.panel import CloudPanel, choiceOf
from ParticleNBPRegistrationLib.point_tool import PointTool
from ParticleNBPRegistrationLib.stage import Stage
from ssmkit.geometry.arrays import Array, unit
from ssmkit.inference.calibration import LEVEL, REACH_SD
from ssmkit.inference.fit import Fit
from ssmkit.scene.controls import delay, row, shortcut
from ssmkit.scene.frames import to_ras
from ssmkit.scene.slices import jump_to, slide_to
from ssmkit.scene.views import three_d_view, unclip

EXPLAIN_AFTER_MS = 60  # the views move first
FACING_COSINE = 0.3  # a point that faces the camera less than this is hard to see


def account(name: str, fit: Fit) -> str:
    low, high = (volume / 1000 for volume in fit.volume_interval_mm3)
    text = _("{name}: {volume:.2f} ml ({level:.0%} range {low:.2f} to {high:.2f}).")
    volume = fit.surface.volume_mm3 / 1000
    return str(text.format(name=name, volume=volume, level=LEVEL, low=low, high=high))


class CheckPanel(CloudPanel):
    """`point` is the chosen one, counted from 0."""

    def __init__(self, number: int, stage: Stage) -> None:
        CloudPanel.__init__(self, number, _("Check and correct"), stage)
        body, logic = self.body, self.logic
        self.point: int | None = None
        self._order: list[int] = []
        self.account = body.label()
        body.label(_("Where the outline is wrong, drag it onto the edge in a slice view."))
        self.suggester, self.confirmer = body.buttons(
            (_("Next to check"), _("Go to the point whose check gains the most"), self._onNext),
            (_("It is right"), _("Hold the chosen point where it is, and go on"), self._onRight),
        )
        self.undoer, self.redoer = body.buttons(
            (_("Undo"), _("Take back the latest correction (Ctrl+Z)"), logic.undo),
            (_("Redo"), _("Make it again (Ctrl+Shift+Z)"), logic.redo),
        )
        reach = _("{level:.0%} range").format(level=LEVEL)
        tip = _("Least certain first. Click one to go to it.")
        self.points = Listing((_("Point"), reach, _("State")), tip, self._onListed)
        body.column.addWidget(self.points.view)
        self.addLooks()
        tip = _("Shade the slices around the chosen point. The plot shows the same as curves.")
        self.shading = choiceOf(body, Shading, _("Shade"), tip, lambda _shading: self._explain())
        tip = _("In the slices, the true edge lies between the white lines at nine points in ten")
        self.banded = body.checkBox(_("Confidence band"), tip, stage.setBanded)
        self.banded.setChecked(stage.banded)
        tip = _("Take everything off the slices, to see the edge itself")
        self.bare = body.checkBox(_("Scan alone (H)"), tip, self._onBare)
        body.column.addLayout(row(self.banded, self.bare))
        tip = _("Add a model, a segmentation and tables that stay when another fit is opened")
        body.button(_("Keep a copy in the scene"), tip, self._onKeep)
        self.tool = PointTool(lambda: None if self.bare.checked else logic.fit)
        self.tool.chosen.connect(self.choose)
        self.tool.touched.connect(lambda point: self.choose(point, centre=False))
        self.tool.dragged.connect(self._onDragged)
        self.tool.dropped.connect(self._onDropped)
        self._explainer = delay(EXPLAIN_AFTER_MS, self._explain)
        keys = {"Ctrl+Z": self.undoer.button, "Ctrl+Shift+Z": self.redoer.button, "H": self.bare}
        self._shortcuts = [shortcut(key, button) for key, button in keys.items()]
        logic.corrected.connect(self._onCorrected)

    def refresh(self) -> None:
        CloudPanel.refresh(self)
        if not (opened := self.logic.opened):
            return
        fit, held = opened.fit, opened.held
        self.account.setText(account(opened.entry.id, fit))
        self.undoer.setBlocked(self.logic.undoReason())
        self.redoer.setBlocked(self.logic.redoReason())
        self.confirmer.setBlocked(_("Choose a point first.") if self.point is None else "")
        self._order, reach = fit.least_certain.tolist(), REACH_SD * fit.sd_normal_mm
        states = {fit.next_point: _("Next to check")} | dict.fromkeys(held, _("Held"))
        rows = [
            (str(k + 1), f"\N{PLUS-MINUS SIGN} {reach[k]:.1f} mm", states.get(k, ""))
            for k in self._order
        ]
        # A held point goes to the end of the list, and the list must not scroll after it.
        isListed = self.point in self._order and self.point not in held
        self.points.showRows(rows, self._order.index(self.point or 0) if isListed else None)

    def enter(self) -> None:
        CloudPanel.enter(self)
        self._setListening(bool(self.logic.fit))
        if fit := self.logic.fit:
            self.choose(fit.next_point if self.point is None else self.point, turn=True)

    def exit(self) -> None:
        self._setListening(False)
        self._explainer.stop()
        self.bare.setChecked(False)
        self.stage.nodes.remove(DENSITY)
        CloudPanel.exit(self)

    def choose(self, point: int, turn: bool = False, centre: bool = True) -> None:
        """Bring the slices through a point and, if asked to `turn`, its side to the front."""
        if fit := self.logic.fit:
            (jump_to if centre else slide_to)(fit.points[point])
            if turn:
                _turnTo(to_ras(fit.normals[point]))
            self.point = point
            if self.stage.clouds:
                self.stage.clouds.setChosen(point)
                self._explainer.start()
            self.refresh()

    def _setListening(self, listening: bool) -> None:
        self.tool.setStarted(listening)
        for keys in self._shortcuts:
            keys.setEnabled(listening)

    def _explain(self) -> None:
        if (fit := self.logic.fit) and self.point is not None:
            self.stage.plot.show(curves(fit, self.point))
            shading = list(Shading)[self.shading.currentIndex]
            if shading is Shading.NOTHING or self.bare.checked:
                self.stage.nodes.remove(DENSITY)
            else:
                shade(self.stage.nodes, shading.of(fit.explained(self.point)))

    def _onBare(self, bare: bool) -> None:
        self.stage.setBare(bare)
        self._explain()

    def _onListed(self, index: int) -> None:
        self.choose(self._order[index], turn=True)

    def _onNext(self) -> None:
        if fit := self.logic.fit:
            self.choose(fit.next_point, turn=True)

    def _onRight(self) -> None:
        if (fit := self.logic.fit) and self.point is not None:
            self.logic.correct(self.point, fit.points[self.point])
            self._onNext()

    def _onKeep(self) -> None:
        self.logic.keepCopy()
        self.body.say(_("The copies are hidden for now. The Data module lists them."))

    def _onDragged(self, point: int, place: Array) -> None:
        if (fit := self.logic.fit) and self.stage.clouds:
            self.stage.clouds.setDrag(fit.points[point], place)

    def _onDropped(self, point: int, place: Array) -> None:
        if self.stage.clouds:
            self.stage.clouds.setDrag()
        self.body.attempt(lambda: self.logic.correct(point, place))

    def _onCorrected(self, point: int) -> None:
        self.point = point
        if (fit := self.logic.fit) and self.stage.clouds:
            self.stage.clouds.setFit(fit, point)
        if self.entered:
            self._explainer.start()


def _turnTo(normal: Array) -> None:
    """Not squarely, or the cloud would be seen end on."""
    camera = three_d_view().cameraNode().GetCamera()
    toward = -np.array(camera.GetDirectionOfProjection())
    if normal @ toward < FACING_COSINE:
        aside = unit(toward - (normal @ toward) * normal + 0.01 * np.array(camera.GetViewUp()))
        toward = unit(normal + aside)
        camera.SetPosition(*(camera.GetFocalPoint() + camera.GetDistance() * toward))
        camera.SetViewUp((0, 1, 0) if abs(toward[2]) > 0.9 else (0, 0, 1))
        camera.OrthogonalizeViewUp()
        unclip()
