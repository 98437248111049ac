"""The workers of one training or one batch."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from ssmkit.study.progress import Monitor
from ssmkit.study.runner import Runner
from ssmkit.study.subject import Subject
from ssmkit.study.workers import running


@contextmanager
def working(
    subjects: Iterable[Subject],
    jobs: int | None,
    scheduler: str | None,
    monitor: Monitor | None,
    skipped: dict[str, str] | None,
) -> Iterator[Runner]:
    """Scans that fail are noted in `skipped`, which is kept out of any model: it names patients."""
    with running(jobs, scheduler, monitor, (s.path for s in subjects)) as runner:
        yield runner
    if skipped is not None:
        skipped |= runner.failures
    elif monitor is None:
        for name, reason in runner.failures.items():
            warnings.warn(f"Skipped {name}. {reason}", stacklevel=4)
