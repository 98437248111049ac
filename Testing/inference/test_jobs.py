"""Files, commands and mistakes."""

import shutil

import numpy as np
import pytest
from scipy import ndimage

from cohorts import blob, run, write_blobs
from ssmkit import InputError, read_image, read_mesh, write_image
from ssmkit.fitting.model import ParticleModel
from ssmkit.io.fits import read_fit, write_fit
from ssmkit.io.tables import read_table


@pytest.fixture(scope="module")
def saved(particle_model, tmp_path_factory):
    particle_model.save(path := tmp_path_factory.mktemp("model") / "blobs.npz")
    return path


def arrays(path):
    with np.load(path, allow_pickle=False) as file:
        return dict(file)


def test_a_saved_model_fits_alike_and_names_no_one(saved, fit):
    assert np.array_equal(ParticleModel.load(saved).fit(blob(20)[0]).covariances, fit.covariances)
    texts = {str(array) for array in arrays(saved).values() if array.dtype.kind in "US"}
    assert texts == {"particle model", "ByRegistration"}


def test_a_damaged_newer_or_foreign_model_is_named(saved, fit, tmp_path):
    data, contents = saved.read_bytes(), arrays(saved)
    (tmp_path / "short.npz").write_bytes(data[:-200])
    (tmp_path / "flipped.npz").write_bytes(data[:9000] + bytes([data[9000] ^ 1]) + data[9001:])
    np.savez(tmp_path / "newer.npz", **contents | {"format_version": 99})
    del contents["shape.particles"]
    np.savez(tmp_path / "partial.npz", **contents)
    write_fit(fit, tmp_path / "a.fit.npz")
    for name in ("short", "flipped", "partial", "a.fit", "newer"):
        cause = "was saved by a newer" if name == "newer" else "is damaged, or not a particle model"
        with pytest.raises(InputError, match=f"{name}.npz {cause}"):
            ParticleModel.load(tmp_path / f"{name}.npz")


def test_other_files_are_never_written_over(particle_model, fit, tmp_path):
    (tmp_path / "a.vtp").write_text("drawn by hand")
    with pytest.raises(InputError, match="not a model to replace"):
        particle_model.save(tmp_path / "a.vtp")
    with pytest.raises(InputError, match="would be lost"):
        write_fit(fit, tmp_path / "a.fit.npz")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["drawn by hand"]


def test_a_batch_goes_past_a_bad_scan_and_keeps_corrections(saved, fit, tmp_path):
    scans, out = write_blobs(tmp_path, (20, 21)) / "scans", tmp_path / "fits"
    (scans / "broken.nrrd").write_text("not an image")
    corrected = fit.held(7, fit.points[7] + 1)
    write_fit(corrected, out / "s20.fit.npz")
    result = run("fit", saved, scans, "--out", out, "--jobs", 1)
    assert result.returncode == 3
    assert "Skipped broken" in result.stdout and "Kept s20" in result.stdout
    rows = [(r["subject"], r["status"], r["corrections"]) for r in read_table(out / "fits.csv")]
    assert rows == [("broken", "failed", ""), ("s20", "ok", "1"), ("s21", "ok", "0")]
    assert np.array_equal(read_fit(out / "s20.fit.npz").clouds(), corrected.clouds())
    with pytest.raises(InputError, match="corrections that would be lost"):
        write_fit(fit, out / "s20.fit.npz")

    fresh = read_fit(out / "s21.fit.npz")
    table = np.loadtxt(out / "s21.points.csv", delimiter=",", skiprows=1)
    columns = fresh.points, fresh.normals, fresh.sd_normal_mm, fresh.covariances.reshape(-1, 9)
    assert table == pytest.approx(np.column_stack(columns), abs=1e-4)
    assert read_mesh(out / "s21.vtp").vertices == pytest.approx(fresh.surface.vertices, abs=1e-4)
    assert b'Name="sd_mm"' in (out / "s21.vtp").read_bytes()
    assert read_image(out / "s21.label.nrrd").grid.matches(blob(21)[0].grid)


def test_bad_pairs_are_named_and_change_nothing_whatever_the_jobs(pairs, saved, tmp_path):
    shutil.copytree(pairs, tmp_path, dirs_exist_ok=True)
    write_blobs(tmp_path, (30, 31))
    label = blob(30)[1]
    write_image(label.with_voxels(label.voxels * 0), tmp_path / "labels/s30.nrrd")
    write_image(blob(32)[1], tmp_path / "labels/s31.nrrd")
    inputs = "--images", tmp_path / "scans", "--surfaces", tmp_path / "labels"
    result = run("train", tmp_path / "m.npz", *inputs, "--jobs", 1)
    assert result.returncode == 3
    assert "s30.nrrd is empty" in result.stdout and "s31.nrrd lies outside" in result.stdout
    np.testing.assert_equal(arrays(tmp_path / "m.npz"), arrays(saved))


def test_too_few_or_unmatched_pairs_are_refused(pairs, blobs):
    with pytest.raises(InputError, match=r"At least 5 scans .* and 3 can be used"):
        ParticleModel.train(sorted((pairs / "scans").iterdir())[:3], pairs / "labels")
    with pytest.raises(InputError, match="no surface for s5, s6, s7"):
        ParticleModel.train(pairs / "scans", blobs / "labels")


def test_a_study_trains_a_model_that_experts_recalibrate(finished, tmp_path):
    result = run("train", tmp_path / "m.npz", "--study", finished.layout.folder)
    assert result.returncode == 0
    assert "not against an expert" in result.stdout
    # These experts draw a voxel wider than the study's outline.
    write_blobs(tmp_path, range(20, 24))
    for path in (tmp_path / "labels").iterdir():
        label = read_image(path)
        write_image(label.with_voxels(ndimage.binary_dilation(label.voxels).astype("u1")), path)
    model = ParticleModel.load(tmp_path / "m.npz")
    expert = model.recalibrated(tmp_path / "scans", tmp_path / "labels", jobs=1)
    before, after = (each.fit(blob(25)[0]) for each in (model, expert))
    assert np.array_equal(before.points, after.points)
    assert before.sd_normal_mm.mean() < 0.25 < 0.5 < after.sd_normal_mm.mean() < 0.9
    assert np.linalg.eigvalsh(after.covariances).min() > before.sd_normal_mm.mean() ** 2
    assert "expert" not in str(expert.validation)
