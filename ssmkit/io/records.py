"""A tree of dataclasses as one versioned .npz file of plain arrays, named by their fields."""

import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from types import UnionType
from typing import Any, Generic, TypeVar, get_args, get_origin, get_type_hints
from zipfile import BadZipFile

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.io.files import existing, replacing, require_known_version

Record = TypeVar("Record")


@dataclass(frozen=True)
class Format(Generic[Record]):
    """Only the types that `kind` declares are ever made, so a file can run no code."""

    kind: type[Record]
    title: str
    version: int

    def write(self, record: Record, path: Path | str) -> None:
        arrays: dict[str, Any] = dict(_packed(record, self.kind, ""))
        with replacing(path) as partial, partial.open("wb") as file:
            np.savez(file, format=self.title, format_version=self.version, **arrays)

    def read(self, path: Path | str) -> Record:
        path = existing(path)
        try:
            with path.open("rb") as file:
                data = dict(np.lib.npyio.NpzFile(file))
            if str(data["format"]) != self.title:
                raise ValueError
            require_known_version(path, int(data["format_version"]), self.version)
            record: Record = _unpacked(data, self.kind, "")
        except InputError:
            raise
        except (BadZipFile, EOFError, LookupError, RuntimeError, TypeError, ValueError, zlib.error):
            raise InputError(
                f"{path.name} is damaged, or not a {self.title} of ssmkit's. Check the name, or "
                "make it again."
            ) from None
        return record


def _packed(value: Any, kind: Any, name: str) -> Iterator[tuple[str, Array]]:
    if isinstance(kind, UnionType):
        yield name, np.array(type(value).__name__)
        kind = type(value)
    if get_origin(kind) is tuple:
        yield name, np.array(len(value))
        for number, item in enumerate(value):
            yield from _packed(item, get_args(kind)[0], _child(name, number))
    elif is_dataclass(kind):
        for field, hint in _hints(kind).items():
            yield from _packed(getattr(value, field), hint, _child(name, field))
    else:
        yield name, np.asarray(value)


def _unpacked(data: Mapping[str, Array], kind: Any, name: str) -> Any:
    if isinstance(kind, UnionType):
        kind = {option.__name__: option for option in get_args(kind)}[str(data[name])]
    if get_origin(kind) is tuple:
        names = (_child(name, number) for number in range(int(data[name])))
        return tuple(_unpacked(data, get_args(kind)[0], item) for item in names)
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(*(_unpacked(data, h, _child(name, f)) for f, h in _hints(kind).items()))
    return data[name] if kind == Array else kind(data[name].item())


def _hints(kind: Any) -> dict[str, Any]:
    hints = get_type_hints(kind)
    return {field.name: hints[field.name] for field in fields(kind)}


def _child(name: str, part: str | int) -> str:
    return f"{name}.{part}".lstrip(".")
