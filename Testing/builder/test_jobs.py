import numpy as np
import pytest
from builder.using import node_names, saved_mask, user_fixture

from driving import CONTROL, slicer
from ssmkit.errors import CancelledError
from ssmkit.scene.segments import set_mask
from ssmkit.study.build import Standing
from ssmkit.study.progress import Monitor
from ssmkit.study.settings import Stage

user = user_fixture()


def test_the_demo_loads_with_one_button_and_its_work_can_be_cancelled(user, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    user.run("Demo")
    assert len(user.cells()) == 12 and node_names("ScalarVolume") == ["phantom_01"]
    user.go_to(user.outline)
    user.press("Use the demo's ready outline")
    assert user.states() == ["Done", "To do", "Running", "To do"]
    assert "Wait for the running work" in user.gui.button("New study...").toolTip
    progress = user.panel.study.progress
    user.gui.wait_until(lambda: "Mean image" in progress.stageLabel.text)
    user.press("Cancel")
    user.wait()
    assert "Cancelled" in user.notices() and not progress.visible
    assert user.states() == ["Done", "To do", "To do", "To do"]


def test_each_stage_runs_alone(user, study):
    study.configure(metric="nmi")
    user.open(study)
    user.press("One stage at a time")
    stages = Stage.REGISTRATION, Stage.WARPING, Stage.REFINEMENT, Stage.MODEL
    for count, name in enumerate(("Register", "Warp", "Refine", "Model"), 1):
        user.run(f"{name} ({'out of date' if name == 'Register' else 'to do'})")
        done = [study.standings()[stage] is Standing.DONE for stage in stages]
        assert done == [k < count for k in range(4)]
    assert user.states() == ["Done"] * 4


def test_remaking_an_outlined_mean_asks_first_and_shows_the_carried_outline(user, study):
    study.remove_subjects(["s3", "s4"])
    mean, volume = study.layout.mean.read_bytes(), saved_mask(study).sum()
    user.open(study)
    user.go_to(user.outline)
    centre = user.logic.outline.mean.grid.centre
    user.draw(centre + np.array([(-2, -2, 0), (9, -2, 0), (0, 2, 0)]), modifiers=CONTROL)
    user.go_to(user.panel.mean)
    (question,) = user.press("Remake the mean image...", "Cancel")
    assert "carried over" in question and not user.logic.task
    user.run("Remake the mean image...", "Remake")
    assert user.outline.step.isExpanded() and "carried over" in user.notices()
    assert np.array_equal(user.logic.outline.mean.voxels, study.mean_image().voxels)
    assert np.array_equal(user.logic.outline.mask().voxels, saved_mask(study))
    assert 0.8 < saved_mask(study).sum() / volume < 1.2
    assert not user.logic.outline.drawing.contours  # they were drawn on the other image
    assert mean in [path.read_bytes() for path in study.layout.earlier.glob("*/mean.nrrd")]


def test_an_outline_that_a_cancelled_remake_left_behind_cannot_be_edited(user, study):
    class UntilCarrying(Monitor):
        def progress(self, progress):
            if progress.stage == "Carrying labels":
                raise CancelledError

    study.remove_subjects(["s3", "s4"])
    with pytest.raises(CancelledError):
        study.build(rebuild_mean=True, jobs=1, monitor=UntilCarrying())
    user.open(study)
    user.click([user.logic.outline.mean.grid.centre])
    assert user.states()[2] == "Out of date" and user.outline.wire.tracer is None
    assert not user.logic.outline.mask().voxels.any()
    user.go_to(user.panel.mean)
    user.run("Carry the outline over")
    assert user.states()[2] == "Done" and user.logic.outline.mask().voxels.any()


def test_the_outline_is_left_alone_during_a_build_and_closing_the_scene_loses_no_edit(user, study):
    study.configure(metric="nmi")
    user.open(study)
    user.press("Build the model")
    user.go_to(user.outline)
    editor, before = user.logic.outline, study.layout.segmentation.read_bytes()
    user.click([editor.mean.grid.centre])
    assert user.outline.wire.tracer is None and "Wait" in user.outline.advice.text
    edited = editor.mask()
    edited.voxels[:, :, ::2] = False
    set_mask(editor.node, editor.node.GetSegmentation().GetNthSegmentID(0), edited)
    user.logic.refresh()
    assert user.logic.task and study.layout.segmentation.read_bytes() == before
    user.gui.menu("File", "Close scene")
    assert np.array_equal(saved_mask(study), edited.voxels)
    study.configure(metric="correlation")  # which a build that lived on would have locked
    assert user.states() == ["To do"] * 4 and not user.cells() and not user.notices()


def test_a_saved_scene_reopens_its_study_as_it_is_now(user, study, tmp_path):
    user.open(study)
    with user.gui.answering(tmp_path / "scene.mrb"):
        user.gui.menu("File", "Save scene...")
    user.go_to(user.outline)
    user.press("Start again...", "Start again")
    for _ in range(2):  # over the open study, and into an empty scene
        with user.gui.answering(tmp_path / "scene.mrb"):
            user.gui.menu("File", "Open scene...")
        user.gui.wait_until(lambda: user.logic.study)
        assert user.states() == ["Done", "Done", "To do", "Out of date"]
        assert (node_names("Segmentation"), node_names("Volume")) == (["Outline"], ["Mean image"])
        assert not user.logic.outline.mask().voxels.any()
        user.gui.menu("File", "Close scene")

    study.layout.folder.rename(tmp_path / "moved")
    with user.gui.answering(tmp_path / "scene.mrb"):
        user.gui.menu("File", "Open scene...")
    user.gui.wait_until(lambda: "There is no study in" in user.notices())
    assert slicer.util.getNode("Outline").GetSegmentation().GetNumberOfSegments() == 1
