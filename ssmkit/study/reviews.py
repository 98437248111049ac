"""What people have said about subjects: reviews.json. No build ever discards any of it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from enum import StrEnum

import numpy as np

from ssmkit.errors import InputError
from ssmkit.io.files import require_known_version, write_bytes
from ssmkit.study.layout import Layout
from ssmkit.study.lock import locked

FORMAT_VERSION = 1
PATIENCE_SECONDS = 2.0  # others hold this lock only for a moment


class Decision(StrEnum):
    NONE = "none"
    ACCEPT = "accept"
    EXCLUDE = "exclude"


@dataclass(frozen=True)
class Pin:
    """A point of the mean image, and the same anatomy in a subject's scan, in LPS millimetres.

    A `held` pin is a point of the template surface that the final mesh must pass through.
    """

    mean: tuple[float, ...]
    subject: tuple[float, ...]
    held: bool = False

    def __post_init__(self) -> None:
        for name in ("mean", "subject"):
            point = np.asarray(getattr(self, name), float)
            if point.shape != (3,) or not np.isfinite(point).all():
                raise InputError(f"A pin's {name} point is three finite numbers, not {point}.")
            object.__setattr__(self, name, tuple(point.tolist()))


@dataclass(frozen=True)
class Review:
    """The hashes say which files the person was looking at. Of another scan, it does not hold."""

    decision: Decision = Decision.NONE
    note: str = ""
    pins: tuple[Pin, ...] = ()
    decided_on_scan: str | None = None
    pinned_on_scan: str | None = None
    pinned_on_mean: str | None = None


def read_reviews(layout: Layout) -> dict[str, Review]:
    if not layout.reviews.exists():
        return {}
    data = json.loads(layout.reviews.read_bytes())
    require_known_version(layout.reviews, data["format_version"], FORMAT_VERSION)
    reviews = {}
    for name, entry in data["reviews"].items():
        pins = tuple(Pin(**pin) for pin in entry["pins"])
        reviews[name] = Review(**entry | {"decision": Decision(entry["decision"]), "pins": pins})
    return reviews


@contextmanager
def changing_reviews(layout: Layout) -> Iterator[dict[str, Review]]:
    """They have a lock of their own, so that a person can go on reviewing during a build."""
    with locked(layout, layout.reviews_lock, PATIENCE_SECONDS):
        reviews = read_reviews(layout)
        yield reviews
        entries = {name: asdict(review) for name, review in sorted(reviews.items())}
        data = {"format_version": FORMAT_VERSION, "reviews": entries}
        write_bytes(json.dumps(data, indent=1).encode(), layout.reviews)
