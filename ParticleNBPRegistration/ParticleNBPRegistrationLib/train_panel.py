"""What a new model is to learn from."""

from pathlib import Path
from typing import Any

from slicer.i18n import tr as _

from ParticleNBPRegistrationLib.logic import ParticleNBPRegistrationLogic
from ssmkit.scene.controls import confirmed, file_to_save
from ssmkit.scene.folder_row import FolderRow, folder_to_use
from ssmkit.scene.form import Fold, Part

POINT_COUNTS = (128, 256, 512, 1024)


class TrainPanel(Fold):
    def __init__(self, column: Any, logic: ParticleNBPRegistrationLogic) -> None:
        Fold.__init__(self, column, _("Train a model"), _("Make a model of your own scans"))
        self.logic = logic
        tip = _("More points follow finer detail, and take longer")
        self.points = self.choice(_("Points"), tip, lambda: None)
        self.points.addItems([_("By the structure's size"), *map(str, POINT_COUNTS)])
        self.fromStudy = self.button(
            _("Train from a study..."),
            _("Learn from the scans and surfaces of a study built in SSM Builder"),
            self._onStudy,
        )
        self.label(_("Or from at least five scans, each with an outline of the same file name:"))
        self.scans = self._folder(self, _("Scans"), _("Choose the folder of scans"))
        tip = _("Choose the folder of surfaces or segmentations, named as the scans")
        self.surfaces = self._folder(self, _("Outlines"), tip)
        self.byLandmarks = self.checkBox(
            _("Align by landmarks"),
            _("Instead of automatically. Every scan that is fitted will then need them too."),
            lambda _ticked: self.refresh(),
        )
        self.column.addWidget(self.byLandmarks)
        self._landmarkPart = Part(self.column)
        tip = _("Choose the folder of point lists (.mrk.json or .fcsv), named as the scans")
        self.landmarks = self._folder(self._landmarkPart, _("Landmarks"), tip)
        self.trainer = self.button(
            _("Train..."), _("Choose where to save the model, and train it"), self._onTrain
        )
        self.recalibrator = self.button(
            _("Recalibrate the open model"),
            _("Measure its uncertainty afresh on three or more scans that it has not learnt from"),
            self._onRecalibrate,
        )

    def refresh(self) -> None:
        self._landmarkPart.contents.setVisible(self.byLandmarks.checked)
        needed = [self.scans, self.surfaces, *[self.landmarks] * self.byLandmarks.checked]
        lacking = "" if all(line.folder for line in needed) else _("Choose the folders above.")
        self.fromStudy.setBlocked(self.logic.busyReason())
        self.trainer.setBlocked(self.logic.busyReason() or lacking)
        self.recalibrator.setBlocked(self.logic.modelReason() or lacking)
        self.recalibrator.setVisible(bool(self.logic.model))

    def _folder(self, form: Part, title: str, tip: str) -> FolderRow:
        return FolderRow(form, title, tip, lambda _folder: self.refresh())

    def _pointCount(self) -> int | None:
        return int(self.points.currentText) if self.points.currentIndex else None

    def _folders(self) -> tuple[Path, Path, Path | None]:
        assert self.scans.folder and self.surfaces.folder
        landmarks = self.landmarks.folder if self.byLandmarks.checked else None
        return self.scans.folder, self.surfaces.folder, landmarks

    def _onStudy(self) -> None:
        if study := folder_to_use(_("Choose the study's folder")):
            self.logic.trainFromStudy(study, self._pointCount())

    def _onTrain(self) -> None:
        if path := file_to_save(_("Save the new model as"), _("Models"), "particle_model.npz"):
            self.logic.trainFromFolders(path, *self._folders(), self._pointCount())

    def _onRecalibrate(self) -> None:
        question = _(
            "This changes the open model's file. The scans must be ones that it has not learnt "
            "from, or it will seem surer than it is."
        )
        if confirmed(question, _("Recalibrate")):
            self.logic.recalibrate(*self._folders())
