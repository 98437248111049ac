import numpy as np
import pytest
from builder.using import saved_mask, user_fixture

import ssmkit
from cohorts import ball, cube
from driving import CONTROL, RIGHT, SHIFT, qt, slicer
from ssmkit.scene.slices import plane_of
from ssmkit.segmentation.outlining import Mode

user = user_fixture()
RADIUS_MM = 9
CENTRE = np.array([4.0, -7.0, 3.0])  # off every axis, so that a mix-up of LPS and RAS shows


@pytest.fixture
def study(study, user):
    """Open at the Outline step, with a ball for its mean image and nothing drawn."""
    to_world = cube(32).to_world.copy()
    to_world[:3, 3] += CENTRE
    ssmkit.write_image(
        ssmkit.Image(1000 * ball(RADIUS_MM, cube(32)).voxels, to_world), study.layout.mean
    )
    for path in (study.layout.segmentation, study.layout.shares):
        path.unlink(missing_ok=True)
    user.open(study)
    user.outline.wire.cooling = False
    return study


def ring(degrees, radius_mm=RADIUS_MM, height_mm=0, axes=((1, 0, 0), (0, 1, 0))):
    angles = np.radians(degrees)
    flat = np.column_stack([np.cos(angles), np.sin(angles)]) @ axes
    return CENTRE + flat * np.sqrt(radius_mm**2 - height_mm**2) + (0, 0, height_mm)


def off_edge(points):
    return np.abs(np.linalg.norm(points - CENTRE, axis=1) - RADIUS_MM).max()


def anchors(user):
    return user.outline.wire.tracer.trace.anchors


def contours(user):
    return user.logic.outline.drawing.contours


def coloured_near(user, point, colour):
    spot = user.gui.at("Red", point).point
    patch = user.gui.pixels(user.gui.view("Red"))[spot.y() - 6 :, spot.x() - 6 :][:13, :13]
    return (np.abs(patch.astype(int) - colour).max(axis=-1) < 30).any()


def test_anchors_snap_and_the_path_follows_the_mouse_along_the_edge(user, study):
    user.click(ring([0], RADIUS_MM + 1.2))
    assert off_edge(anchors(user)) < 0.6
    user.gui.move(user.gui.at("Red", ring([120])[0]))
    assert coloured_near(user, ring([60])[0], (255, 102, 0))
    user.gui.move(user.gui.at("Red", ring([-120])[0]))
    assert not coloured_near(user, ring([60])[0], (255, 102, 0))
    with user.gui.holding(user.gui.view("Red"), qt.Qt.Key_Control):
        user.gui.move(user.gui.at("Red", ring([120])[0]), CONTROL)
        assert coloured_near(user, ring([0, 120]).mean(axis=0), (255, 102, 0))


@pytest.mark.parametrize("how", ["a", "Return", "right-click", "double-click", "first anchor"])
def test_each_way_of_closing_saves_the_contour(user, study, how):
    points, gui = ring([0, 120, 240]), user.gui
    user.click(points[: 2 if how == "double-click" else 3])
    {
        "right-click": lambda: gui.click(gui.at("Red", CENTRE), RIGHT),
        "double-click": lambda: gui.double_click(gui.at("Red", points[2])),
        "first anchor": lambda: user.click(anchors(user)[:1]),
    }.get(how, lambda: gui.key(gui.view("Red"), how))()
    (contour,) = contours(user)
    assert off_edge(contour.points) < 0.6 and gui.view("Green").visible
    assert saved_mask(study).sum() == pytest.approx(np.pi * RADIUS_MM**2, rel=0.1)
    assert user.states()[2] == "To do" and "more than one slice" in user.logic.buildReason()


def test_anchors_can_be_dragged_removed_undone_and_dropped(user, study):
    gui, view = user.gui, user.gui.view("Red")
    user.click(ring([0, 60, 150]))
    gui.drag(gui.at("Red", anchors(user)[1]), gui.at("Red", ring([100])[0]))
    assert np.abs(anchors(user) - ring([0, 100, 150])).max() < 1.5
    for key, count in (("x", 2), ("Backspace", 1), ("Ctrl+Z", 2), ("Ctrl+Y", 1)):
        gui.key(view, key)
        assert len(anchors(user)) == count
    gui.key(view, "a")
    assert "encloses nothing" in user.notices()
    gui.key(view, "Escape")
    assert user.outline.wire.tracer is None and not study.layout.segmentation.exists()


def test_a_settled_path_cools_into_an_anchor(user, study):
    user.outline.wire.cooling = True
    user.click(ring([0]))
    for point in ring(range(10, 170, 10)):
        user.gui.move(user.gui.at("Red", point))
    user.gui.wait_until(lambda: len(anchors(user)) > 1, timeout_s=5)
    assert off_edge(anchors(user)) < 0.6


def test_a_hole_is_subtracted_with_straight_lines_and_undone(user, study):
    user.draw(ring([0, 120, 240]))
    whole = saved_mask(study).sum()
    user.press("Subtract")
    user.draw(ring([45, 135, 225, 315], 3.5 * np.sqrt(2)), modifiers=CONTROL)
    assert contours(user)[1].mode is Mode.SUBTRACT and whole - saved_mask(study).sum() == 49
    user.press("Undo")
    assert saved_mask(study).sum() == whole
    user.press("Redo")
    assert saved_mask(study).sum() == whole - 49
    user.press("Undo")
    user.press("Undo")
    assert not study.layout.segmentation.exists() and user.states()[2] == "To do"


def test_slices_between_are_filled_and_drawn_ones_can_be_visited_and_deleted(user, study):
    for height in (6, -6, 0):
        user.scroll_to(CENTRE[2] + height)
        user.draw(ring([0, 120, 240], height_mm=height))
    slab_mm3 = np.pi * (13 * RADIUS_MM**2 - 2 * 6.5**3 / 3)
    assert saved_mask(study)[:, :, 10:23].sum() == pytest.approx(slab_mm3, rel=0.05)
    assert user.states()[2] == "Done"
    red, green, _ = user.gui.pixels(user.gui.view("3D")).astype(int).T
    assert (green > red + 40).mean() > 0.02
    listing = user.outline.contours.view
    assert [listing.item(k).text() for k in range(3)] == [f"Axial at {z}.0 mm" for z in (-3, 3, 9)]
    for button, height in (("Next", 9), ("Next", -3), ("Previous", 9)):
        user.press(button)
        assert user.height() == pytest.approx(height)
    user.press("Delete contour")
    assert not saved_mask(study)[:, :, 22].any() and saved_mask(study)[:, :, 16].any()

    user.gui.menu("File", "Close scene")
    user.open(study)
    user.go_to(user.outline)
    assert [contour.plane.offset_mm for contour in contours(user)] == pytest.approx([-3, 3])


def test_the_wire_works_in_an_oblique_view_and_the_list_finds_it_again(user, study):
    node = user.gui.view("Yellow").mrmlSliceNode()
    node.SetSliceToRASByNTP(1, 1, 1, 1, -1, 0, *CENTRE * (-1, -1, 1), 0)
    plane = plane_of(node)
    user.draw(ring([0, 120, 240], axes=(plane.right, plane.up)), "Yellow")
    (contour,) = contours(user)
    assert off_edge(contour.points) < 0.6
    assert np.abs((contour.points - CENTRE) @ plane.normal).max() < 0.01
    node.SetOrientationToSagittal()
    user.gui.click(user.gui.row(user.outline.contours.view, 0))
    shown = plane_of(user.gui.view("Red").mrmlSliceNode())
    assert np.abs((contour.points - shown.origin) @ shown.normal).max() < 0.01


def test_an_unfinished_contour_stays_on_its_slice(user, study):
    user.click(ring([0, 120, 240]))
    user.scroll_to(CENTRE[2] + 3)
    user.click(ring([0], height_mm=3))
    assert "another slice" in user.notices() and len(anchors(user)) == 3
    user.gui.key(user.gui.view("Red"), "Return")
    assert contours(user)[0].plane.offset_mm == pytest.approx(CENTRE[2])


def test_the_views_keep_their_own_mouse_whenever_the_wire_does_not_need_it(user, study):
    gui, node = user.gui, user.gui.view("Red").mrmlSliceNode()
    middle, width = gui.at("Red", CENTRE), node.GetFieldOfView()[0]
    gui.drag(middle, middle.shifted(0, 30), RIGHT)
    gui.drag(middle, middle.shifted(20, 0), modifiers=SHIFT)
    assert node.GetFieldOfView()[0] != width and node.GetXYZOrigin()[0] != 0
    user.press("Only look")
    gui.click(middle)
    user.press("Add")
    slicer.util.selectModule("")
    gui.click(middle)
    assert user.outline.wire.tracer is None
    gui.module("SSMBuilder")
    gui.double_click(gui.at("Red", CENTRE))
    assert not gui.view("Green").visible and user.outline.wire.tracer is None


def test_the_wire_learns_which_of_two_edges_is_meant(user, study):
    user.gui.menu("File", "Close scene")
    mean = study.mean_image()
    radii = np.hypot(*(mean.grid.points()[:2].T - CENTRE[:2]).T)
    steps = 750 * (10.5 - radii).clip(0, 1) + 250 * (14.5 - radii).clip(0, 1)
    ssmkit.write_image(mean.with_voxels(steps.astype("f4")), study.layout.mean)
    user.open(study)

    def radius_halfway():
        user.click(ring([0, 150], 14))
        curve = user.outline.wire.tracer.trace.curve
        user.gui.key(user.gui.view("Red"), "Escape")
        return np.hypot(*(curve[len(curve) // 2] - CENTRE)[:2])

    assert radius_halfway() == pytest.approx(10, abs=1)  # the strong edge draws it in
    user.draw(ring(range(0, 360, 30), 14.2), modifiers=CONTROL)
    user.scroll_to(CENTRE[2] + 4)
    assert radius_halfway() == pytest.approx(14, abs=1)
