import os
from functools import partial

from ssmkit import Monitor
from ssmkit.study.pool import ProcessPool
from ssmkit.study.runner import Runner


def test_a_worker_that_dies_or_raises_fails_one_subject():
    tasks = {
        "a": partial(os._exit, 1),
        "b": partial(pow, 2, 3),
        "c": partial(int, "x"),
        "d": os.getpid,
    }
    with ProcessPool(1) as pool:
        runner = Runner(pool, 1, Monitor())
        results = dict(runner.each("Trying", 1, tasks))
    assert (list(results), results["b"]) == (["b", "d"], 8)
    assert results["d"] != os.getpid()
    assert "ended early" in runner.failures["a"]
    assert "ValueError" in runner.failures["c"]
