import json
import shutil
import subprocess

import numpy as np
import pytest
import SimpleITK as sitk

import ssmkit
from cohorts import blob, command, run
from ssmkit.io.tables import read_table


def test_with_no_outline_the_build_stops_at_the_mean_and_says_what_is_next(
    finished, blobs, tmp_path
):
    result = run("build", tmp_path, "--images", blobs / "scans")
    assert (result.returncode, "--segmentation" in result.stdout) == (0, True)
    assert not (tmp_path / "model.npz").exists()
    assert run("build", tmp_path, "--segmentation", finished.layout.segmentation).returncode == 0
    assert len(ssmkit.read_model(tmp_path / "model.npz").subjects) == 5


def test_no_images_and_one_image_are_explained(blobs, tmp_path):
    for images, words in ((tmp_path, "no images in"), (blobs / "scans/s0.nrrd", "at least two")):
        result = run("build", tmp_path / "study", "--images", images)
        assert (result.returncode, words in result.stderr) == (2, True)
    assert "not a study yet" in run("build", tmp_path / "other").stderr


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("--segmentation={tmp}/empty.nrrd", "empty.nrrd is empty"),
        ("--segmentation={tmp}/far.nrrd", "does not lie on the mean image"),
        ("--segmentation={tmp}/absent.nrrd", "no file"),
        ("--segmentation={blobs}/labels/s1.nrrd", "--label"),
        ("--segmentation={tmp}/study/template/mean.nrrd", "intensities, not labels"),
        ("--label=s9={blobs}/labels/s1.nrrd", 'no subject "s9"'),
        ("--label=s2={blobs}/labels/s1.nrrd", "does not lie on the scan of s2"),
        ("--vertices=5", "100 to"),
    ],
)
def test_a_bad_outline_is_explained_and_changes_nothing(study, blobs, tmp_path, option, words):
    label = blob(9)[1]
    ssmkit.write_image(label, tmp_path / "far.nrrd")
    ssmkit.write_image(label.with_voxels(0 * label.voxels), tmp_path / "empty.nrrd")
    result = run("build", study.layout.folder, option.format(tmp=tmp_path, blobs=blobs))
    assert (result.returncode, words in result.stderr) == (2, True), result.stderr
    assert set(study.standings().values()) == {"done"}


def test_an_unreadable_first_scan_is_named_and_the_rest_go_on(finished, blobs, tmp_path):
    scans = shutil.copytree(blobs / "scans", tmp_path / "scans")
    (scans / "a.nii.gz").write_text("not an image")
    result = run(
        "build", tmp_path / "study", "--images", scans, "--label", f"s0={blobs}/labels/s0.nrrd"
    )
    assert (result.returncode, "a.nii.gz cannot be read" in result.stdout) == (3, True)
    first = read_table(tmp_path / "study/qa.csv")[0]
    assert list(first.items())[:3] == [("subject", "a"), ("status", "failed"), ("risk", "1.0")]
    assert np.array_equal(
        ssmkit.read_model(tmp_path / "study/model.npz").modes, finished.model().modes
    )


@pytest.mark.parametrize("stage", ["Mean image", "Registering"])
@pytest.mark.parametrize("kill", [False, True])
def test_a_cancelled_or_killed_build_resumes_to_the_same_model(
    finished, blobs, tmp_path, stage, kill
):
    arguments = (
        "build",
        tmp_path,
        "--images",
        blobs / "scans",
        f"--label=s0={blobs}/labels/s0.nrrd",
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command(*arguments, "--progress=json", "--jobs=1"), **pipes) as job:
        events = map(json.loads, job.stdout)
        event = next(e for e in events if e.get("stage") == stage and e["done"])
        assert 0 < event["fraction"] < 1
        job.kill() if kill else job.stdin.close()
        # The workers share this pipe, so its end shows that none is left.
        assert job.stderr.read() == b""
        assert kill or job.wait() == 130
    assert not (tmp_path / "model.npz").exists()
    assert run("build", tmp_path).returncode == 0
    assert np.array_equal(ssmkit.read_model(tmp_path / "model.npz").modes, finished.model().modes)


def test_register_writes_what_simpleitk_can_resample_with(blobs, tmp_path):
    fixed, moving = blobs / "scans/s0.nrrd", blobs / "scans/s3.nrrd"
    out, ours = tmp_path / "t.h5", tmp_path / "moved.nii.gz"
    assert run("register", fixed, moving, "--out", out, "--resampled", ours).returncode == 0
    theirs = sitk.Resample(sitk.ReadImage(moving), sitk.ReadImage(fixed), sitk.ReadTransform(out))
    middle = (slice(5, -5),) * 3
    theirs = sitk.GetArrayFromImage(theirs).T[middle]
    assert np.allclose(theirs, ssmkit.read_image(ours).voxels[middle], atol=0.1)
    assert np.corrcoef(theirs.ravel(), blob(0)[0].voxels[middle].ravel())[0, 1] > 0.98
