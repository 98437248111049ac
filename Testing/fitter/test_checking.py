import numpy as np
import pytest
from fitter.checking import qt, slicer
from vtkmodules.util.numpy_support import vtk_to_numpy

from ssmkit.errors import InputError
from ssmkit.io.fits import read_fit, write_fit
from ssmkit.scene.frames import to_lps
from ssmkit.scene.models import mesh_of
from ssmkit.scene.slices import plane_of
from ssmkit.scene.volumes import image_of


def drawn(dots):
    assert dots.actor.GetVisibility()
    return to_lps(vtk_to_numpy(dots.actor.GetMapper().GetInput().GetPoints().GetData()))


def test_the_model_shows_each_subjects_points_their_spread_and_the_graph(checker):
    panel, model, gui = checker.panel.model, checker.logic.model, checker.gui
    checker.go_to(panel)
    gui.key(panel.subject.slider, "End")
    assert np.allclose(drawn(panel.picture.balls), model.particles[-1], atol=1e-4)
    assert not checker.node("Surface").GetDisplayVisibility()
    gui.choose(panel.figure, "Their spread across the subjects")
    assert np.allclose(drawn(panel.picture.spread), model.particles.reshape(-1, 3), atol=1e-4)
    gui.choose(panel.figure, "The graph of neighbours")
    assert panel.picture.edges.actor.GetMapper().GetInput().GetNumberOfLines() == len(model.edges)


def test_clouds_ellipsoids_and_the_band_have_the_calibrated_size(checker):
    fit = checker.logic.fit
    checker.rest()
    offsets = drawn(checker.stage.clouds.all).reshape(-1, 1000, 3) - fit.points[:, None]
    across = np.einsum("nsk,nk->ns", offsets, fit.normals)
    assert np.allclose(across.std(axis=1), fit.sd_normal_mm, rtol=0.12)

    checker.gui.choose(checker.check.look, "90% ellipsoids")
    shells = mesh_of(checker.node("Ellipsoids")).vertices.reshape(len(offsets), -1, 3)
    shells -= fit.points[:, None]
    squares = np.einsum("nsj,njk,nsk->ns", shells, np.linalg.inv(fit.covariances), shells)
    assert np.allclose(squares, 6.251, rtol=0.01)  # chi-squared with 3 degrees, at 90%

    outer, inner = mesh_of(checker.node("Band")).vertices.reshape(2, -1, 3)
    assert np.allclose(np.linalg.norm(outer - inner, axis=1), 3.29 * fit.vertex_sd_mm, atol=0.01)
    legend = slicer.modules.colors.logic().GetColorLegendDisplayNode(checker.node("Surface"))
    assert "mm" in legend.GetTitleText() and legend.GetVisibility()


def test_choosing_from_the_list_goes_to_the_point_and_explains_it(checker):
    gui, fit = checker.gui, checker.logic.fit
    gui.click(gui.row(checker.check.points.view, 3))
    point = fit.least_certain[3]
    assert checker.check.point == point
    for name in ("Red", "Green", "Yellow"):
        plane = plane_of(gui.view(name).mrmlSliceNode())
        assert abs((fit.points[point] - plane.origin) @ plane.normal) < 1e-3
    gui.choose(checker.check.shading, "Likelihood: where the scan looks right")
    assert checker.node("PlotChart").GetTitle() == f"Point {point + 1}"
    across, likelihood = (
        slicer.util.arrayFromTableColumn(checker.node("PlotTable1"), c) for c in "xy"
    )
    line = fit.points[point] + across[:, None] * fit.normals[point]
    assert np.corrcoef(likelihood, fit.explained(point).likelihood.at(line.T))[0, 1] > 0.9
    shown = gui.layouts.sliceWidget("Red").sliceLogic().GetForegroundLayer().GetVolumeNode()
    assert np.allclose(image_of(shown).voxels, fit.explained(point).likelihood.voxels)


def test_h_takes_everything_off_the_slices(checker):
    gui, view = checker.gui, checker.gui.view("Red")
    marked = np.ptp(gui.pixels(view), axis=2).astype(bool).sum()
    gui.key(view, "H")
    assert np.ptp(gui.pixels(view), axis=2).astype(bool).sum() < marked / 10
    checker.drag_chosen(1)
    assert not checker.logic.fit.holds


def test_undo_and_redo_reach_the_saved_fit(checker):
    logic, first = checker.logic, checker.logic.fit
    assert checker.check.point == first.next_point
    checker.drag_chosen(1)
    checker.press("Next to check")
    assert checker.check.point == logic.fit.next_point != first.next_point
    checker.gui.key(checker.gui.view("Red"), "Ctrl+Z")
    assert not read_fit(logic.opened.path).holds
    assert np.allclose(mesh_of(checker.node("Surface")).vertices, first.surface.vertices, atol=1e-4)
    checker.press("Redo")
    assert len(read_fit(logic.opened.path).holds) == 1


def test_dragging_in_3d_turns_the_view_and_corrects_nothing(checker):
    gui, camera = checker.gui, checker.gui.view("3D").cameraNode()
    checker.rest()
    start, before = gui.at("3D", checker.logic.fit.points.mean(axis=0)), camera.GetPosition()
    gui.drag(start, start.shifted(40, 0))
    assert camera.GetPosition() != before and not checker.logic.fit.holds


def test_the_slider_replays_the_iterations_beside_the_plot(checker):
    replay, fit = checker.panel.replay, checker.logic.fit
    checker.go_to(replay)
    checker.gui.key(replay.slider.slider, "Home")
    checker.rest()
    samples = drawn(checker.stage.clouds.all).reshape(-1, 1000, 3)
    assert samples.var(axis=1).sum(axis=1).mean() == pytest.approx(fit.variances_mm2[0], rel=0.05)
    assert np.allclose(slicer.util.arrayFromTableColumn(checker.node("PlotTable1"), "x"), 0)
    checker.press("Play")
    checker.gui.wait_until(lambda: replay.iteration > 0, timeout_s=20)
    checker.go_to(checker.check)
    assert not replay.player.isPlaying()


def test_another_windows_correction_is_not_overwritten(checker):
    fit, path = checker.logic.fit, checker.logic.opened.path
    write_fit(fit.held(0, fit.points[0]), path)
    with pytest.raises(InputError, match="Another window"):
        checker.logic.correct(1, fit.points[1])
    assert [hold.point for hold in read_fit(path).holds] == [0]


def test_a_scan_that_was_moved_off_its_fit_is_not_corrected(checker):
    moved = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLLinearTransformNode")
    checker.node("Scan").SetAndObserveTransformNodeID(moved.GetID())
    checker.drag_chosen(1)
    assert "has been moved" in checker.notices() and not checker.logic.fit.holds


def test_every_control_has_a_tooltip(user):
    kinds = qt.QPushButton, qt.QToolButton, qt.QCheckBox, qt.QComboBox, qt.QSlider, qt.QTableWidget
    controls = [found for kind in kinds for found in user.widget.parent.findChildren(kind)]
    assert len(controls) > 30 and [c for c in controls if not c.toolTip] == []
