"""Opens the study's report, once it is up to date."""

import qt
from slicer.i18n import tr as _

from SSMBuilderLib.follower import Follower
from SSMBuilderLib.logic import Task, require
from ssmkit.scene.jobs import Outcome, Result
from ssmkit.scene.packages import require_packages


class ReportOpener:
    def __init__(self, follower: Follower) -> None:
        self.follower, self.logic, self.waiting = follower, follower.logic, False
        self.logic.finished.connect(self._onFinished)
        self.logic.switched.connect(lambda: setattr(self, "waiting", False))

    def open(self) -> None:
        """Only a build knows whether the report is current, and then it is over in a moment."""
        require(self.follower.reason())
        require_packages(_("The report"), "matplotlib", "Jinja2")
        self.waiting = True
        self.follower.request(atOnce=True)

    def _onFinished(self, task: Task, result: Result) -> None:
        if self.waiting and not self.follower.pending and self.logic.study:
            self.waiting, report = False, self.logic.study.layout.report
            if result.outcome in (Outcome.DONE, Outcome.SOME_FAILED) and report.exists():
                qt.QDesktopServices.openUrl(qt.QUrl.fromLocalFile(str(report)))
            self.logic.changed.emit()
