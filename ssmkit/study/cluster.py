"""Workers on a Dask cluster that shares the study's file system."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from ssmkit import __version__
from ssmkit.errors import InputError
from ssmkit.study.progress import Monitor

CONNECT_SECONDS = 10
_ONE_AT_A_TIME = threading.Lock()


class _Cluster(Executor):
    def __init__(self, executor: Executor) -> None:
        self._executor = executor

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return self._executor.submit(_alone, __version__, fn, *args, **kwargs)


def _alone(version: str, task: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    if version != __version__:
        raise InputError(f"A worker has ssmkit {__version__}, not {version}. Update it.")
    with _ONE_AT_A_TIME:  # ITK's HDF5 is not safe in threads
        return task(*args, **kwargs)


@contextmanager
def cluster(address: str, monitor: Monitor) -> Iterator[tuple[Executor, int]]:
    """The cluster's executor, and how many workers it has now."""
    if not find_spec("distributed"):
        raise InputError('--scheduler needs Dask. Install it with: pip install "dask[distributed]"')
    from distributed import Client
    from distributed.comm import get_address_host_port

    try:
        get_address_host_port(address)  # a Client that fails at this hangs as Python exits
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address}. Check the address.") from None
    with client:
        if not (workers := len(client.nthreads())):
            monitor.message("The cluster has no workers yet. The work begins when one joins.")
        yield _Cluster(client.get_executor(pure=False)), workers
