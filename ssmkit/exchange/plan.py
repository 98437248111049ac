"""The files of an export, named before any is written."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Plan:
    """`files` are writers by relative name, the main file last.

    `left_out` has the reason for each subject of the model that this format cannot take.
    """

    advice: str
    files: dict[str, Callable[[Path], None]] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)

    def add(self, name: str, write: Callable[..., None], *arguments: object) -> str:
        """`write` will be given the `arguments`, then a path."""
        self.files[name] = lambda path: write(*arguments, path)
        return name
