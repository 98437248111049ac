import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

import ssmkit
from cohorts import blob, command, run
from saving import PATIENT, WAYS, write_dicom
from ssmkit import Image, InputError, Study
from ssmkit.geometry.arrays import apply_affine
from ssmkit.geometry.grid import Grid
from ssmkit.study.demo import demo_phantoms


def test_a_scan_gives_the_same_surface_however_it_was_saved(study, tmp_path):
    (folder := tmp_path / "mes données").mkdir()
    study.add_subjects(save(blob(1)[0], folder / f"w.{n}") for n, save in enumerate(WAYS.values()))
    study.build()
    assert len(study.subjects) == 5 + len(WAYS)
    for subject in study.subjects:
        distances = np.linalg.norm(
            study.mesh(subject.id).vertices - study.mesh("s1").vertices, axis=1
        )
        assert subject.id.startswith("s") or distances.mean() < 0.05, subject


def test_dicom_folders_get_lasting_neutral_ids_and_leak_no_name(blobs, tmp_path):
    scans, folder = tmp_path / "scans", tmp_path / "study"
    for number in range(4):
        write_dicom(blob(number)[0], scans / f"{PATIENT} {number}/DICOM/{PATIENT}", prefix=PATIENT)
    write_dicom(blob(3)[0], scans / f"{PATIENT} 3/DICOM/{PATIENT}", range(5), series="b")
    result = run("build", folder, "--images", scans, f"--label=dicom_001={blobs}/labels/s0.nrrd")
    assert (
        result.returncode,
        "Skipped dicom_004. The DICOM folder holds 2 series" in result.stdout,
    ) == (3, True)
    shutil.rmtree(scans / f"{PATIENT} 3")
    said = result.stdout + result.stderr + run("build", folder).stdout
    files = [file for file in folder.rglob("*") if file.is_file()]
    assert [file.name for file in files if PATIENT.encode() in file.read_bytes()] == [
        "sources.json"
    ]
    assert PATIENT not in said + " ".join(map(str, files))
    assert str(tmp_path) not in (folder / "report.html").read_text("utf-8")
    write_dicom(blob(5)[0], scans / "A newcomer")
    by_id = {subject.id: subject.path for subject in Study.create(folder, scans).subjects}
    assert (by_id["dicom_005"].name, by_id["dicom_002"].parts[-3]) == ("A newcomer", f"{PATIENT} 1")


def test_clutter_is_passed_over_and_colliding_or_escaping_ids_are_refused(blobs, tmp_path):
    scans = shutil.copytree(blobs / "scans", tmp_path / "scans")
    for name in (".DS_Store", "._s0.nrrd", "notes.txt", "s0.json", "Thumbs.db", "s0.seg.nrrd"):
        (scans / name).write_text("clutter")
    assert len(Study.create(tmp_path / "study", scans).subjects) == 5
    shutil.copy(scans / "s0.nrrd", scans / "S0.mha")
    with pytest.raises(InputError, match="differ only in case"):
        Study.create(tmp_path / "study", scans)
    for name in ("../out", "a/b", "C:x", "NUL", ".."):
        (tmp_path / "c.csv").write_text(f"id,image\n{name},scans/s1.nrrd\n")
        with pytest.raises(InputError, match="cannot be a subject's id"):
            Study.create(tmp_path / "study", tmp_path / "c.csv")
    assert len(Study.open(tmp_path / "study").subjects) == 5


def test_the_segments_used_and_stray_islands_are_told(study, tmp_path):
    outline = ssmkit.read_image(study.layout.segmentation)
    outline.voxels[:, 18:] *= 2
    outline.voxels[1:3, 1:3, 1:3] = 1
    ssmkit.write_image(outline, tmp_path / "two.nrrd")
    said = run("build", study.layout.folder, "--segmentation", tmp_path / "two.nrrd").stdout
    assert "all of these together: 1, 2" in said
    assert "Stray islands left out of the outline: 1," in said
    whole = study.mesh("s1").volume_mm3
    study.build(tmp_path / "two.nrrd", segments=[2])
    assert study.build() and study.mesh("s1").volume_mm3 < 0.5 * whole


def test_a_changed_raw_file_behind_its_header_is_noticed(study, tmp_path):
    study.add_subjects(WAYS["detached nrrd"](blob(1)[0], tmp_path / "new"))
    study.build()
    (tmp_path / "new.raw").write_bytes((tmp_path / "new.raw").read_bytes()[::-1])
    assert study.standings()["registration"] == "stale"


def test_an_uncropped_scan_is_held_back_until_a_point_or_a_box_finds_the_structure(demo, tmp_path):
    folder = shutil.copytree(demo.layout.folder, tmp_path / "study")
    phantom = demo_phantoms()["phantom_03"]
    whole = Grid.covering(
        phantom.grid.centre + np.array([10, 0, 27]), np.array([130, 130, 150]), 1.3
    )
    for name in ("plain", "boxed", "clicked", "astray"):
        ssmkit.write_image(replace(phantom, grid=whole).scan(), tmp_path / "more" / f"{name}.nrrd")
    point = apply_affine(phantom.pose, np.array([4.0, -20, 3]))
    box = phantom.grid.corners[[-1, 0]].ravel()
    options = (
        f"--point=clicked={','.join(map(str, point))}",
        f"--point=astray={','.join(map(str, point + np.array([60, -30, 0])))}",
        f"--box=boxed={','.join(map(str, box))}",
    )
    said = run("build", folder, "--add", tmp_path / "more", *options).stdout
    assert "plain (held back). The scan is much larger" in said
    assert "astray (held back)" in said
    for name in ("boxed", "clicked"):
        assert np.abs(phantom.depth_at(Study(folder).mesh(name).vertices.T)).mean() < 0.4


def test_a_cohort_of_points_alone_needs_a_size(blobs, tmp_path):
    rows = ["image;point_L;point_P;point_S"]
    for number in range(4):
        scan = blob(number)[0]
        wide = Image(np.pad(scan.voxels, [(0, 30), (0, 9 * number), (0, 0)], "edge"), scan.to_world)
        ssmkit.write_image(wide, tmp_path / f"s{number}.nrrd")
        rows.append(
            ";".join([f"s{number}.nrrd", *(f"{x:.1f}".replace(".", ",") for x in scan.grid.centre)])
        )
    (tmp_path / "c.csv").write_text("\n".join(rows))
    study, labels = (
        Study.create(tmp_path / "study", tmp_path / "c.csv"),
        {"s0": blobs / "labels/s0.nrrd"},
    )
    with pytest.raises(InputError, match="--size-mm"):
        study.build(labels=labels)
    study.configure(size_mm=28)
    study.build(labels=labels)
    assert study.mesh("s2").volume_mm3 == pytest.approx(blob(2)[1].voxels.sum(), rel=0.06)


@pytest.mark.parametrize("room", [20_000, 100_000])
def test_a_build_that_runs_out_of_room_says_so_and_resumes(finished, blobs, tmp_path, room):
    resource = pytest.importorskip("resource")
    arguments = (
        "build",
        tmp_path,
        "--images",
        blobs / "scans",
        f"--label=s0={blobs}/labels/s0.nrrd",
    )
    result = subprocess.run(
        command(*arguments),
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert (result.returncode, "could not be used" in result.stderr) == (2, True), result.stderr
    assert "Traceback" not in result.stderr
    assert run(*arguments).returncode == 0
    assert np.array_equal(ssmkit.read_model(tmp_path / "model.npz").modes, finished.model().modes)
