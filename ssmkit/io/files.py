"""Files that appear whole or not at all, and their fingerprints."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ssmkit.errors import InputError

PARTIAL = ".partial-"


@contextmanager
def replacing(path: Path | str) -> Iterator[Path]:
    """A path to write to, which becomes `path` if the block ends well."""
    path = Path(path).expanduser()
    path.parent.mkdir(parents=True, exist_ok=True)
    # The name keeps its ending, by which ITK chooses the format.
    partial = path.with_name(f"{PARTIAL}{os.getpid()}-{path.name}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_bytes(data: bytes, path: Path | str) -> None:
    with replacing(path) as partial:
        partial.write_bytes(data)


def existing(path: Path | str) -> Path:
    path = Path(path).expanduser()
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the name.")
    return path


def fingerprint(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def require_known_version(path: Path, version: int, newest: int) -> None:
    if version > newest:
        raise InputError(f"{path.name} was saved by a newer ssmkit. Update ssmkit to open it.")
