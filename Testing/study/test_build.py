import shutil

import numpy as np
import pytest
import SimpleITK as sitk

import ssmkit
from cohorts import blob, off_label, write_blobs
from ssmkit import Image, InputError, Stage, Study
from ssmkit.study.lock import locked
from ssmkit.study.subject import MIRROR


def rewritten(study, **options):
    """The results that a build writes anew."""

    def stamps():
        files = [*study.layout.folder.glob("[tmw]*/*.*"), *study.layout.folder.glob("*.npz")]
        return {
            (f.relative_to(study.layout.folder).as_posix(), f.stat().st_mtime_ns) for f in files
        }

    before = stamps()
    study.build(**options)
    return {name for name, _ in stamps() - before}


def files_of(*names):
    return {f for n in names for f in (f"transforms/{n}.h5", f"warped/{n}.vtp", f"meshes/{n}.vtp")}


def segmentation(study):
    return ssmkit.read_image(study.layout.segmentation)


def test_meshes_correspond_and_lie_on_their_own_subjects(finished):
    for number in range(1, 5):
        mesh = finished.mesh(f"s{number}")
        assert off_label(mesh, blob(number)[1]) < 0.25
        assert np.array_equal(mesh.faces, finished.model().mean.faces)
    assert set(finished.standings().values()) == {"done"}


def test_simpleitk_reproduces_the_warped_mesh_from_the_saved_transform(finished):
    transform = sitk.ReadTransform(finished.layout.transform("s2"))
    template = ssmkit.read_mesh(finished.layout.surface).vertices
    moved = np.array([transform.TransformPoint(point) for point in template.tolist()])
    assert np.abs(moved - ssmkit.read_mesh(finished.layout.warped("s2")).vertices).max() < 1e-3


def test_one_job_in_reverse_order_a_stage_at_a_time_gives_the_same_model(finished, blobs, tmp_path):
    study = Study.create(tmp_path, sorted((blobs / "scans").iterdir(), reverse=True))
    assert study.build(jobs=1) is None
    for number, stage in enumerate(list(Stage)[1:], 2):
        model = study.build(labels={"s0": blobs / "labels/s0.nrrd"}, until=stage, jobs=1)
        assert list(study.standings().values()) == ["done"] * number + ["to do"] * (6 - number)
    assert np.array_equal(model.modes, finished.model().modes)


def test_only_what_depends_on_a_change_is_redone(study):
    assert rewritten(study) == set()
    study.configure(scaling=False)
    assert study.standings()[Stage.MODEL] == "stale"
    assert rewritten(study) == {"model.npz"}
    study.layout.warped("s1").unlink()
    assert rewritten(study) == {"warped/s1.vtp"}
    study.configure(vertices=200)
    assert not any(name.startswith("transforms") for name in rewritten(study))
    assert len(study.mesh("s1").vertices) == 200


def test_changing_the_cohort_leaves_an_outlined_mean_and_the_others_alone(study, tmp_path):
    study.add_subjects(write_blobs(tmp_path, [7]) / "scans")
    assert rewritten(study) == files_of("s7") | {"model.npz"}
    ssmkit.write_image(blob(8)[0], tmp_path / "scans/s7.nrrd")
    assert rewritten(study) == files_of("s7") | {"model.npz"}
    assert off_label(study.mesh("s7"), blob(8)[1]) < 0.25
    study.remove_subjects(["s0"])  # whose label the outline came from
    assert rewritten(study) == {"model.npz"}
    assert not study.layout.mesh("s0").exists()
    study.build(rebuild_mean=True)
    assert off_label(study.mesh("s1"), blob(1)[1]) < 0.25


def test_an_edited_outline_is_used_and_survives_new_labels_and_a_new_mean(study, blobs):
    edited = segmentation(study)
    edited.voxels[:, 20:] = 0
    ssmkit.write_image(edited, study.layout.segmentation)
    whole = study.mesh("s1").volume_mm3
    study.remove_subjects(["s4"])
    study.build(rebuild_mean=True)
    assert study.mesh("s1").volume_mm3 < 0.9 * whole
    study.build(labels={"s1": blobs / "labels/s1.nrrd"})
    assert study.mesh("s1").volume_mm3 == pytest.approx(whole, rel=0.05)
    kept = [ssmkit.read_image(path).voxels for path in study.layout.earlier.glob("*/segm*")]
    assert any(np.array_equal(voxels, edited.voxels) for voxels in kept)


def test_a_segmentation_on_a_finer_cropped_grid_gives_the_same_meshes(study, tmp_path):
    coarse = segmentation(study)
    halves = np.diag([0.5, 0.5, 0.5, 1])
    halves[:3, 3] = -0.25
    fine = Image(np.kron(coarse.voxels, np.ones((2, 2, 2), np.uint8)), coarse.to_world @ halves)
    meshes = []
    for name, mask in (("a.nrrd", coarse), ("b.seg.nrrd", fine.cropped(fine.bounds(0), 0))):
        ssmkit.write_image(mask, tmp_path / name)
        study.build(tmp_path / name)
        meshes.append(study.mesh("s1").vertices)
    assert np.allclose(*meshes)


def test_a_mirrored_and_a_boxed_scan_give_the_original_shape(study, tmp_path):
    scan = blob(1)[0]
    ssmkit.write_image(Image(scan.voxels, MIRROR @ scan.to_world), tmp_path / "left.nrrd")
    wide = np.pad(scan.voxels, [(0, 40), (0, 0), (0, 0)], "wrap")
    ssmkit.write_image(scan.with_voxels(wide), tmp_path / "wide.nrrd")
    study.add_subjects([tmp_path / "left.nrrd", tmp_path / "wide.nrrd"])
    study.change_subject("left", mirrored=True)
    study.change_subject("wide", box=(*scan.grid.corners[0] + 0.1, *scan.grid.corners[-1] - 0.1))
    model, original = study.build(), study.mesh("s1")
    assert np.allclose(study.mesh("wide").vertices, original.vertices, atol=0.01)
    assert np.allclose(study.mesh("left").vertices * (-1, 1, 1), original.vertices, atol=0.01)
    assert study.mesh("left").volume_mm3 > 0
    left, right = (model.scores[model.subjects.index(name), :3] for name in ("left", "s1"))
    assert np.allclose(left, right, atol=0.01)


def test_a_study_moves_with_its_scans_or_without_them(tmp_path):
    home = write_blobs(tmp_path / "home", range(3))
    Study.create(home / "study", home / "scans").build(labels={"s0": home / "labels/s0.nrrd"})
    moved = Study.open(home.rename(tmp_path / "moved") / "study")
    moved.layout.mesh("s1").unlink()
    assert rewritten(moved) == {"meshes/s1.vtp"}
    alone = Study.open(shutil.move(moved.layout.folder, tmp_path / "alone"))
    shutil.rmtree(tmp_path / "moved")
    assert rewritten(alone) == set()
    assert str(tmp_path) not in alone.layout.state.read_text()


def test_a_second_writer_is_refused(study):
    with locked(study.layout), pytest.raises(InputError, match="Another program"):
        study.build()


def test_a_folder_of_other_results_is_not_taken_over(blobs, tmp_path):
    (tmp_path / "meshes").mkdir()
    with pytest.raises(InputError, match="holds meshes"):
        Study.create(tmp_path, blobs / "scans")


def test_a_table_gives_ids_sides_and_columns(blobs, tmp_path):
    shutil.copytree(blobs / "scans", tmp_path / "scans")
    (tmp_path / "c.csv").write_text(
        "ID,Image,Side,Age\nb,scans\\s1.nrrd,L,61\n,scans/s2.nrrd,Right,7"
    )
    subjects = Study.create(tmp_path / "study", tmp_path / "c.csv").subjects
    found = [(s.id, s.path.name, s.mirrored, s.columns["Age"]) for s in subjects]
    assert found == [("b", "s1.nrrd", True, "61"), ("s2", "s2.nrrd", False, "7")]
