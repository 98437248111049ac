import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from outlining.phantoms import BLANK, GRID, SKEWED, X, Y, Z, ball, circle, image_of, ring

from ssmkit.errors import InputError
from ssmkit.geometry.grid import Grid
from ssmkit.geometry.image import Image
from ssmkit.segmentation.outlining import Drawing, Mode, Plane, Tracer
from ssmkit.segmentation.outlining.curves import arc_lengths, closed
from ssmkit.segmentation.outlining.edges import PIXEL_BUDGET, EdgeMap

AXIAL = Plane.through(np.zeros(3), Z)
RADIUS = 10.3
BALL = ball(RADIUS)


def off_ball(points):
    return np.abs(np.linalg.norm(points, axis=1) - RADIUS).max()


def traced(points, image=BALL, plane=AXIAL, straight=False):
    tracer = Tracer(image, plane)
    for point in points:
        tracer.click(point, straight)
    return tracer


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.integers(0, 2**32 - 1), st.sampled_from([GRID, SKEWED]))
def test_three_rough_clicks_outline_a_ball_within_half_a_voxel_on_any_plane(seed, grid):
    rng = np.random.default_rng(seed)
    plane = Plane.through(np.zeros(3), rng.normal(size=3))
    clicks = ring(np.zeros(3), RADIUS, plane.normal, 3) + rng.uniform(-0.6, 0.6, (3, 3))
    points = traced(clicks, ball(RADIUS, grid), plane).close().points
    assert off_ball(points) < 0.5
    assert np.abs(plane.heights_mm(points)).max() < 1e-6
    assert arc_lengths(closed(points))[-1] == pytest.approx(2 * np.pi * RADIUS, rel=0.03)


def test_a_click_adds_the_curve_that_the_mouse_showed():
    tracer = traced([11 * X])
    shown = tracer.move(9.5 * Y)
    tracer.click(9.5 * Y)
    np.testing.assert_array_equal(tracer.trace.curve, shown)


def test_the_scale_of_the_intensities_does_not_matter():
    brighter = BALL.with_voxels(BALL.voxels * 4096)
    curves = [traced([11 * X, 10 * Y], image).trace.curve for image in (BALL, brighter)]
    np.testing.assert_allclose(*curves, atol=1e-6)


def test_closing_goes_the_far_way_round_instead_of_back():
    contour = traced([RADIUS * X, RADIUS * Y]).close(Mode.SUBTRACT)
    assert contour.points[:, :2].min(axis=0) == pytest.approx([-RADIUS] * 2, abs=0.4)
    assert contour.mode is Mode.SUBTRACT


def test_straight_segments_neither_snap_nor_bend():
    corners = ring(np.zeros(3), 11.2, count=4)
    np.testing.assert_allclose(traced(corners, straight=True).close(straight=True).points, corners)


def test_anchors_stay_where_they_are_put_on_a_blank_slice():
    points = np.array([[1.1, 2.2, 0], [9.4, 2.2, 0]])
    trace = traced(points, BLANK).trace
    np.testing.assert_allclose(trace.anchors, points, atol=1e-6)
    assert np.abs(trace.curve[:, 1] - 2.2).max() < 0.3


def test_the_wire_stays_in_the_image_when_the_mouse_leaves_it():
    assert GRID.contains(traced([10 * X]).move(500 * Y)).all()


def test_a_wire_that_follows_the_mouse_cools_into_anchors_on_the_edge():
    path = ring(np.zeros(3), RADIUS + 0.8)
    tracer = traced(path[:1])
    for point in path[:55]:
        tracer.move(point)
        tracer.cool()
    assert len(tracer.trace.anchors) >= 4
    assert off_ball(tracer.close().points) < 0.4


def test_a_shaking_mouse_cools_nothing():
    tracer = traced([RADIUS * X])
    for shake in np.random.default_rng(0).normal(0, 0.7, (40, 3)):
        tracer.move(RADIUS * Y + shake)
        assert not tracer.cool()


def test_an_earlier_slice_teaches_the_wire_to_keep_to_the_weaker_edge():
    weak, strong = (
        image_of(lambda x, y, z, r=r: 2 * (np.hypot(x, y) - r)).voxels for r in (12.0, 8.5)
    )
    image, strays = Image(0.2 * weak + strong, GRID.to_world), []
    for earlier in (Drawing(), Drawing((circle(2 * Z, 12),))):
        tracer = Tracer(image, AXIAL, earlier)
        tracer.click(12 * X)
        strays.append(np.abs(np.linalg.norm(tracer.move(-12 * X), axis=1) - 12).max())
    assert strays[0] > 3
    assert strays[1] < 0.5


@pytest.mark.parametrize("habit", [-0.4, 0.0, 0.4, 1.5])
def test_the_wire_learns_which_side_of_an_edge_the_user_clicks_on_within_limits(habit):
    drawing = Drawing()
    for _ in range(4):
        tracer = Tracer(BALL, AXIAL, Drawing.from_data(drawing.to_data()))
        for point in ring(np.zeros(3), RADIUS + habit, count=12):
            tracer.click(point)
        drawing = drawing.with_contour(tracer.close())
    radius = np.linalg.norm(drawing.contours[-1].points, axis=1).mean()
    assert radius - RADIUS == pytest.approx(min(habit, 0.5), abs=0.2)


@pytest.mark.parametrize("index", [0, 1, 2])
def test_dragging_moves_one_anchor_and_rewires_its_neighbours(index):
    places = ring(np.zeros(3), RADIUS, count=12)
    tracer = traced(places[[1, 4, 7]])
    before = tracer.trace
    assert tracer.anchor_near(places[1 + 3 * index], 1.0) == index
    assert tracer.anchor_near(np.zeros(3), 1.0) is None
    tracer.drag(index, places[3 * index])
    assert tracer.trace is before
    tracer.drop(index, places[2 + 3 * index])
    after = tracer.trace
    np.testing.assert_allclose(after.anchors[index], places[2 + 3 * index], atol=0.7)
    np.testing.assert_array_equal(*(np.delete(t.anchors, index, 0) for t in (before, after)))
    assert off_ball(after.curve) < 0.4
    assert np.diff(arc_lengths(after.curve)).max() < 1
    tracer.undo()
    assert tracer.trace is before


def test_removing_the_last_anchor_can_be_undone_and_redone():
    tracer = traced([10 * X, 10 * Y, -10 * X])
    counts = []
    for verb in (tracer.remove_last, tracer.undo, tracer.redo, tracer.redo):
        verb()
        counts.append(len(tracer.trace.anchors))
    assert counts == [2, 3, 2, 2]
    np.testing.assert_array_equal(tracer.move(-10 * Y)[0], tracer.trace.anchors[-1])


def test_a_double_click_adds_one_anchor():
    assert len(traced([11 * X, 11 * X, 11 * Y, 11 * Y]).trace.anchors) == 2


@pytest.mark.parametrize("points", [[], [X], [X, 5 * X], [X, 5 * X, 9 * X]])
def test_a_contour_without_area_is_refused(points):
    with pytest.raises(InputError, match="encloses nothing"):
        traced(points, straight=True).close(straight=True)


def test_a_slice_outside_the_image_is_refused():
    with pytest.raises(InputError, match="outside the image"):
        Tracer(BALL, Plane.through(40 * Z, Z))


def test_a_large_slice_is_searched_within_the_budget_and_still_within_a_voxel():
    image = ball(200.0, Grid.covering(np.zeros(3), np.array([511, 511, 2]), 1.0))
    assert np.prod(EdgeMap.of(image, AXIAL).raster.shape) < 1.02 * PIXEL_BUDGET
    errors = np.linalg.norm(traced([201 * X], image).move(199 * Y), axis=1) - 200
    assert np.abs(errors).max() < 1
    assert np.abs(errors).mean() < 0.25
