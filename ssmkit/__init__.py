"""Statistical shape models from raw scans and one outline. `ssmkit.api` lists the names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ssmkit.api import *  # noqa: F403

__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    """The API loads on first use, so that the command line and its workers start quickly."""
    if name.startswith("_") and name != "__all__":  # as tools probe for, in mid-import too
        raise AttributeError(name)
    return getattr(import_module("ssmkit.api"), name)


def __dir__() -> list[str]:
    return list(__getattr__("__all__"))
