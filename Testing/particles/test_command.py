import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from cohorts import SHARED, blob, needs_shared, off_label, run, sphere
from ssmkit import CancelledError, InputError, Mesh, Monitor, write_image, write_mesh
from ssmkit.study.particles import place_particles


class Recorder(Monitor):
    def __init__(self, stop_at=2):
        self.fractions, self.stop_at = [0], stop_at

    def progress(self, progress):
        self.fractions.append(progress.fraction)

    def cancelled(self):
        return self.fractions[-1] > self.stop_at


@pytest.fixture
def balls(tmp_path):
    for radius in (5, 6):
        write_mesh(sphere(radius), tmp_path / f"in/r{radius}.vtp")
    return tmp_path / "in"


def test_labels_get_particles_and_an_empty_one_is_named(blobs, tmp_path):
    labels, out = shutil.copytree(blobs / "labels", tmp_path / "labels"), tmp_path / "out"
    label = blob(0)[1]
    write_image(label.with_voxels(0 * label.voxels), labels / "s4.nrrd")
    out.mkdir()
    (out / "mine.particles").touch()
    result = run("particles", labels, "--count", 50, "--out", out, "--jobs", 1)
    assert result.returncode == 3 and "s4.nrrd is empty" in result.stdout
    made = {f"s{k}_{kind}.particles" for k in range(4) for kind in ("local", "world")}
    assert {path.name for path in out.iterdir()} == made | {"mine.particles"}
    points = np.loadtxt(out / "s0_local.particles")
    assert points.shape == (50, 3) and off_label(Mesh(points, None), label) < 0.4
    assert (out / "s0_world.particles").read_text().endswith("\n")


def test_progress_rises_to_one(balls, tmp_path):
    monitor = Recorder()
    assert place_particles(balls, 20, tmp_path / "out", monitor=monitor).ids == ("r5", "r6")
    assert monitor.fractions == sorted(monitor.fractions)
    assert monitor.fractions[-1] == pytest.approx(1) and np.diff(monitor.fractions).max() < 0.2


def test_a_cancelled_run_writes_nothing(balls, tmp_path):
    monitor = Recorder(stop_at=0.5)
    with pytest.raises(CancelledError):
        place_particles(balls, 20, tmp_path / "out", monitor=monitor)
    assert monitor.fractions[-1] < 0.6 and not list((tmp_path / "out").iterdir())


def test_too_few_usable_shapes_are_refused(balls, tmp_path):
    (balls / "r6.vtp").write_text("damaged")
    with pytest.raises(InputError, match="at least 2 usable shapes, not 1"):
        place_particles(balls, 20, tmp_path / "out")


@needs_shared
def test_the_ellipsoids_are_modelled_as_well_as_by_shapeworks(tmp_path):
    meshes = SHARED / "data/ellipsoids/meshes"
    place_particles(meshes, 128, tmp_path)
    scorer = [sys.executable, SHARED / "tools/score.py", "particles", tmp_path, meshes]
    score = json.loads(subprocess.check_output(scorer))
    assert score["compactness_1"] >= 0.994 and score["generalization_5"] <= 0.038
    assert score["specificity_5"] <= 0.228 and score["gap_p99"] <= 1.05 * 2.083


def test_joined_labels_and_an_earlier_runs_particles_are_named(balls, tmp_path):
    place_particles(balls, 20, tmp_path / "out", jobs=1)
    (balls / "r5.vtp").unlink()
    label = blob(0)[1]
    halves = label.voxels * (1 + (np.arange(label.voxels.shape[2]) > 12))
    write_image(label.with_voxels(halves.astype("u1")), balls / "bean.nrrd")
    said = run("particles", balls, "--count", 20, "--out", tmp_path / "out", "--jobs", 1).stdout
    assert "In bean.nrrd they are: 1, 2." in said and "to the new ones: r5." in said
