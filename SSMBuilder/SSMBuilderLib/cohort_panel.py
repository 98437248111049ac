"""Step 1: which scans the model is made from."""

import qt
import slicer
from slicer.i18n import tr as _

from SSMBuilderLib.cohort_mark import CohortMark
from SSMBuilderLib.crop_box import CropBox
from SSMBuilderLib.logic import SSMBuilderLogic, Task
from SSMBuilderLib.panel import BuilderPanel
from SSMBuilderLib.subject_table import SubjectTable
from ssmkit.errors import InputError
from ssmkit.io.images import EXTENSIONS
from ssmkit.scene.controls import confirmed, row, show_text, silenced, ticked
from ssmkit.scene.folder_row import folder_to_use
from ssmkit.scene.owned_nodes import users_scans
from ssmkit.study.build import Standing

IMAGE_FILES = " ".join(f"*{ending}" for ending in EXTENSIONS)
WIDEST_MM = 1999


class CohortPanel(BuilderPanel):
    task = Task.DEMO

    def __init__(self, number: int, logic: SSMBuilderLogic) -> None:
        BuilderPanel.__init__(self, number, _("Cohort"), logic)
        self.summary = self.label()
        self.adders = self.buttons(
            (
                _("Folder..."),
                _("Add a folder's NIfTI, NRRD or MetaImage scans, or its DICOM series"),
                self._folder,
            ),
            (_("Files..."), _("Add one or more scan files"), self._files),
            (
                _("Table..."),
                _('Add the scans of a CSV table with a column "image", and optionally id and side'),
                self._table,
            ),
            (
                _("Scene..."),
                _("Add the loaded volumes, such as DICOM series, under neutral names"),
                self._scene,
            ),
        )
        self.table = SubjectTable(logic, self.slot(self._onSelected))
        self.column.addWidget(self.table.view)
        self.detail = self.label()
        self.crop = CropBox(logic, self.attempt)
        self.cropped = self.checkBox(
            _("Crop with a box"),
            _("Use only part of the selected scan. Leave some margin around the structure."),
            self._onCropped,
        )
        self.mark = CohortMark(logic, self.attempt)
        self.marked = self.checkBox(
            _("Mark with a click"),
            _("Quicker than a box: click once in the middle of the structure, in any slice view"),
            self.mark.setWanted,
        )
        self.size = qt.QSpinBox()
        self.size.setRange(0, WIDEST_MM)
        self.size.setPrefix(_("Structure's width, with a margin: "))
        self.size.setSuffix(" mm")
        self.size.setToolTip(_("The side of a cube about each click that holds the structure"))
        self.size.setKeyboardTracking(False)
        self.size.connect(
            "valueChanged(int)", self.slot(lambda: logic.configure(size_mm=self.size.value))
        )
        self.mirrored = self.checkBox(
            _("Mirror (other side)"),
            _("Match the selected scans mirrored, such as left sides in a cohort of right ones"),
            lambda mirrored: logic.setMirrored(self.table.selected(), mirrored),
        )
        self.column.addLayout(row(self.cropped, self.marked))
        self.column.addWidget(self.size)
        (self.remover,) = self.buttons(
            (_("Remove from cohort"), _("The scans' own files are not deleted"), self._remove),
            before=[self.mirrored],
        )
        self._entered = False

    def standing(self) -> Standing:
        return Standing.DONE if len(self.logic.snapshot.subjects) > 1 else Standing.TO_DO

    def refresh(self) -> None:
        BuilderPanel.refresh(self)
        logic = self.logic
        self.table.refresh()
        count, blocked = len(logic.snapshot.subjects), logic.changeReason()
        counted = _("Scans in the cohort: {count}. Click one to see it. Add more from:")
        invitation = counted.format(count=count) if count else _("Add at least two scans from:")
        self.summary.setText(invitation if logic.study else blocked)
        for button in self.adders:
            button.setBlocked(blocked)
        chosen = [logic.snapshot.subjects[name] for name in self.table.selected()]
        self.remover.setBlocked(
            blocked or ("" if chosen else _("Select a scan in the list first."))
        )
        self.mirrored.setEnabled(bool(chosen) and not blocked)
        self.mirrored.setChecked(bool(chosen) and all(subject.mirrored for subject in chosen))
        self.crop.refresh()
        self.cropped.setEnabled(len(chosen) == 1 and bool(self.crop.subject) and not blocked)
        self.cropped.setChecked(len(chosen) == 1 and bool(chosen[0].box))
        self.mark.refresh()
        self.marked.setEnabled(self.cropped.enabled)
        self.marked.setChecked(self.mark.armed or bool(self.mark.point))
        self.size.setVisible(logic.snapshot.needsSize or bool(logic.snapshot.settings.size_mm))
        self.size.setEnabled(not blocked)
        with silenced(self.size):
            self.size.setValue(round(logic.snapshot.settings.size_mm))
        reason = self.table.status(chosen[0].id)[1] if len(chosen) == 1 else ""
        hint = _("Drag the box's handles around the structure.") if self.cropped.checked else ""
        hint = _("Click in the middle of the structure.") if self.mark.armed else hint
        show_text(self.detail, f"{reason} {hint}".strip())

    def enter(self) -> None:
        self._entered = True
        self.tolerate(self._showSomething)

    def exit(self) -> None:
        self._entered = False
        self._release()

    def _release(self) -> None:
        self.crop.release()
        self.mark.release()

    def _onCropped(self, wanted: bool) -> None:
        self.mark.armed = False
        self.crop.setWanted(wanted)

    def _showSomething(self) -> None:
        if self.table.selected():
            self._onSelected()
        else:
            self.table.select(next(iter(self.logic.snapshot.subjects), ""))

    def _onSelected(self) -> None:
        self._release()
        try:
            if len(chosen := self.table.selected()) == 1 and self._entered:
                with slicer.util.WaitCursor():
                    grid = self.logic.showSubject(chosen[0]).grid
                self.crop.attach(chosen[0], grid)
                self.mark.attach(chosen[0], grid)
        finally:
            self.refresh()

    def _folder(self) -> None:
        if folder := folder_to_use(_("Choose the folder that holds the scans")):
            self._add([str(folder)])

    def _files(self) -> None:
        kinds = _("Scans ({patterns})").format(patterns=IMAGE_FILES)
        self._add(qt.QFileDialog.getOpenFileNames(self.step, _("Choose scans"), "", kinds))

    def _table(self) -> None:
        kinds = _("Tables (*.csv)")
        if table := qt.QFileDialog.getOpenFileName(self.step, _("Choose a table"), "", kinds):
            self._add([table])

    def _add(self, paths: list[str]) -> None:
        if paths:
            with slicer.util.WaitCursor():
                self.logic.addScans(paths)
            if self.logic.snapshot.hasSurfaces:
                self.say(_("Press Build the model to take them in. The outline stays as it is."))
            self._showSomething()

    def _scene(self) -> None:
        volumes = users_scans()
        if not volumes:
            raise InputError(_("No other volumes are loaded. Load the scans first."))
        question = _(
            "The ticked volumes are copied into the study under neutral names. Only the file "
            "imported/key.csv in the study folder keeps their present ones."
        )
        names = [volume.GetName() for volume in volumes]
        chosen = ticked(question, names, _("Add to cohort"))
        with slicer.util.WaitCursor():
            for index in chosen or ():
                self.logic.addVolume(volumes[index])
        self._showSomething()

    def _remove(self) -> None:
        chosen = self.table.selected()
        question = _("Remove {names} from the cohort? The scans' own files are not deleted.")
        names = ", ".join(chosen) if len(chosen) < 5 else _("{n} scans").format(n=len(chosen))
        if confirmed(question.format(names=names), _("Remove")):
            self._release()
            self.logic.removeSubjects(chosen)
            self._showSomething()
