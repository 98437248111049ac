"""Runs subjects' tasks on an executor, with progress, and goes on past those that fail."""

import errno
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, Future, wait
from itertools import islice
from typing import Any

from ssmkit.errors import CancelledError, InputError
from ssmkit.study.pool import WorkerDiedError
from ssmkit.study.progress import Monitor, Progress

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
CANCEL_POLL_SECONDS = 0.05
TASKS_AHEAD = 3  # a worker; more would only pile finished images up in memory
EARLIEST_ESTIMATE = 0.05  # of the work; until then, start-up swamps the rate


class Runner:
    """Work is counted in units of one subject's final registration."""

    def __init__(self, executor: Executor, jobs: int, monitor: Monitor) -> None:
        self.monitor = monitor
        self.failures: dict[str, str] = {}
        self._executor, self._ahead = executor, TASKS_AHEAD * jobs
        self._started, self._done, self._left, self._fraction = time.monotonic(), 0.0, 0.0, 0.0

    def expect(self, work: float) -> None:
        self._left = work

    def announce(self, stage: str, done: int = 0, total: int = 1) -> None:
        self._stop_if_cancelled()
        fraction = self._done / max(self._done + self._left, 1e-9)
        self._fraction = max(self._fraction, fraction)
        elapsed = time.monotonic() - self._started
        left = elapsed * (1 - fraction) / fraction if fraction > EARLIEST_ESTIMATE else None
        self.monitor.progress(Progress(stage, done, total, self._fraction, left))

    def each(
        self,
        stage: str,
        work: float,
        tasks: Mapping[str, Callable[[], Any]],
        essential: bool = True,
    ) -> Iterator[tuple[str, Any]]:
        """The results in order. One that fails is left out; if `essential`, its subject fails."""
        waiting = iter(tasks.items())
        running: deque[tuple[str, Future[Any]]] = deque()
        for done in range(len(tasks)):
            for name, task in islice(waiting, self._ahead - len(running)):
                running.append((name, self._executor.submit(task)))
            self.announce(stage, done, len(tasks))
            name, future = running.popleft()
            while not (wait([future], CANCEL_POLL_SECONDS).done or future.done()):
                self._stop_if_cancelled()
            self._done, self._left = self._done + work, max(self._left - work, 0)
            if future.cancelled():
                raise InputError("The cluster's scheduler went away. Run this again to go on.")
            if error := future.exception():
                self._fail(stage, name, error, essential)
            else:
                yield name, future.result()
        if tasks:
            self.announce(stage, len(tasks), len(tasks))

    def skip(self, name: str, reason: str) -> None:
        self.failures[name] = reason
        self.monitor.message(f"Skipped {name}. {reason}")

    def _stop_if_cancelled(self) -> None:
        if self.monitor.cancelled():
            raise CancelledError("Cancelled. What was finished is kept; build again to go on.")

    def _fail(self, stage: str, name: str, error: BaseException, essential: bool) -> None:
        if isinstance(error, OSError) and error.errno in NO_ROOM:
            raise error
        if isinstance(error, InputError):
            reason = str(error)
        elif (
            isinstance(error, WorkerDiedError | MemoryError)
            or type(error).__name__ == "KilledWorker"
        ):
            reason = "Its process ended early, perhaps out of memory. Crop it, or use fewer jobs."
        elif isinstance(error, OSError):  # whose own text has the path
            reason = f"One of its files could not be used: {error.strerror}."
        else:
            reason = f"It met an unexpected error ({type(error).__name__}: {error})."
        if essential:
            self.skip(name, reason)
        else:
            self.monitor.message(f"{stage} left out {name}. {reason}")
