"""Worker processes on this computer.

The standard library's pool would run an unguarded script again in each worker, fail every task
when one worker dies, and leave its workers running if the parent were killed.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from queue import LifoQueue
from typing import Any

from ssmkit.pipes import ONE_THREAD

# Without these, glibc hands each large temporary array back to the system and faults it in again.
KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(2**28), "MALLOC_MMAP_THRESHOLD_": str(2**25)}


class WorkerDiedError(RuntimeError):
    pass


class _Worker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._stopped = False

    def start(self) -> subprocess.Popen[bytes]:
        if self._stopped:
            raise WorkerDiedError
        self._process = self._process or subprocess.Popen(
            [sys.executable, "-m", "ssmkit.study.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ONE_THREAD | KEEP_MEMORY | {"PYTHONPATH": os.pathsep.join(sys.path)},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        return self._process

    def run(self, task: Callable[[], Any]) -> Any:
        process = self.start()
        assert process.stdin and process.stdout
        try:
            # Sent as bytes, so that a task that cannot be unpickled fails alone.
            pickle.dump(pickle.dumps(task, pickle.HIGHEST_PROTOCOL), process.stdin)
            process.stdin.flush()
            result, error = pickle.load(process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self._end()
            raise WorkerDiedError from None
        if error:
            raise error
        return result

    def stop(self) -> None:
        self._stopped = True
        self._end()

    def _end(self) -> None:
        process, self._process = self._process, None
        if process:
            # Leaving the block closes the pipes, which also ends a worker behind a launcher.
            with suppress(OSError), process:
                process.kill()
                if process.stdin:
                    process.stdin.close()


class ProcessPool(ThreadPoolExecutor):
    """Each thread hands its task to a process, which starts when it is first needed."""

    def __init__(self, jobs: int) -> None:
        super().__init__(jobs)
        self._workers = [_Worker() for _ in range(jobs)]
        self._idle: LifoQueue[_Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return super().submit(self._run, partial(fn, *args, **kwargs))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        """Ends the work at once, finished or not."""
        super().shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.stop()
        super().shutdown(wait)

    def _run(self, task: Callable[[], Any]) -> Any:
        worker = self._idle.get()
        try:
            return worker.run(task)
        finally:
            self._idle.put(worker)


def default_jobs() -> int:
    usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    return len(usable) if usable else os.cpu_count() or 1
