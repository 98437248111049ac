import json
import subprocess
import sys
import time
from contextlib import ExitStack

import numpy as np
import pytest

import ssmkit
from cohorts import command, run
from ssmkit.study.workers import jobs_within

pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler's address on loopback, and its two worker processes."""
    file = tmp_path / "scheduler.json"
    with ExitStack() as stack:

        def start(*arguments):
            shared = ("--host=127.0.0.1", "--no-dashboard", f"--scheduler-file={file}")
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, *shared],
                stderr=subprocess.DEVNULL,
                cwd=tmp_path,
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        start("scheduler", "--port=0", "--dashboard-address=127.0.0.1:0")
        workers = [start("worker", "--nthreads=1", "--no-nanny") for _ in range(2)]
        deadline = time.monotonic() + 60
        while not (file.exists() and file.read_text().endswith("}")):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        yield json.loads(file.read_text())["address"], workers


def test_a_cluster_gives_the_local_model_though_a_worker_is_killed(
    finished, blobs, cluster, tmp_path
):
    address, workers = cluster
    arguments = (
        "build",
        tmp_path / "study",
        "--images",
        blobs / "scans",
        f"--label=s0={blobs}/labels/s0.nrrd",
    )
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(
        command(*arguments, "--scheduler", address, "--progress=json"), **pipes
    ) as job:
        for event in map(json.loads, job.stdout):
            if event.get("stage") == "Registering":
                workers[0].kill()
        assert job.wait() == 0
    assert workers[0].wait() != 0
    assert np.array_equal(
        ssmkit.read_model(tmp_path / "study/model.npz").modes, finished.model().modes
    )


def test_a_cluster_trains_and_fits_as_this_computer_does(blobs, cluster, tmp_path):
    surfaces = []
    for name, options in (("here", []), ("there", ["--scheduler", cluster[0]])):
        model, pairs = (
            tmp_path / f"{name}.npz",
            ["--images", blobs / "scans", "--surfaces", blobs / "labels"],
        )
        assert run("train", model, *pairs, "--points=32", *options).returncode == 0
        assert (
            run(
                "fit", model, blobs / "scans/s1.nrrd", "--out", tmp_path / name, *options
            ).returncode
            == 0
        )
        surfaces.append(ssmkit.read_mesh(tmp_path / name / "s1.vtp").vertices)
    assert np.array_equal(*surfaces)


def test_an_address_that_is_none_is_explained(study):
    result = run("build", study.layout.folder, "--scheduler", "tcp://127.0.0.1:port")
    assert (result.returncode, "No Dask scheduler answers" in result.stderr) == (2, True)


def test_large_scans_get_fewer_workers():
    assert [jobs_within(8e9, voxels) for voxels in (10**6, 10**8, 10**9)] == [10, 3, 1]
