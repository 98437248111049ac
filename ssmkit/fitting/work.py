"""The workers of one training or one batch."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from ssmkit.errors import InputError
from ssmkit.study.pool import ProcessPool, default_jobs
from ssmkit.study.progress import Monitor
from ssmkit.study.runner import Runner


@contextmanager
def working(
    jobs: int | None, monitor: Monitor | None, skipped: dict[str, str] | None
) -> Iterator[Runner]:
    """Scans that fail are noted in `skipped`, which is kept out of any model: it names patients."""
    if jobs is not None and jobs < 1:
        raise InputError(f"The number of jobs is at least 1, not {jobs}.")
    jobs = jobs or default_jobs()
    with ProcessPool(jobs) as pool:
        runner = Runner(pool, jobs, monitor or Monitor())
        yield runner
    if skipped is not None:
        skipped |= runner.failures
    elif monitor is None:
        for name, reason in runner.failures.items():
            warnings.warn(f"Skipped {name}. {reason}", stacklevel=4)
