from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk
from viewer.hosting import CENTRE, SAMPLE, ball, octahedron, run_script, show_ball

from driving import RIGHT, gui_fixture, qt, slicer
from ssmkit.scene import models, volumes

gui = gui_fixture(SAMPLE)


def test_a_module_is_set_up_once_and_entered_and_left_each_time(gui):
    gui.choose(gui.window.moduleSelector().chooser, "Sample module")
    assert slicer.util.selectedModule() == "Sample"
    widget = slicer.util.getModuleWidget("Sample")
    assert widget.parent.isEntered and widget.parent.visible
    slicer.util.selectModule("")
    gui.module("Sample")
    assert widget.calls[-3:] == ["enter", "exit", "enter"]
    assert widget.calls.count("setup") == 1
    assert widget.resourcePath("a.png") == str(SAMPLE / "Resources/a.png")


def test_a_panel_takes_typing_scrolls_and_asks_through_a_real_dialog(gui):
    widget = gui.module("Sample")
    gui.type(widget.amount, "42")
    gui.choose(widget.unit, "cm")
    with gui.answering("Cancel") as asked:
        gui.click(gui.button("Keep"))
    assert (asked, widget.logic.kept()) == (["Keep this length?"], "")
    assert gui.window.moduleSelector().scrollArea.verticalScrollBar().value > 0
    with gui.answering("OK"):
        gui.click(gui.button("Keep"))
    assert slicer.util.getModuleLogic("Sample").kept() == "42 cm"


def test_a_module_has_help_and_a_self_test(gui):
    widget = gui.module("Sample")
    with gui.answering("OK") as shown:
        gui.menu("Help", "About this module")
    assert "Counts clicks." in shown[0]
    slicer.selfTests["Sample"]()
    assert widget.logic.kept() == "self-test"


def test_a_module_gets_the_mouse_and_keys_of_a_view_before_the_view_does(gui):
    show_ball(gui)
    widget, point = gui.module("Sample"), CENTRE + np.array([5, -7, 0])
    widget.mouse.clear()
    widget.keys.clear()
    gui.double_click(gui.at("Red", point))
    gui.click(gui.at("Red", point), RIGHT)
    events, positions = zip(*widget.mouse, strict=True)
    assert events == ("LeftButtonPressEvent", "LeftButtonDoubleClickEvent", "RightButtonPressEvent")
    assert np.allclose(positions, point, atol=0.2)
    assert gui.view("3D").visible  # the double-click did not go on to maximize the view
    for keys in ("x", "Return", "Ctrl+Z"):
        gui.key(gui.view("Red"), keys)
    with gui.holding(gui.view("Red"), qt.Qt.Key_Shift):
        assert widget.keys == [("x", 0), ("Return", 0), ("Control_L", 1), ("z", 1), ("Shift_L", 0)]


@pytest.mark.parametrize(
    ("title", "shown"),
    [
        ("3D only", ["3D"]),
        ("Green slice only", ["Green"]),
        ("Slices, 3D and plot", ["Red", "Green", "Yellow", "3D", "Plot"]),
    ],
)
def test_the_view_menu_switches_layouts(gui, title, shown):
    gui.menu("View", title)
    visible = {widget.viewWidget() for widget in gui.layouts.viewWidgets() if widget.visible}
    assert visible == {gui.view(name) for name in shown}


def test_a_volume_is_added_from_a_file(gui, tmp_path):
    scan = sitk.GetImageFromArray(ball().voxels.T)
    scan.SetOrigin(ball().grid.origin)
    scan.SetSpacing(ball().grid.spacing_mm)
    sitk.WriteImage(scan, tmp_path / "knee.nii.gz")
    with gui.answering(tmp_path / "knee.nii.gz"):
        gui.menu("File", "Add volume...")
    assert volumes.image_of(slicer.util.getNode("knee")).grid.matches(ball().grid)
    assert gui.colour(gui.at("Red", CENTRE)).min() > 200


@pytest.mark.parametrize(
    ("entry", "name"), [("Add volume...", "a.nrrd"), ("Open scene...", "a.mrb")]
)
def test_a_damaged_file_is_named_in_a_message(gui, tmp_path, entry, name):
    (tmp_path / name).write_text("not what it claims to be")
    with gui.answering(tmp_path / name, "OK") as shown:
        gui.menu("File", entry)
    assert name in shown[0]


def test_a_scene_is_saved_closed_and_opened_again(gui, tmp_path):
    show_ball(gui)
    models.add_model(octahedron(), "model")
    logic = gui.module("Sample").logic
    logic.keep("7 mm")
    with gui.answering(tmp_path / "work"):
        gui.menu("File", "Save scene...")
    gui.menu("File", "Close scene")
    assert (slicer.util.getNodes("ball"), logic.kept()) == ({}, "")
    with gui.answering(tmp_path / "work.mrb"):
        gui.menu("File", "Open scene...")
    assert logic.kept() == "7 mm"
    assert np.allclose(models.mesh_of(slicer.util.getNode("model")).vertices, octahedron().vertices)
    assert gui.colour(gui.at("Red", CENTRE)).min() > 200
    gui.wheel(gui.view("Red"), 8)
    assert gui.colour(gui.at("Red", CENTRE)).max() < 50


def test_the_usual_helpers_work(gui):
    slicer.util.showStatusMessage("Ready")
    assert slicer.util.mainWindow().statusBar().currentMessage() == "Ready"
    assert Path(slicer.util.tempDirectory()).parent == Path(slicer.app.temporaryPath)
    with (
        gui.answering("OK") as shown,
        pytest.raises(ValueError, match="no scans"),
        slicer.util.tryWithErrorDisplay("Could not build.", waitCursor=True),
    ):
        raise ValueError("no scans")
    assert shown == ["Could not build.\n\nno scans"]
    chart = slicer.util.plot(np.eye(3))
    slicer.util.forceRenderAllViews()
    gui.settle()
    assert gui.view("Plot").visible and gui.view("Plot").chart().GetNumberOfPlots() == 3
    assert gui.layouts.plotWidget(0).mrmlPlotViewNode().GetPlotChartNode() is chart


def test_a_row_out_of_sight_is_scrolled_to_clicked_and_photographed(gui, tmp_path):
    names = qt.QListWidget()
    names.addItems([f"scan {number}" for number in range(100)])
    names.show()
    gui.click(gui.row(names, 80))
    gui.screenshot(tmp_path / "list.png", names)
    names.close()
    assert names.currentRow == 80
    assert qt.QImage(str(tmp_path / "list.png")).size() == names.size


def test_quitting_from_the_menu_leaves_the_module_and_closes_the_window(gui):
    widget = gui.module("Sample")
    gui.menu("File", "Quit")
    assert widget.calls[-1] == "exit" and not gui.window.visible


def test_an_exception_in_a_slot_or_an_observer_fails_the_test(gui):
    button = qt.QPushButton(gui.window)
    button.clicked.connect(lambda: 1 / 0)
    button.show()
    with pytest.raises(ZeroDivisionError):
        gui.click(button)
    button.hide()
    interactor = gui.view("Red").interactor()
    tag = interactor.AddObserver("MouseMoveEvent", lambda *_: [][0], 1.0)
    with pytest.raises(IndexError):
        gui.move(gui.view("Red"))
    interactor.RemoveObserver(tag)


def test_an_unexpected_dialog_fails_the_test_instead_of_hanging_it(gui):
    slicer.util.errorDisplay("Surprise")
    with pytest.raises(AssertionError, match="Surprise"):
        gui.settle()


def test_run_opens_the_study_and_cleans_up_on_quitting(tmp_path):
    folder = tmp_path / "SSMBuilder"
    folder.mkdir()
    source = (SAMPLE / "Sample.py").read_text().replace("Sample", "SSMBuilder")
    quit_soon = "qt.QTimer.singleShot(0, slicer.util.mainWindow().close)"
    opening = 'self.calls.append(f"open {path}")'
    (folder / "SSMBuilder.py").write_text(source.replace(opening, f"{opening}; {quit_soon}"))
    script = """
import pathlib, sys, slicer, ssmkit.viewer
ssmkit.viewer.module_folders = lambda: [pathlib.Path(sys.argv[1])]
code = ssmkit.viewer.run(pathlib.Path("lumbar"))
print(code, *slicer.modules.SSMBuilderWidget.calls, sep=", ")
"""
    assert run_script(script, folder) == "0, setup, enter, open lumbar, exit, cleanup\n"


def test_a_dense_screen_is_rendered_in_full_and_clicked_in_the_right_place():
    script = """
from driving import open_window
from viewer.hosting import CENTRE, SAMPLE, show_ball
gui = open_window(SAMPLE)
show_ball(gui)
widget, view, point = gui.module("Sample"), gui.view("Red"), CENTRE + (5, 3, 0)
assert view.mrmlSliceNode().GetDimensions() == (2 * view.width, 2 * view.height, 1)
assert gui.colour(gui.at("Red", point)).min() > 200
assert gui.colour(gui.at("Red", CENTRE + (11, 0, 0))).max() < 50
gui.click(gui.at("Red", point))
print(abs(widget.mouse[0][1] - point).max())
"""
    assert float(run_script(script, QT_SCALE_FACTOR="2")) < 0.2
