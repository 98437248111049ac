import shutil
import sys
from pathlib import Path

import numpy as np
from fitter.checking import names_in_scene, slicer
from viewer.hosting import run_script

from ssmkit.io.fits import read_fit
from ssmkit.scene.models import mesh_of
from ssmkit.scene.segments import mask_of, segment_names, set_mask
from ssmkit.scene.views import shows

ROOT = Path(__file__).resolve().parents[2]


def save_and_close(gui, path):
    with gui.answering(path):
        gui.menu("File", "Save scene...")
    gui.menu("File", "Close scene")


def reopen(gui, path):
    with gui.answering(path):
        gui.menu("File", "Open scene...")
    gui.settle()


def test_both_modules_work_after_saving_closing_and_reloading(checker, study, tmp_path):
    gui, logic = checker.gui, checker.logic
    builder = gui.module("SSMBuilder")
    builder.openStudy(str(study.layout.folder))
    gui.module("ParticleNBPRegistration")
    place = checker.drag_chosen(1)
    gui.wait_until(lambda: checker.node("PlotChart"))
    save_and_close(gui, tmp_path / "both.mrb")
    assert not (logic.model or logic.fit or builder.logic.study or checker.stage.clouds)
    assert checker.panel.model.step.isExpanded()

    reopen(gui, tmp_path / "both.mrb")
    gui.wait_until(lambda: logic.fit and builder.logic.study and checker.node("PlotChart"))
    assert np.linalg.norm(mesh_of(checker.node("Surface")).vertices - place, axis=1).min() < 0.3
    ours = [name for name in names_in_scene() if name.startswith(("scan_001", "Point "))]
    assert len(ours) == len(set(ours)) and "scan_001 summary" in ours
    shown = [n for n in slicer.util.getNodesByClass("vtkMRMLModelNode") if n.GetDisplayVisibility()]
    assert {n.GetName() for n in shown} == {"scan_001 surface", "scan_001 band"}
    checker.drag_chosen(1)
    assert len(logic.fit.holds) == 2
    checker.press("Undo")
    checker.press("Undo")
    assert not logic.fit.holds

    gui.module("SSMBuilder")
    builder.logic.showMean()
    background = gui.layouts.sliceWidget("Red").sliceLogic().GetBackgroundLayer().GetVolumeNode()
    assert background.GetName() == "Mean image"


def test_a_scene_whose_fit_has_gone_keeps_its_nodes(checker, fitted_once, tmp_path):
    save_and_close(checker.gui, tmp_path / "scene.mrb")
    shutil.rmtree(checker.logic.results.folder)
    reopen(checker.gui, tmp_path / "scene.mrb")
    checker.gui.wait_until(lambda: "cannot be corrected" in checker.notices(), timeout_s=5)
    shutil.copytree(fitted_once, checker.logic.results.folder)
    checker.logic.openFit("scan_001")
    assert names_in_scene().count("scan_001 surface") == 2


def test_painting_on_the_segmentation_outlasts_corrections_and_other_fits(checker):
    node, logic = checker.node("Label"), checker.logic
    painted = logic.fit.label()
    painted.voxels[:2, :2, :2] = 1
    set_mask(node, next(iter(segment_names(node))), painted)
    checker.drag_chosen(1)
    checker.press("Keep a copy in the scene")
    logic.openFit("scan_001")
    assert node.GetScene() and list(segment_names(node).values()) == ["Fitted", "Edited by hand"]
    assert mask_of(node, list(segment_names(node))[1], painted.grid).voxels[:2, :2, :2].all()
    assert sum("(copy)" in name for name in names_in_scene()) == 4


def test_deleted_nodes_come_back_with_the_next_correction(checker):
    roles = "Surface", "Band", "Label", "Points", "Summary"
    for role in (*roles, "Scan"):
        slicer.mrmlScene.RemoveNode(checker.node(role))
    checker.press("It is right")
    assert all(checker.node(role) for role in roles)


def test_the_logic_works_alone_when_installed_and_quitting_ends_its_job(fitted_once, tmp_path):
    installed = shutil.copytree(ROOT / "ParticleNBPRegistration", tmp_path / "installed")
    shutil.copytree(ROOT / "ssmkit", installed / "ssmkit")
    script = """
import sys
from pathlib import Path
from driving import Driver, qt
installed, results = sys.argv[1:]
gui = Driver()
for name in [name for name in sys.modules if name.startswith("ssmkit")]:
    del sys.modules[name]
sys.modules.update(dict.fromkeys(("matplotlib", "tqdm", "jinja2", "h5py", "dask")))
gui.app.moduleManager().load(Path(installed), "ParticleNBPRegistration")
assert "ssmkit" not in sys.modules
from ParticleNBPRegistration import ParticleNBPRegistrationLogic
logic = ParticleNBPRegistrationLogic()
logic.setResultsFolder(results)
logic.openFit("scan_001")
logic.correct(5, logic.fit.points[5] + 1)
import ParticleNBPRegistrationLib.main_panel, ParticleNBPRegistrationLib.self_test
logic.loadDemo()
process = logic._runner._process
qt.QTimer.singleShot(0, lambda: gui.app.quit())
gui.app.exec()
assert process.state() == qt.QProcess.NotRunning
print(sys.modules["ssmkit"].__file__)
"""
    results = shutil.copytree(fitted_once, tmp_path / "results")
    assert run_script(script, installed, results).splitlines()[-1].startswith(str(installed))
    assert len(read_fit(results / "scan_001.fit.npz").holds) == 1


def test_the_self_test_passes(user):
    module = sys.modules["ParticleNBPRegistration"]
    test = module.ParticleNBPRegistrationTest()
    test.delayDisplay = (said := []).append
    test.runTest()
    assert said[-1] == "Test passed"


NEXT_DAY = """
import sys
from pathlib import Path
from driving import open_window
gui = open_window()
with gui.answering(Path(sys.argv[1])):
    gui.menu("File", "Open scene...")
logic = gui.module("ParticleNBPRegistration").logic
gui.wait_until(lambda: logic.display.nodes.get("PlotChart"))
print(len(logic.fit.holds), gui.view("Plot").visible)
"""


def test_a_scene_that_was_saved_while_checking_opens_in_a_new_session(checker, tmp_path):
    gui = checker.gui
    checker.drag_chosen(1)
    save_and_close(gui, tmp_path / "scene.mrb")
    assert run_script(NEXT_DAY, tmp_path / "scene.mrb").split() == ["1", "True"]


def test_the_next_scan_is_never_shown_under_the_last_ones_fit(checker, blobs):
    gui, step = checker.gui, checker.panel.fit
    for name in ("s1", "s2"):
        with gui.answering(blobs / f"scans/{name}.nrrd"):
            gui.menu("File", "Add volume...")
        gui.wait_until(step.step.isExpanded, timeout_s=5)
        assert not checker.node("Surface").GetDisplayVisibility()
        assert step.volumes.currentText == name and not step.mirror.checked
        checker.press("Other side")
        checker.go_to(checker.check)
        assert shows(gui.layouts.sliceWidget("Red"), checker.node("Scan"))
    slicer.mrmlScene.RemoveNode(step.volume)
    checker.go_to(step)
    assert step.volumes.currentText == "s1" and not step.mirror.checked


def test_the_list_of_fits_has_room_to_say_whose_each_is(checker):
    checker.go_to(checker.panel.fit)
    view = checker.panel.fit.fits.view
    assert view.columnWidth(0) > view.fontMetrics().horizontalAdvance("scan_001: hippocampus_001")


def test_neither_module_offers_or_shows_the_others_nodes(checker, study):
    gui = checker.gui
    builder = gui.module("SSMBuilder")
    builder.openStudy(str(study.layout.folder))
    gui.click(builder.panel.cohort.step.header)
    checker.press("Scene...")
    assert "No other volumes" in builder.panel.cohort.notice.text
    gui.module("ParticleNBPRegistration")
    checker.go_to(checker.panel.fit)
    assert not checker.panel.fit.volumes.count
    builder.logic.openStudy(study.layout.folder)  # as a loaded scene, or a finished job, does
    assert not builder.logic.outline.node.GetDisplayVisibility()
