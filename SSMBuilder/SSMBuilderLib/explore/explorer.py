"""Which model is being explored, without a widget."""

import json
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from slicer.i18n import tr as _

from SSMBuilderLib.explore.shaper import Shaper
from SSMBuilderLib.follower import Follower
from SSMBuilderLib.logic import SSMBuilderLogic, Task
from ssmkit.exchange.formats import Format
from ssmkit.io.models import read_model, write_model
from ssmkit.scene.event import Event
from ssmkit.scene.jobs import JobRunner, Outcome, Result
from ssmkit.scene.working import require
from ssmkit.shape.effects import person_of
from ssmkit.shape.model import ShapeModel
from ssmkit.study.build import Standing
from ssmkit.study.settings import Stage

SCRIPT = Path(__file__).with_name("job.py")


class Explorer:
    """The study's model, or that of the file called `source`. Mistakes raise InputError.

    explorer.useStudy(); explorer.shaper.setMode(0, 2.0); explorer.shaper.shape
    """

    def __init__(self, logic: SSMBuilderLogic, follower: Follower) -> None:
        self.logic, self.follower = logic, follower
        self.replaced: Event[[]] = Event()  # the model
        self.worked: Event[[Result]] = Event()
        self.shaper: Shaper | None = None
        self.source, self.work, self._stamp = "", "", 0
        self.curves: dict[str, list[float]] | None = None
        # Its jobs only read, so they can run beside the study's.
        self._runner = JobRunner(lambda progress: None, self._onFinished)
        self._onDone: Callable[[], None] | None = None
        self._scratch = TemporaryDirectory(prefix="ssmkit-")
        logic.switched.connect(lambda: self._use(None))

    def cleanup(self) -> None:
        self._stop()
        self._scratch.cleanup()

    def studyReason(self) -> str:
        """Why the study's model cannot be used now."""
        if self.follower.busy:
            return str(_("The model is being updated."))
        if self.logic.isRemaking or not self.logic.study:
            return self.logic.changeReason()
        isDone = self.logic.snapshot.standings[Stage.MODEL] is Standing.DONE
        return "" if isDone else str(_("Build the model first."))

    def jobReason(self) -> str:
        """Why the study cannot be asked a question, or exported."""
        isOther = _("This needs the study's own model.") if self.source else ""
        return isOther or self.studyReason() or self.logic.busyReason()

    def useStudy(self) -> None:
        self.source = ""
        self.followStudy()

    def followStudy(self) -> None:
        """Take the study's model if it is new, and drop one that is out of date."""
        if self.source:
            return
        study = None if self.studyReason() else self.logic.study
        if study and (stamp := study.layout.model.stat().st_mtime_ns) != self._stamp:
            self._use(study.model(), stamp=stamp)
        elif not study and self.shaper:
            self._use(None)

    def open(self, path: Path) -> None:
        """Any model that `open_model` reads. `replaced` follows when it is there."""
        out = Path(self._scratch.name, "opened.npz")
        self._run(
            _("Opening the model..."),
            ["convert", path, out],
            lambda: self._use(read_model(out), path.name),
        )

    def judge(self) -> None:
        """Find `curves`, which takes seconds for a large model."""
        if self.curves is not None or self.work or not self.shaper:
            return
        model, snapshot = self.shaper.whole, self.logic.snapshot
        columns = {} if self.source else {s.id: s.columns for s in snapshot.subjects.values()}
        persons = [person_of(name, columns.get(name, {})) for name in model.subjects]
        source, out = (Path(self._scratch.name, name) for name in ("judged.npz", "curves.json"))
        write_model(model, source)
        out.write_text(json.dumps({"persons": persons, "seed": snapshot.settings.seed}))
        self.curves = {}
        self._run(
            _("Measuring the model..."),
            ["judge", source, out],
            lambda: setattr(self, "curves", json.loads(out.read_bytes())),
        )

    def cancel(self) -> None:
        self._onDone = None
        self._runner.cancel()

    def export(self, format: Format, folder: Path, columns: list[str]) -> None:
        require(self.jobReason())
        chosen = [f"--column={name}" for name in columns] or ["--no-columns"]
        study = self.logic.idleStudy().layout.folder
        self.logic.run(
            Task.EXPORT, ["export", study, "--format", format, f"--out={folder}", *chosen]
        )

    def _use(self, model: ShapeModel | None, source: str = "", stamp: int = 0) -> None:
        self.cancel()
        self.shaper = Shaper(model) if model else None
        self.source, self._stamp, self.curves = source, stamp, None
        self.replaced.emit()

    def _run(self, work: str, arguments: list[str | Path], onDone: Callable[[], None]) -> None:
        require(_("Wait for the running work, or cancel it.") if self.work else "")
        self.work, self._onDone = work, onDone
        self._runner.start(arguments, SCRIPT)

    def _stop(self) -> None:
        self._onDone = None
        self._runner.stop()

    def _onFinished(self, result: Result) -> None:
        onDone, self._onDone, self.work = self._onDone, None, ""
        if onDone and result.outcome is Outcome.DONE:
            self.logic.reporting(onDone)
        self.curves = self.curves or None  # to be tried again, if it was cancelled
        self.worked.emit(result)
