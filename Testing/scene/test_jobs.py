import sys
from pathlib import Path

import pytest
from scene.processes import alive, descendants, write_launcher
from viewer.hosting import run_script

from driving import gui_fixture, slicer
from ssmkit.scene import jobs
from ssmkit.scene.jobs import JobRunner, Outcome

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="processes are traced in /proc")
gui = gui_fixture()


class Watched:
    def __init__(self):
        self.progress, self.messages, self.results = [], [], []
        self.runner = JobRunner(self.progress.append, self.results.append, self.messages.append)

    def result(self, gui):
        gui.wait_until(lambda: not self.runner.running, timeout_s=120)
        (result,) = self.results
        return result


@pytest.fixture
def job(gui):
    watched = Watched()
    yield watched
    watched.runner.stop()


@pytest.fixture
def launcher(tmp_path, monkeypatch):
    path = write_launcher(tmp_path / "launcher")
    monkeypatch.setattr(sys, "executable", str(path))
    return path


def family(launcher):
    """The launcher's process ID, the command's, and its workers'."""
    pid = launcher.with_suffix(".pid").read_text()
    return [pid, *descendants(pid)]


def test_a_job_runs_to_its_end_and_passes_its_messages_on(gui, job, launcher, tmp_path):
    job.runner.start(["demo", tmp_path / "étude 1", "--scans-only"])
    with pytest.raises(RuntimeError):
        job.runner.start(["demo"])
    result = job.result(gui)
    assert (result.outcome, result.error) == (Outcome.DONE, "")
    assert result.messages == tuple(job.messages) and "étude 1" in result.messages[-1]


def test_bad_input_comes_back_as_the_commands_own_sentence(gui, job, tmp_path):
    job.runner.start(["build", tmp_path / "study", "--images", tmp_path / "nowhere"])
    result = job.result(gui)
    assert result.outcome is Outcome.BAD_INPUT
    assert "nowhere" in result.error and "unexpectedly" not in result.error


def test_the_child_finds_this_package_first(gui, job, launcher, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", "/elsewhere")
    launcher.write_text('#!/bin/sh\necho "$PYTHONPATH" >&2\nexit 7\n')
    job.runner.start([])
    result = job.result(gui)
    assert result.log == f"{Path(__file__).resolve().parents[2]}:/elsewhere"
    assert result.outcome is Outcome.CRASHED and result.log in result.error


def test_a_program_that_cannot_start_is_reported_and_the_runner_is_free_again(gui, job, launcher):
    launcher.unlink()
    for _ in range(2):
        job.results.clear()
        job.runner.start([])
        assert "could not be started" in job.result(gui).error


def test_a_job_that_ignores_cancel_is_killed(gui, job, launcher, monkeypatch):
    monkeypatch.setattr(jobs, "KILL_AFTER_MS", 50)
    launcher.write_text("#!/bin/sh\nexec sleep 600\n")
    job.runner.start([])
    job.runner.cancel()
    assert job.result(gui).outcome is Outcome.CANCELLED


@pytest.mark.parametrize("how", ["cancel", "close the scene"])
def test_stopping_a_job_through_a_launcher_leaves_no_process(gui, job, launcher, tmp_path, how):
    job.runner.start(["demo", tmp_path / "demo", "--jobs", "2"])
    gui.wait_until(lambda: job.progress and len(family(launcher)) > 2)
    pids = family(launcher)
    assert job.progress[0].stage and 0 <= job.progress[0].fraction <= 1
    if how == "cancel":
        job.runner.cancel()
    else:
        slicer.mrmlScene.Clear(False)
    result = job.result(gui)
    # The command's farewell shows that it stopped by itself, and was not killed.
    assert result.outcome is Outcome.CANCELLED and "Cancelled" in result.messages[-1]
    gui.wait_until(lambda: not any(map(alive, pids)), timeout_s=10)


def test_quitting_waits_for_the_job_to_stop(launcher, tmp_path, monkeypatch):
    monkeypatch.undo()  # only the application started below is to use the launcher
    script = """
import sys
from driving import open_window
from ssmkit.scene.jobs import JobRunner
gui, sys.executable = open_window(), sys.argv[1]
runner = JobRunner(lambda _: gui.window.close(), lambda r: print(r.outcome.name, r.messages[-1]))
runner.start(["demo", sys.argv[2], "--jobs", "1"])
gui.app.exec()
"""
    assert run_script(script, launcher, tmp_path / "demo").startswith("CANCELLED Cancelled")
    assert not alive(launcher.with_suffix(".pid").read_text())
