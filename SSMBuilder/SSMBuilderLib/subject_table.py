"""The list of a study's subjects, with how each has fared."""

from collections.abc import Callable

import qt
from slicer.i18n import tr as _

from SSMBuilderLib.id_table import IdTable, Row
from SSMBuilderLib.logic import SSMBuilderLogic
from SSMBuilderLib.statuses import RED, TINTS, WORDS, Tint, explained


class SubjectTable(IdTable):
    def __init__(self, logic: SSMBuilderLogic, onSelected: Callable[[], None]) -> None:
        tip = _("Click a scan to see it. Shift-click or Ctrl-click to select several.")
        IdTable.__init__(self, [_("Subject"), _("Prepared"), _("Status")], tip, onSelected)
        self.logic = logic
        self.view.setSelectionMode(qt.QAbstractItemView.ExtendedSelection)
        self.view.setMinimumHeight(200)

    def status(self, name: str) -> tuple[str, str, Tint | None]:
        """A word or two, and the reason and a colour if something is wrong."""
        snapshot, result = self.logic.snapshot, self.logic.result
        verdict = snapshot.verdicts.get(name)
        if verdict and verdict.status in TINTS:
            return WORDS[verdict.status], explained(verdict), TINTS[verdict.status]
        # Only the job's own messages tell of a scan that failed as early as the mean image.
        for message in result.messages if result else ():
            if message.startswith(opening := f"Skipped {name}. "):
                return _("Failed"), message.removeprefix(opening), RED
        if not snapshot.subjects[name].path.exists():
            return _("File missing"), _("Its file has been moved or deleted. Add it again."), RED
        if not verdict and snapshot.meanIsCurrent and name not in snapshot.meanMembers:
            return _("Not in mean"), _("It could not be read, or is unlike the other scans."), RED
        return WORDS[verdict.status] if verdict else "", "", None

    def refresh(self) -> None:
        rows = {}
        for name, subject in self.logic.snapshot.subjects.items():
            changes = {
                _("cropped"): subject.box,
                _("marked"): subject.point,
                _("mirrored"): subject.mirrored,
            }
            status, reason, tint = self.status(name)
            rows[name] = Row([", ".join(filter(changes.get, changes)), status], reason, tint)
        self.setRows(rows)
