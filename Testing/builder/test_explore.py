import shutil

import numpy as np
import pytest
from builder.using import node_names, user_fixture
from PIL import Image

import ssmkit
from driving import Spot, qt, slicer
from ssmkit.scene.frames import to_lps
from ssmkit.scene.models import mesh_of
from ssmkit.shape.effects import shape_effect
from ssmkit.shape.merit import compactness, generalization, specificity
from ssmkit.shape.posterior import posterior

user = user_fixture()


def exploring(user, study):
    user.open(study)
    user.go_to(user.panel.explore)
    return user.panel.explore, study.model()


def shows(mesh, name="Shape"):
    vertices = to_lps(slicer.util.arrayFromModelPoints(slicer.util.getNode(name)))
    return np.allclose(vertices, mesh.vertices, atol=1e-3)


def colours(name="Shape"):
    return slicer.util.arrayFromModelPointData(slicer.util.getNode(name), "Shown").copy()


def plotted():
    (table,) = slicer.util.getNodesByClass("vtkMRMLTableNode")
    return slicer.util.arrayFromTableColumn(table, "y")


def test_sliders_plots_and_buttons_show_the_models_shapes(user, finished):
    explore, model = exploring(user, finished)
    gui, sliders = user.gui, explore.modes.sliders
    assert "Size is taken out" in explore.summary.text and shows(model.mean)
    gui.drag(sliders[0].slider, Spot(sliders[0].slider, qt.QPoint(900, 5)))
    gui.type(sliders[1].box, "-1.5")
    gui.key(sliders[1].box, "Return")
    shape = model.instance([3, -1.5])
    distances = np.linalg.norm(shape.vertices - model.mean.vertices, axis=1)
    assert shows(shape) and np.allclose(colours(), distances, atol=1e-4)
    assert (
        slicer.util.getNodesByClass("vtkMRMLColorLegendDisplayNode")[0].GetTitleText()
        == "Moved (mm)"
    )

    gui.click(gui.at_plot(*model.scores[3, :2]))
    assert shows(model.instance(model.scores[3])) and explore.modes.shaper.subject == "s3"
    user.press("Random shape")
    drawn = model.coefficients(mesh_of(slicer.util.getNode("Shape")))
    assert np.allclose([slider.box.value for slider in sliders[:4]], drawn, atol=0.06)
    user.press("Mean shape")
    user.press("Play")
    gui.wait_until(lambda: sliders[0].box.value > 1)
    user.press("Stop")
    assert not shows(model.mean)

    gui.choose(explore.plots, "Compactness")
    assert np.allclose(plotted(), 100 * compactness(model))
    gui.choose(explore.plots, "Generalization")
    gui.wait_until(lambda: not explore.explorer.work)
    assert np.allclose(plotted(), generalization(model).mean(axis=0))
    gui.choose(explore.plots, "Specificity")
    assert np.allclose(plotted(), specificity(model))
    user.go_to(user.panel.build)
    assert gui.view("Red").visible and not gui.view("3D").cameraNode().GetParallelProjection()
    assert "Shape" not in node_names("Model") and not node_names("Table")


def test_three_shapes_stay_side_by_side_as_the_view_is_turned(user, finished):
    explore, model = exploring(user, finished)
    user.gui.choose(explore.modes.modes, explore.modes.modes.itemText(1))
    user.press("Side by side")
    steps = {"-2 SD": -2, "Mean": 0, "+2 SD": 2}
    models = {node.GetName(): node for node in slicer.util.getNodesByClass("vtkMRMLModelNode")}
    assert all(shows(model.instance([0, sd]), models[n].GetID()) for n, sd in steps.items())
    corner = Spot(user.gui.view("3D"), qt.QPoint(9, 9))
    user.gui.drag(corner, corner.shifted(150, 40))
    spots = [user.gui.at("3D", mesh_of(models[n]).vertices.mean(axis=0)).point for n in steps]
    assert np.ptp([spot.y() for spot in spots]) <= 2
    assert np.diff([spot.x() for spot in spots]).min() > 150


def test_a_dragged_point_gives_the_likeliest_shape_and_the_variation_that_remains(user, finished):
    explore, model = exploring(user, finished)
    user.press("Pin and drag points")
    before, start = colours(), user.gui.at("3D", np.zeros(3))
    user.gui.drag(start, start.shifted(12, -8))
    ((vertex, place),) = explore.modes.shaper.pins.items()
    assert (user.gui.at("3D", place).point - start.shifted(12, -8).point).manhattanLength() <= 1
    expected = posterior(model, [vertex], [place])
    assert shows(expected.shape) and not shows(model.mean)
    assert np.allclose(colours(), expected.sd_mm) and colours()[vertex] < before[vertex]
    user.gui.key(explore.modes.sliders[0].slider, "End")
    assert shows(expected.model.instance([3]))
    user.press("Mean shape")
    user.gui.click(user.gui.at("3D", expected.shape.vertices[vertex]))
    assert shows(model.mean) and np.allclose(colours(), before)


def test_the_shape_a_picture_and_an_animation_are_saved(user, finished, tmp_path):
    explore, model = exploring(user, finished)
    user.gui.key(explore.modes.sliders[0].slider, "Home")
    user.press("Save what is on screen")
    user.press("Shape...", tmp_path / "one.stl")
    assert "ends in .vtp" in user.notices()
    user.press("Shape...", tmp_path / "one")
    assert np.allclose(ssmkit.read_mesh(tmp_path / "one.vtp").vertices, model.instance(-3).vertices)
    user.press("Picture...", tmp_path / "one.png")
    assert np.array_equal(Image.open(tmp_path / "one.png"), user.gui.pixels(user.gui.view("3D")))
    user.press("Animation...", tmp_path / "one.gif")
    user.gui.wait_until(lambda: "Saved one.gif" in user.notices())
    with Image.open(tmp_path / "one.gif") as film:
        assert film.n_frames > 20
    assert shows(model.instance(-3))


def tick(*rows):
    def answer(dialog):
        listing = dialog.findChild(qt.QListWidget)
        for row in rows:
            listing.setCurrentRow(row)
            qt.QApplication.sendEvent(
                listing, qt.QKeyEvent(qt.QEvent.KeyPress, qt.Qt.Key_Space, qt.Qt.NoModifier)
            )
        dialog.accept()

    return answer


def test_groups_and_trends_from_a_table_are_drawn_on_the_mean_shape(user, demo, tmp_path):
    study = ssmkit.Study.open(shutil.copytree(demo.layout.folder, tmp_path / "study"))
    explore, model = exploring(user, study)
    asking, scores = explore.asking, model.scores
    table = {
        name: {
            "group": "$wide$ one" if scores[k, 0] > np.median(scores[:, 0]) else "narrow",
            "age": f"{60.25 + 10 * scores[k, 1]:.2f}",
            "site": str(k % 3),
        }
        for k, name in enumerate(model.subjects)
    }
    rows = [",".join([name, *cells.values()]) for name, cells in table.items()]
    (tmp_path / "t.csv").write_text("\n".join(["id,group,age,site", *rows, "nobody,a,1,1"]))
    user.press("Groups and trends")
    assert "Add a table" in user.gui.button("Run the test").toolTip
    user.press("Add a table...", tmp_path / "t.csv")
    assert "match no subject: nobody" in user.notices()

    user.press("Adjust for...", tick(1))
    (question,) = user.run("Run the test", "Read as groups")
    assert '"site" holds only 0, 1, 2' in question and "--" not in question
    effect = shape_effect(model, table, "group", ["site"], kinds={"site": "groups"})
    (outward,) = effect.outward_mm.values()
    assert f"Shape is related to group (p = {effect.test.p_overall:.2g})" in asking.headline.text
    assert "Adjusted for site" in asking.details.text and "Size was taken" in asking.details.text
    assert shows(model.mean) and np.allclose(colours(), outward, atol=1e-3)
    user.gui.choose(asking.shown, "The shapes side by side")
    assert {"group: $wide$ one", "group: narrow"} <= set(node_names("Model"))

    user.gui.choose(asking.effect, "age")
    user.press("Adjust for...", tick(1))
    user.run("Run the test")
    ages = sorted(float(cells["age"]) for cells in table.values())
    assert asking.shown.currentText == f"age: {ages[-1]:g}, against age: {ages[0]:g}"
    user.press("Colour only where significant")
    significant = shape_effect(model, table, "age").significant
    assert np.array_equal(colours() != 0, significant) and 0 < significant.mean() < 1
    user.press("Groups and trends")
    assert explore.modes.sliders[0].visible and shows(model.mean) and not colours().any()


def test_an_export_opens_again_in_the_explorer(user, study, tmp_path):
    explore, model = exploring(user, study)
    (tmp_path / "out").mkdir()
    user.press("Other programs")
    user.gui.choose(explore.tools.format, "Statismo or Scalismo model")
    user.run("Export...", tmp_path / "out")
    assert "model.h5" in user.notices()
    user.press("Open another model...", tmp_path / "out/model.h5")
    user.gui.wait_until(lambda: not explore.explorer.work)
    user.gui.key(explore.modes.sliders[0].slider, "End")
    assert explore.summary.text.startswith("model.h5") and shows(model.instance(3))
    assert "study's own model" in user.gui.button("Export...").toolTip
    user.press("Back to the study's model")
    assert shows(model.mean)


def test_particles_open_without_a_study_and_a_damaged_file_gets_a_sentence(user, tmp_path):
    explore, rng = user.panel.explore, np.random.default_rng(0)
    points = rng.normal(0, 10, (64, 3))
    for number in range(4):
        np.savetxt(tmp_path / f"p{number}_world.particles", points + rng.normal(size=(64, 3)))
    (tmp_path / "bad.h5").write_text("not a model")
    user.go_to(explore)
    user.press("Other programs")
    for name, told in (("bad.h5", "bad.h5"), ("p0_world.particles", "")):
        user.press("Open another model...", tmp_path / name)
        user.gui.wait_until(lambda: not explore.explorer.work)
        assert told in user.notices() and "unexpectedly" not in user.notices()
    before = user.gui.pixels(user.gui.view("3D"))[80:]
    user.gui.key(explore.modes.sliders[0].slider, "End")
    assert "Subjects: 4" in explore.summary.text and len(colours()) == 64
    assert (user.gui.pixels(user.gui.view("3D"))[80:] != before).any(axis=2).sum() > 500


@pytest.mark.parametrize("step", ["cohort", "review", "explore"])
def test_every_control_has_a_tooltip(user, finished, step):
    user.open(finished)
    panel = getattr(user.panel, step)
    user.go_to(panel)
    kinds = qt.QPushButton, qt.QCheckBox, qt.QToolButton, qt.QComboBox, qt.QSlider, qt.QSpinBox
    controls = [control for kind in kinds for control in panel.step.findChildren(kind)]
    assert len(controls) > 8 and all(control.toolTip for control in controls)


def test_a_scene_that_was_saved_while_exploring_reopens_with_slices_to_draw_on(
    user, study, tmp_path
):
    user.open(study)
    user.go_to(user.panel.explore)
    for entry in ("Save scene...", "Open scene..."):
        with user.gui.answering(tmp_path / "scene.mrb"):
            user.gui.menu("File", entry)
    user.gui.wait_until(lambda: user.logic.study)
    user.go_to(user.outline)
    assert user.gui.view("Red").visible
