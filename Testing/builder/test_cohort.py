import shutil

import numpy as np
import pytest
from builder.using import node_names, user_fixture

import ssmkit
from cohorts import blob
from driving import CONTROL, qt, slicer
from ssmkit.scene.volumes import add_volume

user = user_fixture()


@pytest.fixture
def new(user, tmp_path):
    (tmp_path / "new").mkdir()
    user.press("New study...", tmp_path / "new")
    return user.logic.study


def test_every_control_has_a_tooltip_and_every_disabled_button_says_why(user):
    for kind in (qt.QAbstractButton, qt.QComboBox, qt.QSpinBox, qt.QTableWidget, qt.QListWidget):
        for control in user.widget.parent.findChildren(kind):
            assert control.toolTip or control.className() == "QTableCornerButton", control
    assert user.gui.button("Folder...").toolTip == "Start a new study, or open one."
    user.go_to(user.panel.build)
    assert user.panel.build.builder.reasonLabel.text == "Start a new study, or open one."


def test_scans_come_from_files_and_from_a_table(user, new, blobs, tmp_path):
    user.press("Files...", [blobs / "scans/s0.nrrd", blobs / "scans/s1.nrrd"])
    assert node_names("ScalarVolume") == ["s0"]
    table = tmp_path / "cohort.csv"
    table.write_text(f"id,image,side\nl,{blobs}/scans/s2.nrrd,left\nr,{blobs}/scans/s3.nrrd,right")
    user.press("Table...", table)
    assert user.cells() == [["l", "mirrored", ""], ["r", "", ""], ["s0", "", ""], ["s1", "", ""]]
    user.select("s1")
    assert node_names("ScalarVolume") == ["s1"]


def test_a_mistake_gets_a_sentence_in_which_markup_stays_text(user, new, tmp_path):
    (tmp_path / "<b>empty").mkdir()
    user.press("Folder...", tmp_path / "<b>empty")
    assert "no images in" in user.notices() and "<b>empty" in user.notices()
    assert user.cohort.notice.textFormat == qt.Qt.PlainText
    user.press("Open study...", tmp_path)
    assert "There is no study in" in user.notices() and user.logic.study is new


def test_scene_volumes_are_saved_where_they_are_shown_and_without_their_names(user, new):
    scan = blob(0)[0]
    moved, _ = add_volume(scan, "Surname^Name"), add_volume(blob(1)[0], "Scout")
    shift = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLLinearTransformNode")
    matrix = np.eye(4)
    matrix[0, 3] = 30  # to the right
    slicer.util.updateTransformMatrixFromArray(shift, matrix)
    moved.SetAndObserveTransformNodeID(shift.GetID())

    def only_the_first(dialog):
        listing = dialog.findChild(qt.QListWidget)
        user.gui.click(user.gui.row(listing, 1))
        user.gui.key(listing, "Space")
        user.gui.click(user.gui.button("Add to cohort", dialog))

    user.press("Scene...", only_the_first)
    (subject,) = new.subjects
    assert subject.id == "scan_001"
    assert np.allclose(subject.scan().grid.origin, scan.grid.origin - (30, 0, 0))
    files = [path for path in new.layout.folder.rglob("*") if path.is_file()]
    assert [path.name for path in files if b"Surname" in path.read_bytes()] == ["key.csv"]
    user.press("Scene...", only_the_first)
    assert "already, as scan_001" in user.notices() and len(new.subjects) == 1


def test_mirroring_and_removing_act_on_the_selection(user, study):
    user.open(study)
    user.go_to(user.cohort)
    user.select("s1")
    user.gui.click(user.gui.row(user.cohort.table.view, 3), modifiers=CONTROL)
    user.press("Remove from cohort", "Cancel")
    assert len(study.subjects) == 5
    user.press("Remove from cohort", "Remove")
    assert [subject.id for subject in study.subjects] == ["s0", "s2", "s4"]
    assert user.states() == ["Done", "Done", "Done", "Out of date"]
    user.select("s2")
    user.press("Mirror (other side)")
    assert [subject.mirrored for subject in study.subjects] == [False, True, False]


def test_a_box_is_saved_as_its_handle_is_dragged(user, study):
    user.open(study)
    user.go_to(user.cohort)
    user.select("s2")
    user.press("Crop with a box")
    before = np.array(study.subjects[2].box)
    handle = np.array([before[3], (before[1] + before[4]) / 2, (before[2] + before[5]) / 2])
    user.gui.drag(user.gui.at("Red", handle), user.gui.at("Red", handle - (4, 0, 0)))
    user.select("s0")  # at once, before the pause after which it would be saved anyway
    assert np.allclose(study.subjects[2].box - before, (0, 0, 0, -4, 0, 0), atol=0.3)
    assert not node_names("MarkupsROI") and user.cells()[2][1] == "cropped"
    user.select("s2")
    assert node_names("MarkupsROI") == ["Crop box"]
    with pytest.raises(ssmkit.InputError, match="misses"):
        user.logic.setBox("s2", (900, 900, 900, 910, 910, 910))
    user.press("Crop with a box")
    assert study.subjects[2].box is None and user.states() == ["Done"] * 4


def test_failed_and_held_back_subjects_show_their_reasons(user, study, blobs, tmp_path):
    scan = blob(0)[0]
    noise = np.random.default_rng(0).normal(size=scan.voxels.shape).astype("f4")
    ssmkit.write_image(scan.with_voxels(noise), tmp_path / "noise.nrrd")
    shutil.copy(study.layout.state, tmp_path / "broken.nrrd")
    study.add_subjects([tmp_path / "noise.nrrd", tmp_path / "broken.nrrd"])
    user.open(study)
    user.run("Build the model")
    assert "could not be used" in user.notices()
    assert (
        "Review (1): noise. Failed, so not in the model (1): broken."
        in user.panel.build.summary.text
    )
    user.go_to(user.cohort)
    assert [row[2] for row in user.cells()[:3]] == ["Failed", "Held back", "Matched"]
    user.select("noise")
    assert "does not match the mean image" in user.cohort.detail.text


def test_settings_are_kept_and_a_bad_one_is_refused(user, study):
    user.open(study)
    settings = user.panel.settings
    assert not settings.vertices.visible
    user.press("Advanced settings")
    for text in ("50", "1200"):
        assert study.settings.vertices == 0 == settings.vertices.value
        user.gui.type(settings.vertices, text)
        user.gui.key(settings.vertices, "Return")
        assert ("not 50" in user.notices()) == (text == "50")
    user.gui.choose(settings.metric, "Mutual information")
    user.press("Refine the surfaces")
    user.press("Take size out of the model")
    assert study.settings == ssmkit.Settings("nmi", 1200, refine=False, scaling=False)
    assert user.states()[3] == "Out of date" and "Mean shape" not in node_names("Model")
