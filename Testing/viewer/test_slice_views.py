import numpy as np
import pytest
from viewer.hosting import CENTRE, RADIUS_MM, octahedron, show_ball

from driving import CONTROL, MIDDLE, RIGHT, gui_fixture, slicer
from ssmkit.scene.models import add_model
from ssmkit.scene.slices import plane_of
from ssmkit.scene.views import look_at

gui = gui_fixture()


@pytest.fixture
def scan(gui):
    return show_ball(gui)


def red_plane(gui):
    return plane_of(gui.view("Red").mrmlSliceNode())


@pytest.mark.parametrize(
    ("name", "labels"), [("Red", "RLPA"), ("Green", "RLIS"), ("Yellow", "APIS")]
)
def test_the_scan_is_drawn_where_it_lies_and_labelled(gui, scan, name, labels):
    plane = plane_of(gui.view(name).mrmlSliceNode())
    for direction in (plane.right, -plane.right, plane.up, -plane.up):
        assert gui.colour(gui.at(name, CENTRE + (RADIUS_MM - 3) * direction)).min() > 200
        assert gui.colour(gui.at(name, CENTRE + (RADIUS_MM + 3) * direction)).max() < 50
    assert "".join(gui.view(name).edgeLabels()) == labels


def test_the_wheel_the_keys_and_the_slider_step_through_slices(gui, scan):
    view, slider = gui.view("Red"), gui.layouts.sliceWidget("Red").slider
    first = slider.value
    gui.wheel(view, 2)
    assert (red_plane(gui).origin[2], slider.value) == (pytest.approx(CENTRE[2] + 4), first + 2)
    gui.key(view, "Left")
    assert red_plane(gui).origin[2] == pytest.approx(CENTRE[2] + 2)
    gui.key(slider, "Left")
    assert red_plane(gui).origin[2] == pytest.approx(CENTRE[2])
    for _ in range(4):  # a touchpad's small turns add up
        gui.wheel(view, -0.25)
    assert red_plane(gui).origin[2] == pytest.approx(CENTRE[2] - 2)


def test_zooming_and_panning_are_undone_by_fit(gui, scan):
    fitted, middle = red_plane(gui).pixel_mm, gui.at("Red", CENTRE)
    gui.drag(middle, middle.shifted(40, 0), MIDDLE)
    assert (gui.at("Red", CENTRE).point - middle.point).toTuple() == (40, 0)
    gui.wheel(middle, 1, CONTROL)
    zoomed = red_plane(gui).pixel_mm
    gui.drag(middle, middle.shifted(0, 40), RIGHT)
    assert red_plane(gui).pixel_mm < zoomed < fitted
    gui.click(gui.layouts.sliceWidget("Red").fitButton)
    assert red_plane(gui).pixel_mm == pytest.approx(fitted)


def test_dragging_sets_the_contrast_only_in_window_level_mode(gui, scan):
    middle, display = gui.at("Red", CENTRE), scan.GetDisplayNode()
    gui.drag(middle, middle.shifted(60, 0))
    assert display.GetWindow() == 1000
    gui.click(gui.button("Window/level"))
    gui.drag(middle, middle.shifted(60, 0))
    assert display.GetWindow() > 1050


def test_the_status_bar_reads_the_point_under_the_mouse(gui, scan):
    gui.move(gui.at("Red", CENTRE))
    words = gui.window.probe.text.replace(",", "").split()
    assert (words[0:6:2], words[-1]) == (["L", "A", "S"], "900")
    assert np.allclose([float(word) for word in words[1:6:2]], np.abs(CENTRE), atol=0.3)


def test_a_view_is_maximized_and_restored(gui, scan):
    red, width = gui.view("Red"), gui.view("Red").width
    gui.double_click(red)
    assert red.width > 1.9 * width and not gui.view("3D").visible
    assert gui.colour(gui.at("Red", CENTRE)).min() > 200
    gui.click(gui.layouts.sliceWidget("Red").maximizeButton)
    assert red.width == width and gui.view("3D").visible


def test_the_slice_follows_the_size_of_the_window_and_survives_a_closed_scene(gui, scan):
    view, width = gui.view("Red"), gui.view("Red").width
    gui.window.resize(1100, 600)
    gui.settle()
    assert view.width < width
    assert view.mrmlSliceNode().GetDimensions() == (view.width, view.height, 1)
    gui.menu("File", "Close scene")
    assert view.mrmlSliceNode().GetDimensions() == (view.width, view.height, 1)
    assert gui.pixels(view).max() == 0


def test_a_view_renders_once_for_many_changes_and_never_when_idle_or_paused(gui, scan):
    window, renders = gui.view("Red").renderWindow(), []
    tag = window.AddObserver("EndEvent", lambda *_: renders.append(1))
    gui.pixels(gui.window)
    with slicer.util.RenderBlocker():
        for level in (300, 400, 500.5):
            scan.GetDisplayNode().SetLevel(level)
            gui.settle()
        assert renders == []
    gui.settle()
    gui.settle()
    window.RemoveObserver(tag)
    assert renders == [1]


@pytest.mark.parametrize("name", ["Red", "3D"])
def test_vtks_debugging_keys_leave_the_picture_alone(gui, scan, name):
    add_model(octahedron(), "Octahedron")
    look_at(octahedron().vertices)
    view = gui.view(name)
    gui.move(view)
    before = gui.pixels(view)
    for key in "3WP":  # stereo, wireframe, and a box around what is picked
        gui.key(view, key)
        view.forceRender()
        assert np.array_equal(gui.pixels(view), before), key
