"""A module's logic that runs jobs, and follows the scene's closing and loading."""

import time
from collections.abc import Callable, Sequence
from enum import Enum
from pathlib import Path
from typing import Generic, TypeVar

import slicer
from slicer.i18n import tr as _
from slicer.ScriptedLoadableModule import ScriptedLoadableModuleLogic

from ssmkit.errors import InputError
from ssmkit.scene.controls import delay
from ssmkit.scene.event import Event
from ssmkit.scene.form import Action, sentence
from ssmkit.scene.jobs import JobRunner, Result
from ssmkit.scene.layouts import leave_saved_layout
from ssmkit.study.pool import default_jobs
from ssmkit.study.progress import Progress

AnyTask = TypeVar("AnyTask", bound=Enum)


def require(reason: str) -> None:
    """Refuse for `reason`, if there is one."""
    if reason:
        raise InputError(reason)


class WorkingLogic(ScriptedLoadableModuleLogic, Generic[AnyTask]):  # type: ignore[misc]
    """`task` says what the running job is for. `troubled` tells what went wrong outside any call
    of the user's. A subclass gives `followScene` and `forgetScene`."""

    def __init__(self) -> None:
        ScriptedLoadableModuleLogic.__init__(self)
        self.changed: Event[[]] = Event()
        self.troubled: Event[[str]] = Event()
        self.progressed: Event[[Progress]] = Event()
        self.finished: Event[[AnyTask, Result]] = Event()
        self.jobs = default_jobs()
        self.task: AnyTask | None = None
        self._error = ""
        self._runner = JobRunner(self.progressed.emit, self._onFinished)
        self._follower = delay(0, self.followScene)  # a scene takes no nodes while it loads
        scene = slicer.mrmlScene
        self._tags = [
            scene.AddObserver(scene.StartCloseEvent, lambda *_: self._onClosing()),
            scene.AddObserver(scene.EndImportEvent, lambda *_: self._onLoaded()),
        ]
        slicer.app.connect("aboutToQuit()", self.abandon)
        leave_saved_layout()

    def followScene(self) -> None:
        """Take up what a loaded scene names."""
        raise NotImplementedError

    def forgetScene(self) -> None:
        """Let go of everything, as the scene is closing."""
        raise NotImplementedError

    def cleanup(self) -> None:
        self.abandon()
        self._follower.stop()
        slicer.app.disconnect("aboutToQuit()", self.abandon)
        while self._tags:
            slicer.mrmlScene.RemoveObserver(self._tags.pop())

    def busyReason(self) -> str:
        return str(_("Wait for the running work, or cancel it.")) if self.task else ""

    def start(
        self, task: AnyTask, arguments: Sequence[str | Path], then: Callable[[Result], object]
    ) -> None:
        """Run `ssmkit ARGUMENTS`, and `then` take up its results, however it has ended."""
        self.launch(task, [*arguments, f"--jobs={self.jobs}"], then)

    def launch(
        self,
        task: AnyTask,
        arguments: Sequence[str | Path],
        then: Callable[[Result], object],
        script: Path | None = None,
    ) -> None:
        """As `start`, for a job that has no workers."""
        require(self.busyReason())
        self.task, self._then, self._error = task, then, ""
        self.changed.emit()
        self._runner.start(arguments, script)

    def cancel(self) -> None:
        self._runner.cancel()

    def abandon(self) -> None:
        """Stop the job, and take up none of its results."""
        self.task = None
        self._runner.stop()

    def wait(self) -> None:
        """For scripts: keep the application alive until the job ends, and raise its error."""
        while self.task:
            time.sleep(0.01)
            slicer.app.processEvents()
        error, self._error = self._error, ""
        require(error)

    def reporting(self, action: Action) -> str:
        """Gives what went wrong, if anything did."""
        try:
            action()
        except (InputError, OSError) as error:
            self.troubled.emit(sentence(error))
            return sentence(error)
        return ""

    def _onFinished(self, result: Result) -> None:
        task, self.task = self.task, None
        if task:
            trouble = self.reporting(lambda: self._then(result))
            self._error = result.error or trouble
            self.changed.emit()
            self.finished.emit(task, result)

    def _onLoaded(self) -> None:
        leave_saved_layout()
        self._follower.start()

    def _onClosing(self) -> None:
        self.abandon()
        self.forgetScene()
        self.changed.emit()
