"""Opens the study's report, once it is up to date."""

import qt
from slicer.i18n import tr as _

from SSMBuilderLib.follower import Follower
from ssmkit.scene.jobs import Outcome
from ssmkit.scene.packages import require_packages
from ssmkit.scene.working import require


class ReportOpener:
    def __init__(self, follower: Follower) -> None:
        self.follower, self.logic, self.waiting = follower, follower.logic, False
        self.logic.changed.connect(self._onChanged)

    def open(self) -> None:
        """Only a build knows whether the report is current, and then it is over in a moment."""
        require(self.follower.reason())
        require_packages(_("The report"), "matplotlib", "Jinja2")
        self.waiting = True
        self.follower.request(atOnce=True)

    def _onChanged(self) -> None:
        if self.waiting and not self.follower.busy:
            self.waiting, study, result = False, self.logic.study, self.logic.result
            isMade = result and result.outcome in (Outcome.DONE, Outcome.SOME_FAILED)
            if study and isMade and not self.follower.reason() and study.layout.report.exists():
                qt.QDesktopServices.openUrl(qt.QUrl.fromLocalFile(str(study.layout.report)))
