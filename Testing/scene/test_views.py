import numpy as np
import pytest
from PIL import Image

from driving import SHIFT, Spot, gui_fixture, qt, slicer  # isort: skip

from cohorts import ball, sphere
from ssmkit.errors import InputError
from ssmkit.scene.colours import Palette, Scale, colour_by, uncolour
from ssmkit.scene.layouts import PLOT, THREE_D, BorrowedLayout, split
from ssmkit.scene.models import add_model
from ssmkit.scene.owned_nodes import OwnedNodes
from ssmkit.scene.packages import require_packages
from ssmkit.scene.picking import PointPicker, SurfaceDragger
from ssmkit.scene.pictures import save_picture
from ssmkit.scene.plots import Chart, Plot, Series
from ssmkit.scene.sliders import Player, ValueSlider
from ssmkit.scene.views import VIEWPOINT, look_at, show_volume
from ssmkit.scene.volumes import add_volume

gui = gui_fixture()
FACING = 10 * VIEWPOINT * (-1, -1, 1) / np.linalg.norm(VIEWPOINT)


@pytest.fixture
def globe(gui):
    mesh = sphere(10, 2000)
    show_volume(add_volume(ball(10), "Ball"))
    node = add_model(mesh, "Globe")
    look_at(mesh.vertices)
    gui.settle()
    return mesh, node


def test_values_show_as_colours_with_a_legend_and_in_a_saved_picture(gui, globe, tmp_path):
    mesh, node = globe
    plain = gui.pixels(gui.view("3D"))
    scale = Scale.reaching("Height (mm)", Palette.SIGNED, 3.3)
    assert (scale.low, scale.high) == (-4, 4)
    colour_by(node, mesh.vertices[:, 2] - FACING[2], scale)
    above, below = (gui.colour(gui.at("3D", FACING).shifted(0, down)) for down in (-90, 90))
    assert above[0] > above[2] + 40 and below[2] > below[0] + 40
    assert (gui.pixels(gui.view("3D")) != plain)[:, -20:].any()
    save_picture(gui.view("3D"), tmp_path / "view.png")
    assert np.array_equal(Image.open(tmp_path / "view.png"), gui.pixels(gui.view("3D")))
    uncolour(node)
    assert np.array_equal(gui.pixels(gui.view("3D")), plain)


def test_a_vertex_is_dragged_in_3d_and_in_a_slice_and_the_rest_is_left_to_slicer(gui, globe):
    mesh, drops = globe[0], []
    dragger, camera = SurfaceDragger(lambda: mesh), gui.view("3D").cameraNode()
    dragger.dropped.connect(lambda vertex, place: drops.append((mesh.vertices[vertex], place)))
    dragger.input.start()
    before, aside = camera.GetPosition(), FACING + np.array([2, 2, 0])
    gui.drag(gui.at("3D", FACING), gui.at("3D", aside))
    gui.drag(gui.at("Red", (10, 0, 0)), gui.at("Red", (12, 3, 0)))
    gui.drag(gui.at("Red", (0, 0, 0)), gui.at("Red", (3, 3, 0)))
    assert np.allclose(drops, [(FACING, aside), ((10, 0, 0), (12, 3, 0))], atol=0.7)
    assert camera.GetPosition() == before
    corner = Spot(gui.view("3D"), qt.QPoint(5, 5))
    gui.drag(corner, corner.shifted(40, 0))
    dragger.input.stop()
    assert camera.GetPosition() != before and len(drops) == 2


def test_a_click_picks_a_point_and_a_drag_does_not(gui, globe):
    picker, points = PointPicker(lambda: globe[0]), []
    picker.picked.connect(lambda widget, point: points.append(point))
    picker.input.start()
    gui.click(gui.at("3D", FACING))
    gui.click(gui.at("Red", (3, -4, 0)))
    gui.click(gui.at("Red", (5, 5, 0)), modifiers=SHIFT)
    gui.drag(gui.at("3D", FACING), gui.at("3D", FACING).shifted(30, 0))
    picker.input.stop()
    assert np.allclose(points, [FACING, (3, -4, 0)], atol=0.3)


def test_a_click_on_a_plot_names_its_point_and_the_layout_is_given_back(gui):
    parameters = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLScriptedModuleNode")
    plot, layout, clicks = Plot(OwnedNodes(lambda: parameters)), BorrowedLayout(), []
    before = gui.layouts.layout
    layout.use(split("vertical", THREE_D, PLOT))
    plot.clicked.connect(lambda *point: clicks.append(point))
    dots = Series("Dots", [1, 2, 3], [4, 0, 2], labels=["a", "$b$", "c|d"])
    plot.show(Chart("Title", "x", "y", [Series("One", [0], [0]), dots]))
    gui.settle()
    gui.click(gui.at_plot(2, 0))
    plot.move(0, [1], [2])
    gui.settle()
    gui.click(gui.at_plot(1, 2))
    assert (clicks[0], clicks[-1]) == ((1, 1), (0, 0))
    plot.remove()
    layout.giveBack()
    assert gui.layouts.layout == before and not slicer.util.getNodesByClass("vtkMRMLTableNode")


def test_a_slider_reports_the_user_alone_and_a_player_runs_until_stopped(gui):
    slider, values, phases = ValueSlider("Mode", "Tip", -3, 3), [], []
    player = Player("Tip", phases.append)
    slider.moved.connect(values.append)
    for widget in (slider, player):
        widget.show()
    slider.showValue(1)
    gui.key(slider.slider, "Right")
    gui.key(slider.slider, "End")
    assert values == [1.1, 3] and slider.box.value == 3
    gui.click(player.button)
    gui.wait_until(lambda: len(phases) > 2)
    gui.click(player.button)
    assert phases == sorted(phases) and not player.isPlaying()
    for widget in (slider, player):
        widget.close()


def test_a_missing_package_is_not_installed_unasked(gui):
    require_packages("Counting", "numpy")
    with gui.answering("Cancel") as asked, pytest.raises(InputError, match="Nothing was installed"):
        require_packages("Counting", "numpy", "no_such_package")
    assert "not installed: no_such_package." in asked[0]
