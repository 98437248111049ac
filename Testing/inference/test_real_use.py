"""Uncropped scans, both sides, DICOM folders, and folders that are used twice."""

import os
import shutil
from dataclasses import replace

import numpy as np
import pytest

from cohorts import blob, off_label, run, write_blobs
from saving import write_dicom
from ssmkit import (
    CancelledError,
    Image,
    InputError,
    Mesh,
    Monitor,
    ParticleModel,
    Subject,
    place_particles,
    read_fit,
    read_image,
    write_fit,
    write_image,
)
from ssmkit.fitting.pairs import Pair
from ssmkit.io.images import read_labels
from ssmkit.io.tables import read_table
from ssmkit.study.subject import MIRROR


class Listener(Monitor):
    def __init__(self):
        self.heard = ""

    def message(self, text):
        self.heard += text


@pytest.fixture(scope="module")
def saved(particle_model, tmp_path_factory):
    particle_model.save(path := tmp_path_factory.mktemp("model") / "blobs.npz")
    return path


@pytest.fixture
def scans(tmp_path):
    return write_blobs(tmp_path, (20, 21)) / "scans"


def spine(folder, pose=None):
    """Three beans in a row: the scan's file, the first one's label, and a point inside that."""
    pose, (scan, label) = np.eye(4) if pose is None else pose, blob(21)
    row = Image(np.tile(scan.voxels, (1, 1, 3)), pose @ scan.to_world)
    write_image(row, folder / "row.nrrd")
    point = row.to_world[:3] @ (*np.add(np.argwhere(label.voxels).mean(axis=0), (1, 3, 0)), 1)
    return folder / "row.nrrd", Image(label.voxels, row.to_world), point


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_point_chooses_the_structure_that_is_fitted(particle_model, tmp_path, mirrored):
    path, label, point = spine(tmp_path, MIRROR if mirrored else None)
    fit = particle_model.fit(Subject("row", path, mirrored=mirrored, point=point))
    assert off_label(fit.surface, label) < 0.5 and not fit.warning
    assert fit.label().grid.matches(read_image(path).grid)
    next_one = Subject("row", path, point=point + np.array([0, 0, 24]))
    assert "mm outside the structure" in next_one.missed_by(fit.surface)


def test_an_uncropped_scan_without_a_point_is_flagged(particle_model, tmp_path):
    batch = particle_model.fit_all(spine(tmp_path)[0], tmp_path / "fits", jobs=1)
    assert "much larger" in batch.warnings["row"]


def test_training_crops_a_scan_with_a_point_to_its_surface(tmp_path):
    path, label, point = spine(tmp_path)
    write_image(label, tmp_path / "label.nrrd")
    example, _ = Pair(Subject("row", path, point=point), tmp_path / "label.nrrd").example(None)
    grid = example.scan().grid
    assert np.allclose(grid.centre, label.bounds(0.5).mean(axis=0), atol=1.5)
    assert grid.contains(example.outline.exact.vertices).all()


def test_mirror_turns_a_table_of_both_sides_to_a_left_model(saved, fit, tmp_path):
    scan = blob(20)[0]
    write_image(scan, tmp_path / "l.nrrd")
    write_image(Image(scan.voxels, MIRROR @ scan.to_world), tmp_path / "r.nrrd")
    (table := tmp_path / "both.csv").write_text("image;side\nl.nrrd;L\nr.nrrd;R\n")
    result = run("fit", saved, table, "--mirror", "--out", tmp_path / "fits", "--jobs", 1)
    assert "of the left side" in result.stdout
    for name, signs in (("l", 1), ("r", (-1, 1, 1))):
        points = read_fit(tmp_path / f"fits/{name}.fit.npz").points
        assert np.allclose(points * signs, fit.points, atol=0.05)


def test_one_patients_fit_never_stands_for_anothers(particle_model, tmp_path):
    out, monday, tuesday = tmp_path / "fits", tmp_path / "monday", tmp_path / "tuesday"
    write_dicom(blob(21)[0], monday / "Müller Anna")
    write_dicom(blob(24)[0], tuesday / "Abel Kim")
    particle_model.fit_all(monday, out, jobs=1)
    before = {path: path.read_bytes() for path in out.rglob("*.*")}
    with pytest.raises(InputError, match='another scan as "dicom_001"'):
        particle_model.fit_all(tuesday, out, jobs=1)
    assert before == {path: path.read_bytes() for path in out.rglob("*.*")}
    assert [path.name for path, data in before.items() if b"Anna" in data] == ["sources.csv"]
    assert particle_model.fit_all(monday.rename(tmp_path / "moved"), out, jobs=1).fits
    (row,) = read_table(out / "private/sources.csv")
    assert (row["id"], row["image"]) == ("dicom_001", str(tmp_path / "moved/Müller Anna"))


def test_a_rerun_keeps_an_edited_label_and_mends_an_unfinished_one(particle_model, scans, tmp_path):
    out = tmp_path / "fits"
    particle_model.fit_all(scans, out, jobs=1)
    for path in out.glob("*.label.nrrd"):
        label = read_image(path)
        write_image(label.with_voxels(np.roll(label.voxels, 1, 0).astype("u1")), path)
    os.utime(out / "s21.label.nrrd", (0, 0))
    edited = (out / "s20.label.nrrd").read_bytes()
    batch = particle_model.fit_all(scans, out, jobs=1)
    assert list(batch.fits) == ["s21"] and "has been edited" in batch.failures["s20"]
    assert (out / "s20.label.nrrd").read_bytes() == edited


def test_a_fits_label_is_neither_a_scan_nor_a_second_shape(particle_model, scans, tmp_path):
    for _ in range(2):
        assert list(particle_model.fit_all(scans, scans, jobs=1).fits) == ["s20", "s21"]
    for name in ("s20.nrrd", "s21.nrrd"):
        (scans / name).unlink()
    placed = place_particles(scans, 20, tmp_path / "particles", jobs=1)
    assert placed.ids == ("s20", "s21") and not placed.failures


def test_a_cancelled_batch_lists_the_fits_that_it_finished(particle_model, scans, tmp_path):
    class Impatient(Monitor):
        def cancelled(self):
            return (tmp_path / "fits/s20.summary.json").exists()

    with pytest.raises(CancelledError):
        particle_model.fit_all(scans, tmp_path / "fits", jobs=1, monitor=Impatient())
    assert read_table(tmp_path / "fits/fits.csv")[0]["subject"] == "s20"


def test_training_says_which_labels_it_joins_and_how_to_pair_dicom(pairs, tmp_path):
    labels = shutil.copytree(pairs / "labels", tmp_path / "labels")
    label = blob(3)[1]
    halves = label.voxels * (1 + (np.arange(label.voxels.shape[2]) > 12))
    write_image(label.with_voxels(halves.astype("u1")), labels / "s3.nrrd")
    write_dicom(blob(3)[0], tmp_path / "dicom/s3")
    result = run("train", tmp_path / "m.npz", "--images", tmp_path / "dicom", "--surfaces", labels)
    assert "In s3.nrrd they are: 1, 2." in result.stdout
    assert result.returncode == 2 and "A cohort table can give" in result.stderr


def test_one_of_several_labels_can_be_chosen(pairs, tmp_path):
    for path in sorted((pairs / "labels").iterdir()):
        label = read_labels(path).mask()
        values = label.voxels * 7
        values[2:9, 2:9, 2:9] = 3
        write_image(label.with_voxels(values), tmp_path / "labels" / path.name)
    scans, labels, model = pairs / "scans", tmp_path / "labels", tmp_path / "model.npz"
    run("train", model, "--images", scans, "--surfaces", labels, "--segment", 7)
    assert off_label(ParticleModel.load(model).fit(blob(20)[0]).surface, blob(20)[1]) < 0.5
    run("particles", labels, "--count", 32, "--segment", 7, "--out", tmp_path / "out")
    points = np.loadtxt(tmp_path / "out/s0_local.particles")
    assert off_label(Mesh(points, np.zeros((0, 3), int)), blob(0)[1]) < 0.5


def test_a_fit_remembers_that_only_a_study_calibrated_it(particle_model, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    validation = replace(particle_model.validation, against_study=True)
    write_fit(replace(particle_model, validation=validation).fit(blob(20)[0]), "~/a.fit.npz")
    assert read_fit("~/a.fit.npz").against_study
    assert "too sure" in (tmp_path / "a.summary.json").read_text("utf-8")
