"""How a build tells what it is doing, and is told to stop."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """`done` and `total` count the tasks of `stage`; the rest is of the whole build."""

    stage: str
    done: int
    total: int
    fraction: float
    seconds_left: float | None


class Monitor:
    """Override any of these to follow a build or to cancel it."""

    def progress(self, progress: Progress) -> None:
        pass

    def message(self, text: str) -> None:
        pass

    def cancelled(self) -> bool:
        return False
