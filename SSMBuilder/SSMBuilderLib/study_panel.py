"""Which study is open, and the progress of the work on it."""

from pathlib import Path
from typing import Any

from slicer.i18n import tr as _

from SSMBuilderLib.logic import SSMBuilderLogic, Task
from ssmkit.scene.controls import plain_tip
from ssmkit.scene.folder_row import folder_to_use
from ssmkit.scene.form import Form
from ssmkit.scene.progress_row import ProgressRow

DEMO_FOLDER = "ssmkit-demo"  # in the home folder, since what the user draws in it must last
OPENINGS: dict[Task | None, str] = {
    Task.DEMO: _("Making the demo's scans..."),
    Task.FOLLOW: _("Updating the model..."),
    Task.QUESTION: _("Testing..."),
}


class StudyPanel(Form):
    def __init__(self, column: Any, logic: SSMBuilderLogic) -> None:
        Form.__init__(self, column)
        self.logic = logic
        self.isReviewing = False  # the Review step shows the progress of its own jobs
        self.title = self.label()
        self.starters = self.buttons(
            (_("New study..."), _("Choose a folder in which to keep a new study"), self._onNew),
            (_("Open study..."), _("Choose the folder of a study to go on with"), self._onOpen),
            (
                _("Demo"),
                _("Try it on twelve generated scans, kept in ssmkit-demo in your home folder"),
                lambda: logic.loadDemo(Path.home() / DEMO_FOLDER),
            ),
        )
        self.progress = ProgressRow()
        column.addWidget(self.progress)
        self.progress.cancelRequested.connect(logic.cancel)
        logic.progressed.connect(self.progress.showProgress)

    def refresh(self) -> None:
        logic = self.logic
        folder = logic.study.layout.folder if logic.study else None
        idle = _("A study is a folder that keeps your outline and all results.")
        self.title.setText(_("Study: {name}").format(name=folder.name) if folder else idle)
        self.title.setToolTip(plain_tip(str(folder)) if folder else "")
        for button in self.starters:
            button.setBlocked(logic.busyReason())
        isElsewhere = self.isReviewing and logic.task is Task.FOLLOW
        text = OPENINGS.get(logic.task, _("Starting..."))
        self.progress.follow(bool(logic.task) and not isElsewhere, text)

    def _onNew(self) -> None:
        if folder := folder_to_use(_("Choose or create a folder for the new study")):
            self.logic.newStudy(folder)

    def _onOpen(self) -> None:
        if folder := folder_to_use(_("Choose the study's folder")):
            self.logic.openStudy(folder)
