import shutil

import numpy as np
import pytest
from builder.using import node_names, saved_mask, user_fixture
from viewer.hosting import run_script

import ssmkit
from driving import CONTROL, slicer
from ssmkit.scene.segments import set_mask

user = user_fixture()


@pytest.fixture
def study(study, user):
    user.open(study)
    user.go_to(user.outline)
    return study


def draw_corner(user):
    corner = user.logic.outline.mean.grid.centre + np.array([7, 9, 0])
    user.draw(corner + np.array([(0, 0, 0), (4, 0, 0), (4, 4, 0), (0, 4, 0)]), modifiers=CONTROL)


def kept(study):
    paths = study.layout.earlier.glob("*/segmentation.nrrd")
    return [ssmkit.read_image(path).voxels.sum() for path in paths]


def test_another_tools_edit_is_saved_and_outlasts_the_wire(user, study):
    editor, before = user.logic.outline, saved_mask(study).sum()
    edited = editor.mask()
    edited.voxels[1:3, 1:3, 1:3] = True
    set_mask(editor.node, editor.node.GetSegmentation().GetNthSegmentID(0), edited)
    user.gui.wait_until(lambda: saved_mask(study).sum() == before + 8, timeout_s=5)
    assert user.states()[3] == "Out of date" and kept(study) == [before]
    draw_corner(user)
    assert saved_mask(study)[1:3, 1:3, 1:3].all() and saved_mask(study).sum() > before + 8


def test_quitting_saves_an_edit_that_was_just_made(finished, tmp_path):
    study = ssmkit.Study.open(shutil.copytree(finished.layout.folder, tmp_path / "copy"))
    script = """
import sys
from builder.using import User, qt
from ssmkit.scene.segments import set_mask
user = User()
user.widget.openStudy(sys.argv[1])
editor = user.logic.outline
mask = editor.mask()
mask.voxels[0, 0, 0] = True
segment = editor.node.GetSegmentation().GetNthSegmentID(0)
qt.QTimer.singleShot(0, lambda: (set_mask(editor.node, segment, mask), user.gui.app.quit()))
user.gui.app.exec()
"""
    run_script(script, study.layout.folder)
    assert saved_mask(study)[0, 0, 0]


def test_an_emptied_outline_is_kept_aside_and_does_not_come_back(user, study):
    before = saved_mask(study).sum()
    user.press("Start again...", "Start again")
    assert kept(study) == [before] and "Outline" in user.logic.buildReason()
    assert study.build(jobs=1) is None and not study.layout.segmentation.exists()


def test_deleting_or_transforming_the_nodes_does_not_harm_the_outline(user, study):
    before, node = saved_mask(study), user.logic.outline.node
    shift = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLLinearTransformNode")
    node.SetAndObserveTransformNodeID(shift.GetID())
    assert node.GetParentTransformNode() is None
    slicer.mrmlScene.RemoveNode(node)
    slicer.mrmlScene.RemoveNode(slicer.util.getNode("Mean image"))
    user.go_to(user.panel.mean)
    user.go_to(user.outline)
    assert node_names("Segmentation") == ["Outline"]
    draw_corner(user)
    assert saved_mask(study)[before].all() and saved_mask(study).sum() > before.sum()


def test_what_another_program_wrote_meanwhile_is_not_lost(user, study):
    draw_corner(user)
    theirs = study.mean_image().with_voxels(saved_mask(study).astype(np.uint8))
    theirs.voxels[:2] = 1
    ssmkit.write_image(theirs, study.layout.segmentation)
    user.press("Undo")
    assert theirs.voxels.sum() in kept(study)


def test_an_edit_never_lands_on_a_mean_image_that_it_was_not_made_on(user, study):
    before, mean = saved_mask(study), study.mean_image()
    ssmkit.write_image(mean.with_voxels(mean.voxels[::-1]), study.layout.mean)
    draw_corner(user)
    assert "was remade" in user.notices() and np.array_equal(saved_mask(study), before)
    assert kept(study)[0] > before.sum()


def test_a_damaged_drawing_is_reported_and_kept(user, study):
    user.gui.menu("File", "Close scene")
    (study.layout.template / "drawing.json").write_text("{half")
    user.open(study)
    user.go_to(user.outline)
    assert "damaged" in user.outline.advice.text and user.logic.outline.mask().voxels.any()
    draw_corner(user)
    assert [path.read_text() for path in study.layout.earlier.glob("drawing-*")] == ["{half"]


def test_one_segment_of_a_file_becomes_the_outline(user, study, tmp_path):
    before, labels = saved_mask(study).sum(), study.mean_image()
    labels = labels.with_voxels(np.zeros(labels.voxels.shape, np.uint8))
    labels.voxels[2:5, 2:5, 2:5], labels.voxels[8:14, 9:15, 7:12] = 1, 2
    ssmkit.write_image(labels, tmp_path / "two.nii.gz")
    user.press("Use an existing segmentation")
    user.press("Load a segmentation file...", study.layout.mean)
    assert "not labels" in user.notices()
    user.press("Load a segmentation file...", tmp_path / "two.nii.gz")
    segment = user.outline.existing.segment
    user.gui.choose(segment, segment.itemText(1))
    user.press("Use this segment", "Replace")
    assert np.array_equal(saved_mask(study), labels.voxels == 2) and kept(study) == [before]
    assert not study.layout.shares.exists()


def test_a_subjects_label_is_refused_for_the_mean_and_carried_when_named(user, study, blobs):
    before = saved_mask(study)
    user.press("Start again...", "Start again")
    user.press("Use an existing segmentation")
    user.press("Load a segmentation file...", blobs / "labels/s2.nrrd")
    user.press("Use this segment")
    assert "does not lie on the mean image" in user.notices()
    user.gui.choose(user.outline.existing.drawnOn, "s2")
    user.run("Use this segment")
    after = user.logic.outline.mask().voxels
    assert (after & before).sum() / (after | before).sum() > 0.8
