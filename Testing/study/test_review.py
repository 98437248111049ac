import json
import shutil

import numpy as np
import pytest

import ssmkit
from cohorts import SHARED, blob, needs_shared, off_label, run
from ssmkit import InputError, Pin, Stage, Study
from ssmkit.io.tables import read_table
from ssmkit.study.demo import demo_phantoms
from ssmkit.study.lock import locked

BAD = {"noise", "inverted", "missed"}


@pytest.fixture(scope="module")
def spoilt(blobs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("spoilt")
    scans, scan = shutil.copytree(blobs / "scans", folder / "scans"), blob(6)[0]
    spoilers = {
        "noise": np.random.default_rng(0).random(scan.voxels.shape),
        "inverted": -scan.voxels,
        "missed": scan.voxels[:10],
    }
    for name, voxels in spoilers.items():
        ssmkit.write_image(scan.with_voxels(voxels), scans / f"{name}.nrrd")
    study = Study.create(folder / "study", scans)
    study.build(labels={"s0": blobs / "labels/s0.nrrd"})
    return study


def statuses(study):
    return {verdict.subject: verdict.status for verdict in study.verdicts()}


def test_bad_scans_come_first_with_a_reason_and_stay_out_of_mean_and_model(spoilt):
    rows = read_table(spoilt.layout.qa)
    assert {row["subject"] for row in rows[:3]} == BAD
    assert all(row["status"] == "held back" and row["reason"] for row in rows[:3])
    members = json.loads(spoilt.layout.state.read_text())["records"]["mean"]["members"]
    assert list(spoilt.model().subjects) == members == [f"s{number}" for number in range(5)]
    assert "Not in the model: noise (held back)" in run("build", spoilt.layout.folder).stdout


def test_the_model_follows_decisions_and_an_acceptance_does_not_pass_to_another_scan(
    spoilt, tmp_path
):
    shutil.copytree(spoilt.layout.folder.parent, tmp_path, dirs_exist_ok=True)
    study = Study.create(tmp_path / "study", tmp_path / "scans")
    with locked(study.layout):  # as during a build
        study.set_review("noise", "accept", note="=looks <b>fine</b>")
        study.set_review("s1", "exclude")
    assert study.standings()[Stage.MODEL] == "stale"
    assert study.build().subjects == ("noise", "s0", "s2", "s3", "s4")
    assert "'=looks <b>fine</b>" in study.layout.qa.read_text()
    shutil.copy(tmp_path / "scans/missed.nrrd", tmp_path / "scans/noise.nrrd")
    assert "noise" not in study.build().subjects
    assert (statuses(study)["s1"], study.review("noise").note) == ("excluded", "=looks <b>fine</b>")
    with pytest.raises(InputError, match="one of none, accept, exclude"):
        study.set_review("s1", "maybe")


def test_doubt_is_highest_where_the_boundary_was_erased(study, tmp_path):
    scan, spot = blob(1)[0], study.mesh("s1").vertices[0]
    near = np.linalg.norm(scan.grid.points().T - spot, axis=-1).T < 4
    ssmkit.write_image(
        scan.with_voxels(np.where(near, 3500, scan.voxels)), tmp_path / "erased.nrrd"
    )
    study.add_subjects(tmp_path / "erased.nrrd")
    study.build()
    doubt, distance = (
        study.doubt("erased"),
        np.linalg.norm(study.mesh("erased").vertices - spot, axis=1),
    )
    assert distance[doubt.argmax()] < 5
    assert doubt[distance > 8].mean() < 0.1 < 0.5 < doubt.max()


def test_a_dragged_point_is_kept_through_a_new_mean_image_and_moves_no_other_subject(study):
    mesh, other = study.mesh("s1"), study.layout.mesh("s2").stat().st_mtime_ns
    target = mesh.vertices[7] + 2.5 * mesh.normals()[7]
    study.set_review(
        "s1", pins=[Pin(ssmkit.read_mesh(study.layout.surface).vertices[7], target, True)]
    )
    study.build()
    moved = np.linalg.norm(study.mesh("s1").vertices - mesh.vertices, axis=1)
    assert np.linalg.norm(study.mesh("s1").vertices[7] - target) < 0.05
    assert np.median(moved) < 0.3
    assert study.layout.mesh("s2").stat().st_mtime_ns == other
    study.remove_subjects(["s4"])
    study.build(rebuild_mean=True)
    assert np.linalg.norm(study.mesh("s1").vertices - target, axis=1).min() < 0.05
    assert off_label(study.mesh("s1"), blob(1)[1]) < 0.35


@pytest.mark.parametrize("count", [1, 4])
def test_landmarks_rescue_a_subject_that_is_centred_on_the_wrong_vertebra(demo, tmp_path, count):
    study = Study.open(shutil.copytree(demo.layout.folder, tmp_path / "study"))
    phantom = demo_phantoms()["phantom_02"]
    grid = phantom.grid
    taller = type(grid)((*grid.shape[:2], 2 * grid.shape[2]), grid.to_world)
    ssmkit.write_image(
        type(phantom)(phantom.weights_mm, phantom.pose, taller, 0).scan(), tmp_path / "tall.nrrd"
    )
    study.add_subjects(tmp_path / "tall.nrrd")
    study.build()
    assert np.abs(phantom.depth_at(study.mesh("tall").vertices.T)).mean() > 5

    template = ssmkit.read_mesh(study.layout.surface).vertices
    tips = [*template.argmin(axis=0)[:2], *template.argmax(axis=0)[:2]][:count]
    clicks = study.mesh("phantom_02").vertices[tips] + np.random.default_rng(0).normal(
        size=(count, 3)
    )
    study.set_review("tall", pins=map(Pin, template[tips], clicks))
    study.build()
    assert np.abs(phantom.depth_at(study.mesh("tall").vertices.T)).mean() < 0.45


@needs_shared
def test_a_hippocampus_of_the_other_side_is_held_back_until_it_is_mirrored(tmp_path):
    data = SHARED / "data/hippocampus"
    *scans, last = sorted((data / "images").iterdir())[:6]
    scan = ssmkit.read_image(last).reoriented()
    ssmkit.write_image(scan.with_voxels(scan.voxels[::-1]), tmp_path / "left.nrrd")
    study = Study.create(tmp_path / "study", [*scans, tmp_path / "left.nrrd"])
    assert (
        "left"
        not in study.build(labels={"hippocampus_001": data / "labels" / scans[0].name}).subjects
    )
    assert "flipped left to right. Mirror it" in study.verdicts()[0].reason
    study.change_subject("left", mirrored=True)
    assert "left" in study.build().subjects


def test_reference_labels_give_true_errors_except_for_the_label_that_was_given(
    study, blobs, tmp_path
):
    labels = shutil.copytree(blobs / "labels", tmp_path / "labels")
    label = blob(2)[1]
    moved = label.to_world.copy()
    moved[0, 3] += 2
    ssmkit.write_image(ssmkit.Image(label.voxels, moved), labels / "s2.nrrd")
    (labels / "s3.nrrd").write_text("damaged")
    result = run("build", study.layout.folder, "--reference", labels)
    assert (result.returncode, "s3.nrrd cannot be read" in result.stdout) == (0, True)
    errors = {verdict.subject: verdict.error_mm for verdict in study.verdicts()}
    assert errors["s0"] is errors["s3"] is None
    assert errors["s1"] < 0.3 < 0.8 < errors["s2"] < 1.3
    assert study.errors("s2").max() == pytest.approx(2, abs=0.6)
    assert set(study.standings().values()) == {"done"}
