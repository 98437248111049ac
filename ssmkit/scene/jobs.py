"""Long work in a child process, so that the interface never waits for it."""

import json
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any

import qt
import slicer

import ssmkit
from ssmkit.study.progress import Progress

# Closing its input stops the command. Only one that hangs is still there after this long.
KILL_AFTER_MS = 5000
LOG_BYTES = 8000  # of standard error: enough for a traceback


class Outcome(Enum):
    """The values are the command's exit codes."""

    DONE = 0
    CRASHED = 1
    BAD_INPUT = 2
    SOME_FAILED = 3
    CANCELLED = 130


@dataclass(frozen=True)
class Result:
    outcome: Outcome
    messages: tuple[str, ...]
    error: str  # for the user; empty if nothing went wrong
    log: str  # the end of standard error, for a bug report


class JobRunner:
    """Runs one `ssmkit` command at a time. Closing the scene or the application cancels it."""

    def __init__(
        self,
        on_progress: Callable[[Progress], None],
        on_finished: Callable[[Result], None],
        on_message: Callable[[str], None] = lambda text: None,
    ) -> None:
        self._on_progress, self._on_finished = on_progress, on_finished
        self._on_message = on_message
        self._process: Any = None
        self._killer = qt.QTimer()
        self._killer.setSingleShot(True)
        self._killer.timeout.connect(self._kill)

    @property
    def running(self) -> bool:
        return self._process is not None

    def start(self, arguments: Sequence[str | Path], script: Path | None = None) -> None:
        """Start `ssmkit ARGUMENTS`, or a `script` that reports as it does. `on_finished` follows
        exactly once, however it ends."""
        if self.running:
            raise RuntimeError("A job is already running.")
        self._messages: list[str] = []
        self._errors: list[str] = []
        self._partial_line, self._log, self._cancelled = b"", b"", False
        scene = slicer.mrmlScene
        self._observer = scene.AddObserver(scene.StartCloseEvent, lambda *_: self.cancel())
        slicer.app.connect("aboutToQuit()", self.stop)
        process = self._process = qt.QProcess()
        process.setProcessEnvironment(_environment())
        process.connect("readyReadStandardOutput()", self._read)
        process.connect("readyReadStandardError()", self._read)
        process.connect("finished(int,QProcess::ExitStatus)", self._on_exit)
        process.connect("errorOccurred(QProcess::ProcessError)", self._on_process_error)
        program = ["-P", str(script)] if script else ["-m", "ssmkit"]
        process.start(sys.executable, [*program, *map(str, arguments), "--progress", "json"])

    def cancel(self) -> None:
        """Ask the job to stop, and return at once."""
        if self.running and not self._cancelled:
            self._cancelled = True
            # A signal would reach only PythonSlicer, a launcher, and leave Python running.
            self._process.closeWriteChannel()
            self._killer.start(KILL_AFTER_MS)

    def stop(self) -> None:
        """Cancel the job, and return when it has gone."""
        self.cancel()
        if self.running and not self._process.waitForFinished(KILL_AFTER_MS) and self.running:
            self._kill()
            self._process.waitForFinished(KILL_AFTER_MS)

    def _kill(self) -> None:
        self._process.kill()

    def _read(self) -> None:
        self._log = (self._log + self._process.readAllStandardError().data())[-LOG_BYTES:]
        output = self._partial_line + self._process.readAllStandardOutput().data()
        *lines, self._partial_line = output.split(b"\n")
        for line in lines:
            if line.startswith(b'{"'):  # launchers and native libraries print here too
                self._handle(json.loads(line))

    def _handle(self, event: dict[str, Any]) -> None:
        kind = event.pop("event")
        if kind == "progress":
            self._on_progress(Progress(**event))
        elif kind == "message":
            self._messages.append(event["text"])
            self._on_message(event["text"])
        elif kind == "error":
            self._errors.append(event["text"])

    def _on_process_error(self, error: int) -> None:
        if error == qt.QProcess.FailedToStart:  # the one error that no exit follows
            self._errors.append(f"{sys.executable} could not be started.")
            self._finish(Outcome.CRASHED)

    def _on_exit(self, code: int, status: int) -> None:
        self._read()
        known = status == qt.QProcess.NormalExit and code in [o.value for o in Outcome]
        outcome = Outcome(code) if known else Outcome.CRASHED
        if outcome is Outcome.CRASHED and self._cancelled:
            outcome = Outcome.CANCELLED
        self._finish(outcome)

    def _finish(self, outcome: Outcome) -> None:
        self._killer.stop()
        slicer.mrmlScene.RemoveObserver(self._observer)
        slicer.app.disconnect("aboutToQuit()", self.stop)
        # The process is still sending the signal that led here, so it must outlive this call.
        self._ended, self._process = self._process, None
        log, error = self._log.decode(errors="replace").strip(), "\n".join(self._errors)
        if not error and outcome in (Outcome.CRASHED, Outcome.BAD_INPUT):
            last_line = log.rpartition("\n")[2]
            error = f"The work stopped unexpectedly. {last_line}".strip()
        self._on_finished(Result(outcome, tuple(self._messages), error, log))


def _environment() -> Any:
    """This one, with the folder that holds the package first on the path."""
    environment = qt.QProcessEnvironment.systemEnvironment()
    folders = str(Path(ssmkit.__file__).resolve().parents[1]), environment.value("PYTHONPATH")
    environment.insert("PYTHONPATH", os.pathsep.join(filter(None, folders)))
    return environment
