"""Saving what is on screen, exporting the study, and opening other tools' models."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import qt
from slicer.i18n import tr as _

from SSMBuilderLib.explore.questions import Questions, withoutOptions
from SSMBuilderLib.explore.view import ShapeView
from SSMBuilderLib.logic import Task
from ssmkit.exchange.exporting import WITHOUT_COLUMNS
from ssmkit.exchange.formats import Format
from ssmkit.io.polydata import write_mesh
from ssmkit.scene.controls import file_to_save, fill, ticked
from ssmkit.scene.folder_row import folder_to_use
from ssmkit.scene.form import Action, Fold
from ssmkit.scene.jobs import Outcome, Result
from ssmkit.scene.packages import require_packages
from ssmkit.scene.pictures import Recorder, save_picture
from ssmkit.scene.views import three_d_view

FORMATS = {
    Format.CSV: _("Tables of scores and points (CSV)"),
    Format.LABELS: _("A label image for each scan"),
    Format.SHAPEWORKS: _("ShapeWorks project"),
    Format.STATISMO: _("Statismo or Scalismo model"),
    Format.SALT: _("SlicerSALT"),
    Format.MARKUPS: _("SlicerMorph landmarks"),
}


class SavePanel(Fold):
    """`onPhase` plays the chosen mode for an animation, between two calls of `onFilming`."""

    def __init__(
        self, column: Any, onPhase: Callable[[float], None], onFilming: Callable[[bool], None]
    ) -> None:
        tip = _("Save the shape on screen, a picture or an animation")
        Fold.__init__(self, column, _("Save what is on screen"), tip)
        self._onPhase, self._onFilming = onPhase, onFilming
        self.view: ShapeView | None = None
        self.recorder: Recorder | None = None
        self.buttons(
            (_("Shape..."), _("The surface with its colour values, as a .vtp file"), self._shape),
            (_("Picture..."), _("The 3D view, as a PNG file"), self._picture),
            (_("Animation..."), _("The chosen mode playing, as a GIF file"), self._animation),
        )

    def stopFilming(self) -> None:
        if self.recorder:
            self.recorder.cancel()
            self.recorder = None
            self.say("")
            self._onFilming(False)

    def _shape(self) -> None:
        assert self.view
        shapes, values = self.view.shapes, self.view.values
        names = list(shapes)
        if len(names) > 1:
            names = [names[k] for k in ticked(_("Save which?"), names, _("Save")) or ()]
        for name in names:
            title = f"{_('Save the shape')} {name}".strip()
            if path := file_to_save(title, _("Surfaces"), "shape.vtp"):
                write_mesh(shapes[name], path, **({"shown_mm": values[name]} if values else {}))
                self._saved(path)

    def _picture(self) -> None:
        if path := file_to_save(_("Save a picture"), _("Pictures"), "shape.png"):
            save_picture(three_d_view(), path)
            self._saved(path)

    def _animation(self) -> None:
        if path := file_to_save(_("Save an animation"), _("Animations"), "mode.gif"):
            self._onFilming(True)
            self.recorder = Recorder(
                three_d_view(), self._onPhase, self.slot(lambda: self._onFilmed(path))
            )
            self.say(_("Recording..."))

    def _onFilmed(self, path: Path) -> None:
        recorder = self.recorder
        self.stopFilming()
        if recorder:
            recorder.save(path)
            self._saved(path)

    def _saved(self, path: Path) -> None:
        self.say(_("Saved {name}.").format(name=path.name))


class ToolsPanel(Fold):
    def __init__(self, column: Any, questions: Questions, onChanged: Action) -> None:
        tip = _("Export the study, or open a model that another program made")
        Fold.__init__(self, column, _("Other programs"), tip)
        self.questions, self.explorer, self._onChanged = questions, questions.explorer, onChanged
        self.format = self.choice(_("Export as:"), _("The program or kind of file"), self.refresh)
        fill(self.format, [(name, str(format)) for format, name in FORMATS.items()])
        self.exporter = self.button(
            _("Export..."), _("Write the model's subjects into a folder"), self._export
        )
        self.opener = self.button(
            _("Open another model..."),
            _("A Statismo .h5, a ShapeWorks .swproj, one of its .particles files, or a model.npz"),
            self._open,
        )
        self.column.addWidget(self.notice)
        self.explorer.logic.finished.connect(self._onFinished)

    def refresh(self) -> None:
        self.exporter.setBlocked(self.explorer.jobReason())
        self.opener.setBlocked(self.explorer.work)

    def _export(self) -> None:
        format, columns = Format(self.format.currentData), self.questions.columns()
        if format is Format.STATISMO:
            require_packages(_("A Statismo file"), "h5py")
        meant: list[int] | None = []
        if columns and format not in WITHOUT_COLUMNS:
            question = _("Tick the columns that may go with the export. Subject ids always do.")
            meant = ticked(question, columns, _("Export"), before=[])
        if meant is not None and (folder := folder_to_use(_("Choose a folder for the export"))):
            self.explorer.export(format, folder, [columns[k] for k in meant])

    def _open(self) -> None:
        kinds = _("Shape models (*.h5 *.hdf5 *.swproj *.particles *.npz)")
        if name := qt.QFileDialog.getOpenFileName(self.contents, _("Choose a model"), "", kinds):
            if Path(name).suffix.lower() in (".h5", ".hdf5"):
                require_packages(_("A Statismo file"), "h5py")
            self.explorer.open(Path(name))
            self._onChanged()

    def _onFinished(self, task: Task, result: Result) -> None:
        if task is Task.EXPORT:
            tell = self.say if result.outcome in (Outcome.DONE, Outcome.CANCELLED) else self.warn
            tell(withoutOptions(result.error or " ".join(result.messages)))
