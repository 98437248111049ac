"""Step 2: fit a volume of the scene or a folder of scans, and find earlier fits."""

from pathlib import Path
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _

from ParticleNBPRegistrationLib import scan_marks
from ParticleNBPRegistrationLib.listing import Listing
from ParticleNBPRegistrationLib.logic import Task
from ParticleNBPRegistrationLib.panel import FitterPanel
from ParticleNBPRegistrationLib.scan_marks import BOX, LANDMARKS, markOf
from ParticleNBPRegistrationLib.stage import Stage
from ssmkit.scene.controls import confirmed, delay, fill, row
from ssmkit.scene.folder_row import FolderRow, folder_to_use
from ssmkit.scene.markups import points_of
from ssmkit.scene.owned_nodes import users_scans
from ssmkit.scene.views import show_volume


class FitPanel(FitterPanel):
    def __init__(self, number: int, stage: Stage) -> None:
        FitterPanel.__init__(self, number, _("Fit"), stage)
        self._names: list[str] = []
        self._chosen: Any = None  # the volume to which the controls were last set
        self.volumes = self.choice(_("Scan"), _("A volume of the scene"), self.refresh)
        tip = _("Needed if the scan shows much more than the training scans did")
        self.boxed = self.checkBox(_("Crop with a box"), tip, self._onBoxed)
        tip = _("For the left one when the model is of the right, or the reverse")
        self.mirror = self.checkBox(_("Other side"), tip, lambda _ticked: None)
        self.column.addLayout(row(self.boxed, self.mirror))
        tip = _("Click each one in a slice view, in the order that the Model step shows")
        self.placer = self.button(_("Place landmarks"), tip, self._onPlace)
        tip = _("Find the structure in this scan, where the views show it")
        self.fitter = self.button(_("Fit this scan"), tip, self._onFit)
        tip = _("Fit every scan in a folder. Those that are fitted already are left as they are.")
        self.batcher = self.button(_("Fit a folder of scans..."), tip, self._onFolder)
        tip = _("Choose the folder that keeps the fits, your corrections and copies of the scans")
        self.folder = FolderRow(self, _("Results are kept in"), tip, self.logic.setResultsFolder)
        headings = _("Fit"), _("Volume (ml)"), _("State")
        self.fits = Listing(headings, _("Click a fit to check it"), self._onChosen)
        header = self.fits.view.horizontalHeader()
        header.setSectionResizeMode(qt.QHeaderView.ResizeToContents)
        header.setSectionResizeMode(0, qt.QHeaderView.Stretch)  # it says whose fit each is
        self.column.addWidget(self.fits.view)
        tip = _("It holds each fit's surface and label image, and all the volumes in fits.csv")
        self.opener = self.button(_("Open the results' folder"), tip, self._onOpenFolder)
        self._follower = delay(0, self.refresh)  # a new node has no name or voxels yet
        self._tags: list[int] = []

    @property
    def volume(self) -> Any:
        return slicer.mrmlScene.GetNodeByID(self.volumes.currentData or "")

    def select(self, volume: Any) -> None:
        self._listVolumes()
        self.volumes.setCurrentIndex(self.volumes.findData(volume.GetID()))
        self.refresh()

    def refresh(self) -> None:
        logic = self.logic
        self.showState(logic.task is Task.FIT, bool(logic.fit))
        self._listVolumes()
        self.boxed.setVisible(bool(self.volume))
        self.boxed.setChecked(bool(markOf(self.volume, BOX)))
        self.placer.setVisible(bool(logic.landmarkCount))
        self.placer.setBlocked("" if self.volume else logic.volumeReason(None))
        self.fitter.setBlocked(logic.volumeReason(self.volume, self._landmarks()))
        self.batcher.setBlocked(logic.modelReason())
        self.folder.showFolder(logic.results.folder)
        if self.entered:
            self.tolerate(self._listFits)

    def enter(self) -> None:
        FitterPanel.enter(self)
        self.say("")
        self.stage.hideFit()
        self.stage.layout.use(slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpView)
        scene = slicer.mrmlScene
        events = scene.NodeAddedEvent, scene.NodeRemovedEvent
        self._tags = [scene.AddObserver(e, lambda *_: self._follower.start()) for e in events]
        self.refresh()
        self._showVolume()

    def exit(self) -> None:
        FitterPanel.exit(self)
        self._follower.stop()
        while self._tags:
            slicer.mrmlScene.RemoveObserver(self._tags.pop())
        if markOf(self.volume, LANDMARKS):
            scan_marks.stopPlacing()
        scan_marks.showMarksOf(None)

    def _landmarks(self) -> Any:
        return markOf(self.volume, LANDMARKS) if self.logic.landmarkCount else None

    def _listVolumes(self) -> None:
        """Slicer shows a scan that has just been loaded, so that is the one to fit."""
        scans = users_scans()
        new = [scan for scan in scans if self.volumes.findData(scan.GetID()) < 0]
        fill(self.volumes, [(scan.GetName(), scan.GetID()) for scan in scans])
        if new:
            self.volumes.setCurrentIndex(scans.index(new[-1]))
        if self.volume is not self._chosen:
            self._chosen = self.volume
            self.mirror.setChecked(False)  # it was said of another scan
            if self.entered:
                self._showVolume()

    def _showVolume(self) -> None:
        if self.volume:
            show_volume(self.volume)
        scan_marks.showMarksOf(self.volume)

    def _listFits(self) -> None:
        self.fits.view.hide()
        self.opener.hide()
        entries, summaries = self.logic.results.entries(), self.logic.results.summaries()
        self._names = sorted(summaries, key=lambda name: not summaries[name]["warning"])
        rows = []
        for name in self._names:
            found, source = summaries[name], entries[name].name
            corrected = _("{count} corrected").format(count=found["corrections"])
            state = corrected if found["corrections"] else _("Fitted")
            rows.append(
                (
                    name if source == name else f"{name}: {source}",
                    f"{found['volume_mm3'] / 1000:.2f}",
                    _("DO NOT TRUST") if found["warning"] else state,
                )
            )
        self.fits.showRows(rows, None)
        self.fits.view.setVisible(bool(rows))
        self.opener.setVisible(bool(rows))

    def _onChosen(self, index: int) -> None:
        with slicer.util.WaitCursor():
            self.attempt(lambda: self.logic.openFit(self._names[index]))

    def _onOpenFolder(self) -> None:
        qt.QDesktopServices.openUrl(qt.QUrl.fromLocalFile(str(self.logic.results.folder)))

    def _onBoxed(self, boxed: bool) -> None:
        scan_marks.setBoxed(self.volume, boxed)
        if boxed:
            self.say(_("Drag the handles until the box frames it as the training scans did."))

    def _onPlace(self) -> None:
        earlier, question = self._landmarks(), _("Replace the landmarks that are on this scan?")
        if not earlier or not len(points_of(earlier)) or confirmed(question, _("Replace")):
            scan_marks.placeLandmarks(self.volume, self.logic.landmarkCount, self._follower.start)
            self.say(_("Click each landmark in a slice view, in order. Drag one to move it."))

    def _onFit(self) -> None:
        box, mirror = markOf(self.volume, BOX), self.mirror.checked
        with slicer.util.WaitCursor():  # a whole CT takes a second or two to copy
            self.logic.fitVolume(self.volume, box=box, landmarks=self._landmarks(), mirror=mirror)

    def _onFolder(self) -> None:
        landmarks: Path | None = None
        if not (folder := folder_to_use(_("Choose the folder of scans"))):
            return
        title = _("Choose the folder of their landmarks, named as the scans")
        if not self.logic.landmarkCount or (landmarks := folder_to_use(title)):
            self.logic.fitFolder(folder, landmarks=landmarks, mirror=self.mirror.checked)
