"""The fit on show, with its corrections, each of which is on disk before it is on screen."""

from numpy.typing import ArrayLike
from slicer.i18n import tr as _

from ParticleNBPRegistrationLib.results import Entry, Results
from ssmkit.errors import InputError
from ssmkit.fitting.batch import TABLE, write_summaries
from ssmkit.inference.correction import Hold
from ssmkit.inference.fit import Fit
from ssmkit.io.fits import read_fit, write_fit
from ssmkit.io.tables import read_table


class OpenFit:
    """`undone` are the corrections that can be made again, the latest last."""

    def __init__(self, results: Results, entry: Entry) -> None:
        self.results, self.entry, self.path = results, entry, results.fitPath(entry.id)
        self.fit = read_fit(self.path)
        self.undone: list[Hold] = []
        self._savedAt = self.path.stat().st_mtime_ns

    @property
    def held(self) -> list[int]:
        return sorted({hold.point for hold in self.fit.holds})

    def hold(self, point: int, position: ArrayLike) -> None:
        self._become(self.fit.held(point, position))
        self.undone.clear()

    def undo(self) -> int:
        """Gives the point that was let go."""
        latest = self.fit.holds[-1]
        self._become(self.fit.undone())
        self.undone.append(latest)
        return latest.point

    def redo(self) -> int:
        self._become(self.fit.held(self.undone[-1].point, self.undone[-1].position))
        return self.undone.pop().point

    def _become(self, fit: Fit) -> None:
        if self.path.stat().st_mtime_ns != self._savedAt:
            raise InputError(
                _("Another window has changed this fit. Click it in the Fit step to see it afresh.")
            )
        try:
            write_fit(fit, self.path, replace_corrections=True)
        finally:
            self._savedAt = self.path.stat().st_mtime_ns
        self.fit = fit

    def updateTable(self) -> None:
        """The volumes of all the folder's fits."""
        path = self.results.folder / TABLE
        rows = read_table(path) if path.exists() else []
        failed = {row["subject"]: row["warning"] for row in rows if row.get("status") == "failed"}
        write_summaries(self.results.folder, failed)
