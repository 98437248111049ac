"""One thing after another, as happens to a study over months."""

import os
import shutil

import numpy as np
import pytest

import ssmkit
from cohorts import blob, off_label, run, write_blobs
from saving import write_dicom
from ssmkit import InputError, Monitor, Study, Subject
from ssmkit.study.edits import Edits


class Ear(Monitor):
    def __init__(self):
        self.said = ""

    def message(self, text):
        self.said += text


def said(study, *arguments, **options):
    study.build(*arguments, monitor=(ear := Ear()), **options)
    return ear.said


def test_a_moved_or_cluttered_dicom_series_keeps_its_id_and_review(study, tmp_path):
    study.add_subjects(write_dicom(blob(7)[0], tmp_path / "one"))
    study.build()
    study.set_review("dicom_001", "accept")
    (moved := (tmp_path / "one").rename(tmp_path / "two")).joinpath("Thumbs.db").write_text("x")
    study.add_subjects(moved)
    assert (study.subjects[0].path, len(study.subjects)) == (moved, 6)
    assert study.review("dicom_001").decision == "accept"


def test_folders_that_are_ambiguous_or_give_nothing_are_told(study, tmp_path):
    write_dicom(blob(7)[0], tmp_path / "all/a/deep")
    (tmp_path / "all/b").mkdir()
    assert "number 2 (by name) in the one given holds no" in said(
        study, edits=Edits(add=tmp_path / "all"), until="mean"
    )
    ssmkit.write_image(blob(7)[1], tmp_path / "all/a/Zzyzx-label.nrrd")
    for images in (tmp_path / "all/a", [tmp_path / "all/a/deep", tmp_path / "all/b"]):
        with pytest.raises(InputError, match=r"both image files|in folder number 2 of"):
            study.add_subjects(images)


def test_a_later_table_is_mirrored_to_the_first_ones_side_and_a_changed_one_is_told(
    study, tmp_path
):
    write_blobs(tmp_path, [6, 7])
    (tmp_path / "a.csv").write_text("image,side\nscans/s6.nrrd,R")
    (tmp_path / "b.csv").write_text("image,side\nscans/s7.nrrd,L")
    for table in ("a.csv", "b.csv"):
        study.add_subjects(tmp_path / table)
    assert [subject.mirrored for subject in study.subjects[-2:]] == [False, True]
    (tmp_path / "b.csv").write_text("image,side\nscans/s7.nrrd,R")
    assert "b.csv has changed" in said(study, until="mean")


def test_an_outline_that_was_drawn_before_the_mean_moved_is_carried_over(finished, blobs, tmp_path):
    study = Study.create(tmp_path / "study", blobs / "scans")
    study.build()
    drawn = shutil.copy(finished.layout.segmentation, tmp_path / "drawn.nrrd")
    scan = blob(6)[0]
    for number in range(6):
        ssmkit.write_image(
            ssmkit.Image(scan.voxels + number, scan.to_world @ np.diag([1.3, 1.3, 1.3, 1])),
            tmp_path / f"large/{number}.nrrd",
        )
    study.add_subjects(tmp_path / "large")
    study.build()
    assert "drawn on an earlier mean image" in said(study, drawn)
    assert off_label(study.mesh("s1"), blob(1)[1]) < 0.35


def test_repeating_the_first_command_keeps_an_edit_and_names_an_unused_one(study, blobs):
    edited = ssmkit.read_image(study.layout.segmentation)
    edited.voxels[:, 20:] = 0
    for path in (study.layout.segmentation, study.layout.template / "mine.seg.nrrd"):
        ssmkit.write_image(edited, path)
    os.utime(study.layout.segmentation, (1, 1))
    text = said(study, labels={"s0": blobs / "labels/s0.nrrd"}, until="surface")
    assert "is kept" in text and "mine.seg.nrrd is not in use" in text
    assert np.array_equal(ssmkit.read_image(study.layout.segmentation).voxels, edited.voxels)


def test_a_command_with_one_bad_option_changes_nothing(study, tmp_path):
    before = study.layout.state.read_bytes()
    scans = write_blobs(tmp_path, [6, 7]) / "scans"
    assert (
        run(
            "build",
            study.layout.folder,
            "--images",
            scans,
            "--vertices=300",
            "--segmentation=typo.nrrd",
        ).returncode
        == 2
    )
    assert study.layout.state.read_bytes() == before


def test_results_are_not_discarded_while_their_scans_are_out_of_reach(study):
    study.layout.sources.unlink()
    result = run("build", study.layout.folder, "--vertices=300")
    assert (result.returncode, "no longer where they were" in result.stderr) == (2, True)
    assert set(study.standings().values()) == {"done"}


def test_a_copied_project_reads_its_own_scans(tmp_path):
    Study.create(tmp_path / "a/study", write_blobs(tmp_path / "a") / "scans")
    copy = Study.open(shutil.copytree(tmp_path / "a", tmp_path / "b") / "study")
    assert copy.subjects[0].path == tmp_path / "b/scans/s0.nrrd"


def test_a_subject_that_returns_gets_its_box_back_and_a_twin_is_told(study, blobs):
    study.change_subject("s1", box=np.array([[0, 0, 0], [200, 200, 200]]))
    study.remove_subjects("s1")
    study.add_subjects([blobs / "scans/s1.nrrd", Subject("twin", str(blobs / "scans/s2.nrrd"))])
    assert study.subjects[1].box == (0, 0, 0, 200, 200, 200)
    assert "twin and s2 are the same scan" in said(study, until="mean")
    with pytest.raises(InputError, match="id cannot be set"):
        study.change_subject("s1", id="s2")


def test_no_model_outlives_its_meshes_and_an_edited_table_is_kept(study):
    study.layout.qa.write_text("my notes")
    study.configure(vertices=np.int64(200))
    study.build(until="warping")
    assert not study.layout.model.exists()
    assert run("build", study.layout.folder, "--exclude=s3").returncode == 0
    assert "s3" not in study.model().subjects
    assert [file.read_text() for file in study.layout.folder.glob("qa-*")] == ["my notes"]


def test_a_scan_that_failed_in_the_mean_is_named_every_time(blobs, tmp_path):
    (tmp_path / "bad.nii").write_text("x")
    study = Study.create(
        tmp_path / "study", [*sorted((blobs / "scans").iterdir())[:2], tmp_path / "bad.nii"]
    )
    assert ["Skipped bad." in said(study) for _ in range(2)] == [True, True]
