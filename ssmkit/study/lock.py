"""Lets one program at a time change a study."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from ssmkit.errors import InputError
from ssmkit.study.layout import Layout


@contextmanager
def locked(layout: Layout) -> Iterator[None]:
    """SQLite's file lock works on every system, and ends with its process however that dies."""
    layout.lock.touch()
    with closing(sqlite3.connect(layout.lock, timeout=0, isolation_level=None)) as lock:
        try:
            lock.executescript("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            raise InputError(
                f"Another program is working on {layout.folder}. Wait for it, or cancel it."
            ) from None
        yield
