"""Chooses where the subjects' work runs, and how much of it at once."""

import ctypes
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from heapq import nlargest
from math import prod
from pathlib import Path

from ssmkit.errors import InputError
from ssmkit.io.images import files_of, read_grid
from ssmkit.study.cluster import cluster
from ssmkit.study.pool import ProcessPool, default_jobs
from ssmkit.study.progress import Monitor
from ssmkit.study.runner import Runner

WORKER_BYTES, BYTES_PER_VOXEL = 500e6, 12  # a worker's peak, as measured
MEMORY_SHARE = 0.7  # the rest is for Slicer and the system
FEWEST_CLUSTER_JOBS = 16  # workers may still be in a queue
CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@contextmanager
def running(
    jobs: int | None, scheduler: str | None, monitor: Monitor | None, scans: Iterable[Path] = ()
) -> Iterator[Runner]:
    """With no number of `jobs`, one a core, or as many as there is memory for such `scans`."""
    if jobs is not None and jobs < 1:
        raise InputError(f"The number of jobs is at least 1, not {jobs}.")
    monitor = monitor or Monitor()
    if scheduler:
        with cluster(scheduler, monitor) as (executor, workers):
            yield Runner(executor, jobs or max(workers, FEWEST_CLUSTER_JOBS), monitor)
        return
    jobs = jobs or min(default_jobs(), jobs_within(_memory_bytes(), _most_voxels(scans)))
    with ProcessPool(jobs) as pool:
        yield Runner(pool, jobs, monitor)


def jobs_within(memory_bytes: float, voxels: int) -> int:
    return max(int(MEMORY_SHARE * memory_bytes / (WORKER_BYTES + BYTES_PER_VOXEL * voxels)), 1)


def _most_voxels(scans: Iterable[Path]) -> int:
    """Of the scan that is largest on the disk; reading every header would hold the start up."""
    sizes = {}
    for scan in scans:
        with suppress(OSError):
            sizes[scan] = sum(file.stat().st_size for file in files_of(scan))
    for scan in nlargest(1, sizes, key=sizes.__getitem__):
        with suppress(InputError, OSError):
            return sizes[scan] // 2 if scan.is_dir() else prod(read_grid(scan).shape)
    return 0


def _memory_bytes() -> int:
    if sys.platform == "win32":
        kilobytes = ctypes.c_ulonglong(2**23)
        ctypes.windll.kernel32.GetPhysicallyInstalledSystemMemory(ctypes.byref(kilobytes))
        return kilobytes.value * 1024
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for file in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(file).read_text()))
    return min(limits)
