"""Lets one program at a time change a study."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ssmkit.errors import InputError
from ssmkit.study.layout import Layout


@contextmanager
def locked(layout: Layout, file: Path | None = None, patience_seconds: float = 0) -> Iterator[None]:
    """SQLite's file lock works on every system, and ends with its process however that dies."""
    file = file or layout.lock
    if not file.exists():
        file.touch()
    with closing(sqlite3.connect(file, timeout=patience_seconds, isolation_level=None)) as lock:
        try:
            lock.executescript("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            raise InputError(
                f"Another program is working on {layout.folder}. Wait for it, or cancel it."
            ) from None
        yield
