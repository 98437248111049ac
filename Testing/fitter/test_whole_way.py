import shutil

import numpy as np
from fitter.checking import names_in_scene, qt, slicer

from cohorts import blob, off_label, write_blobs
from ssmkit import Image, write_image
from ssmkit.geometry.arrays import affine_matrix, nearest_rotation
from ssmkit.inference.posterior import HELD_SD_MM
from ssmkit.io.fits import read_fit
from ssmkit.io.point_lists import write_point_list
from ssmkit.io.tables import read_table
from ssmkit.scene.frames import HALF_TURN, to_lps
from ssmkit.scene.markups import Box, set_box
from ssmkit.scene.models import mesh_of
from ssmkit.scene.segments import mask_of, segment_names
from ssmkit.scene.slices import slide_to
from ssmkit.scene.views import slice_widgets
from ssmkit.scene.volumes import add_volume

PATIENT = "<b>Name^Of^Patient"


def tilt(turn, shift):
    return affine_matrix(nearest_rotation(np.eye(3) + np.cross(np.eye(3), turn)), np.array(shift))


def test_training_fitting_picking_and_correcting_an_oblique_scan(user, study, caplog):
    gui, logic = user.gui, user.logic
    user.widget.trainFromStudy(study.layout.folder)
    user.wait()
    assert logic.modelPath == study.layout.folder / "particle_model.npz", user.notices()
    assert f"{logic.model.validation.error_mm:.2f} mm" in user.panel.model.account.text
    assert user.panel.caveat.visible

    oblique, parent = tilt((0.15, -0.1, 0.2), (3, 1, 2)), tilt((-0.05, 0.2, 0), (40, -25, 10))
    scan, label = blob(8)
    volume = add_volume(Image(scan.voxels, oblique @ scan.to_world), PATIENT)
    moved = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLLinearTransformNode")
    slicer.util.updateTransformMatrixFromArray(moved, HALF_TURN @ parent @ HALF_TURN)
    volume.SetAndObserveTransformNodeID(moved.GetID())
    truth = Image(label.voxels, parent @ oblique @ label.to_world)
    user.go_to(user.panel.fit)
    user.run("Fit this scan")
    assert user.check.step.isExpanded() and not user.panel.alarm.visible

    assert off_label(mesh_of(user.node("Surface")), truth) < 0.4
    (segment,) = segment_names(user.node("Label"))
    found = mask_of(user.node("Label"), segment, truth.grid).voxels
    assert 2 * (found & (truth.voxels > 0)).sum() / (found.sum() + truth.voxels.sum()) > 0.88
    table = np.transpose([slicer.util.arrayFromTableColumn(user.node("Points"), c) for c in "RAS"])
    assert np.allclose(to_lps(table), logic.fit.points)

    before, camera = logic.fit, gui.view("3D").cameraNode()
    distances = np.linalg.norm(before.points - to_lps(np.array(camera.GetPosition())), axis=1)
    # A neighbour that is as sure as a held point already has no room to tighten.
    distances[before.edges[(before.sd_normal_mm[before.edges] <= HELD_SD_MM).any(axis=1)]] = np.inf
    point = int(distances.argmin())
    gui.click(gui.at("3D", before.points[point]))
    assert user.check.point == point
    place = user.drag_chosen(1.5)
    after = logic.fit
    assert [hold.point for hold in after.holds] == [point]
    assert np.linalg.norm(mesh_of(user.node("Surface")).vertices - place, axis=1).min() < 0.3
    near = np.setdiff1d(after.edges[(after.edges == point).any(axis=1)], point)
    assert np.mean((after.points - before.points)[near] @ before.normals[point]) > 0.05
    assert (after.sd_normal_mm[near] < before.sd_normal_mm[near]).all()

    folder = logic.results.folder
    assert np.allclose(read_fit(folder / "scan_001.fit.npz").points, after.points)
    assert read_table(folder / "fits.csv")[0]["corrections"] == "1"
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert [path.name for path in files if b"Patient" in path.read_bytes()] == ["key.csv"]
    assert "Patient" not in f"{files} {caplog.text}"
    assert [name for name in names_in_scene() if "Patient" in name] == [PATIENT]

    user.go_to(user.panel.fit)
    user.press("Fit this scan")
    assert not logic.task and len(logic.fit.holds) == 1


def test_training_from_folders_and_fitting_by_clicked_landmarks(user, blobs, marks_of, tmp_path):
    gui, training = user.gui, user.panel.model.training
    for number in range(5):
        write_point_list(marks_of(number), "12345", tmp_path / "marks" / f"s{number}.mrk.json")
    gui.click(training.header)
    assert training.trainer.reasonLabel.text == "Choose the folders above."
    user.press(training.scans.button, blobs / "scans")
    user.press(training.surfaces.button, blobs / "labels")
    gui.click(training.byLandmarks)
    user.press(training.landmarks.button, tmp_path / "marks")
    user.run("Train...", tmp_path / "mine.npz")
    assert "5 landmarks" in user.panel.model.account.text, user.notices()

    scan, label = blob(9)
    user.go_to(user.panel.fit)
    add_volume(scan, "Blob")
    gui.settle()
    assert "0 are placed" in user.panel.fit.fitter.reasonLabel.text
    user.press("Place landmarks")
    for place in marks_of(9):
        slide_to(place)
        gui.click(gui.at("Red", place))
    interaction = slicer.app.applicationLogic().GetInteractionNode()
    assert interaction.GetCurrentInteractionMode() == interaction.ViewTransform
    user.run("Fit this scan")
    assert off_label(mesh_of(user.node("Surface")), label) < 0.4


def test_a_folder_goes_on_past_bad_scans_and_flags_a_strange_one(user, small_model, tmp_path):
    scan, panel = blob(7)[0], user.panel
    noise = np.random.default_rng(0).normal(size=scan.voxels.shape).astype("f4")
    write_image(scan, tmp_path / "new" / "good.nrrd")
    write_image(scan.with_voxels(noise), tmp_path / "new" / "strange.nrrd")
    (tmp_path / "new" / "torn.nrrd").write_text("NRRD")
    user.press("Open model...", small_model)
    user.go_to(panel.fit)
    user.run("Fit a folder of scans...", tmp_path / "new")
    assert "Skipped torn" in user.notices() and "Do not trust the fit of strange" in user.notices()
    fits = panel.fit.fits.view
    assert [fits.item(r, 2).text() for r in range(fits.rowCount)] == ["DO NOT TRUST", "Fitted"]

    user.gui.click(user.gui.row(fits, 0))
    assert panel.alarm.visible and len(user.stage.captions) == 1 + len(slice_widgets())
    assert "do not trust" in user.node("Label").GetName()
    user.go_to(panel.fit)
    user.gui.click(user.gui.row(fits, 1))
    assert not panel.alarm.visible and not user.stage.captions
    user.press("It is right")
    rows = read_table(user.logic.results.folder / "fits.csv")
    assert [row["status"] for row in rows] == ["ok", "flagged", "failed"]


def test_a_box_and_the_other_side_find_a_mirrored_structure_in_a_larger_scan(user, small_model):
    mirror = np.diag([-1.0, 1, 1, 1])
    scan, label = (Image(image.voxels, mirror @ image.to_world) for image in blob(7))
    wide = Image(np.pad(scan.voxels, ((0, 60), (0, 0), (0, 0)), "edge"), scan.to_world)
    volume = add_volume(wide, "Wide")
    user.logic.openModel(small_model)
    user.go_to(user.panel.fit)
    user.press("Crop with a box")
    user.press("Other side")
    box = volume.GetNodeReference("ssmkit.Box")
    set_box(box, Box(scan.grid.centre + 500, np.eye(3), scan.grid.extent_mm))
    user.press("Fit this scan")
    assert "The box misses the scan" in user.notices()
    set_box(box, Box(scan.grid.centre, np.eye(3), scan.grid.extent_mm))
    user.run("Fit this scan")
    assert off_label(mesh_of(user.node("Surface")), label) < 0.4


def test_a_copy_of_a_model_is_recalibrated_and_the_original_is_not(user, small_model, tmp_path):
    training, original = user.panel.model.training, small_model.read_bytes()
    others = write_blobs(tmp_path / "others", range(10, 13))
    user.logic.openModel(small_model)
    user.press("Save a copy...", tmp_path / "copy.npz")
    user.gui.click(training.header)
    user.press(training.scans.button, others / "scans")
    user.press(training.surfaces.button, others / "labels")
    user.run("Recalibrate the open model", "Recalibrate")
    assert "Tried on 3 scans" in user.panel.model.account.text, user.notices()
    assert small_model.read_bytes() == original


def test_the_demo_loads_the_model_that_it_has_kept_and_a_scan(user, small_model):
    (folder := user.logic.results.folder / "demo").mkdir(parents=True)
    shutil.copy(small_model, folder / "demo_model.npz")
    user.run("Demo")
    assert user.logic.model.particles.shape[1] == 64
    assert (
        user.panel.fit.volumes.currentText == "Demo scan" and user.panel.fit.fitter.button.enabled
    )


def test_cancelling_or_closing_the_scene_ends_the_job(user):
    user.press("Demo")
    assert "Wait for" in user.panel.model.opener.button.toolTip
    user.press("Cancel")
    user.wait()
    assert user.notices() == "Cancelled." and not user.logic.model
    user.press("Demo")
    process = user.logic._runner._process
    user.gui.menu("File", "Close scene")
    assert process.state() == qt.QProcess.NotRunning and not user.panel.progress.visible


def test_a_wrong_file_gets_a_sentence(user, tmp_path):
    (tmp_path / "notes.npz").write_text("notes")
    user.press("Open model...", tmp_path / "notes.npz")
    assert "notes.npz is damaged, or not a particle model" in user.notices()
    user.widget.trainFromStudy(tmp_path)
    user.wait()
    assert "study" in user.panel.notice.text and not user.logic.model
