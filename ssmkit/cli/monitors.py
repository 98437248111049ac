"""Progress and messages, for a person at a terminal or for the program that started this one."""

import io
import json
import os
import sys
import threading
from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta
from importlib.util import find_spec
from typing import Any

from ssmkit.pipes import private_pipes
from ssmkit.study.progress import Monitor, Progress


class TerminalMonitor(Monitor):
    def __init__(self) -> None:
        self._bar: Any = None
        self._stage = ""
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")

    def progress(self, progress: Progress) -> None:
        if not (sys.stderr.isatty() and find_spec("tqdm")):
            if progress.stage != self._stage:
                print(f"{progress.stage}...", file=sys.stderr)
            self._stage = progress.stage
            return
        if self._bar is None:
            from tqdm import tqdm

            self._bar = tqdm(
                total=1, leave=False, bar_format="{percentage:3.0f}% |{bar:30}| {desc}"
            )
        left = progress.seconds_left
        time = f", {timedelta(seconds=round(left))} left" if left else ""
        self._bar.n = progress.fraction
        self._bar.set_description_str(f"{progress.stage} {progress.done}/{progress.total}{time}")

    def message(self, text: str) -> None:
        self.close()
        print(text)

    def error(self, text: str) -> None:
        self.close()
        print(text, file=sys.stderr)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


class JsonMonitor(Monitor):
    """One line of ASCII an event. The end of standard input cancels, as it needs no signal."""

    def __init__(self) -> None:
        self._input, self._output = private_pipes()
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def progress(self, progress: Progress) -> None:
        self._send(event="progress", **asdict(progress))

    def message(self, text: str) -> None:
        self._send(event="message", text=text)

    def error(self, text: str) -> None:
        self._send(event="error", text=text)

    def cancelled(self) -> bool:
        return not self._listener.is_alive()

    def close(self) -> None:
        with suppress(OSError):
            self._output.close()

    def _listen(self) -> None:
        with suppress(OSError):
            while os.read(self._input.fileno(), 4096):
                pass

    def _send(self, **event: object) -> None:
        with suppress(OSError):  # a parent that has gone has also closed the input
            self._output.write(json.dumps(event).encode() + b"\n")
            self._output.flush()
