import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from outlining.phantoms import (
    BLANK,
    GRID,
    SKEWED,
    X,
    Y,
    Z,
    ball,
    ball_sections,
    circle,
    dice,
    holds,
    image_of,
)
from scipy import ndimage

from ssmkit.geometry.image import Image
from ssmkit.segmentation.outlining import Drawing, Mode, mask_of

seeded = settings(max_examples=12, deadline=None, derandomize=True)


def solid(*contours, image=BLANK, snap=True):
    return mask_of(Drawing(contours), image, snap)


def pieces(voxels):
    return ndimage.label(voxels)[1]


def test_an_empty_drawing_is_an_empty_mask_on_the_grid():
    mask = solid()
    assert mask.grid.matches(GRID)
    assert not mask.voxels.any()


def test_a_lone_contour_fills_its_own_slice_only():
    x, y, z = GRID.points()
    np.testing.assert_array_equal(
        solid(circle(3 * Z, 6.5)).voxels, (np.hypot(x, y) < 6.5) & (z == 3)
    )


@seeded
@given(st.integers(0, 2**32 - 1), st.sampled_from([GRID, SKEWED]))
def test_parallel_sections_in_any_direction_give_back_a_ball(seed, grid):
    normal, image = np.random.default_rng(seed).normal(size=3), ball(11.3, grid)
    mask = solid(*ball_sections(11.3, [-10, -6, -2, 2, 6, 10], normal), image=image)
    assert dice(mask.voxels, image.voxels > 500) > 0.97


def test_three_crossing_sections_give_back_a_ball():
    mask = solid(*(circle(np.zeros(3), 10.3, normal) for normal in (X, Y, Z)))
    assert dice(mask.voxels, ball(10.3).voxels > 500) > 0.93


def test_a_crossing_section_shapes_the_ends_of_a_stack():
    stack, truth = ball_sections(12.3, [-4, 0, 4]), ball(12.3).voxels > 500
    crossed = solid(*stack, circle(np.zeros(3), 12.3, X), circle(np.zeros(3), 12.3, Y))
    assert dice(crossed.voxels, truth) > 0.9 > dice(solid(*stack).voxels, truth)


@seeded
@given(st.integers(0, 2**32 - 1))
def test_drawn_slices_stay_as_drawn_whatever_the_image(seed):
    rng = np.random.default_rng(seed)
    image = Image(rng.normal(size=GRID.shape), GRID.to_world)
    heights = rng.choice(np.arange(-16, 17), 4, replace=False)
    contours = [circle([*rng.uniform(-12, 12, 2), h], rng.uniform(2, 12)) for h in heights]
    mask = solid(*contours, image=image).voxels
    for contour, k in zip(contours, heights + 16, strict=True):
        np.testing.assert_array_equal(mask[..., k], solid(contour).voxels[..., k])


def test_the_order_of_the_slices_and_the_way_round_do_not_matter():
    forward = ball_sections(10.3, [-8, -3, 1, 7])
    backward = ball_sections(10.3, [-7, 3, -1, 8], -Z)
    assert dice(solid(*forward).voxels, solid(*backward).voxels) > 0.998


def test_a_hole_runs_through_the_slices_between():
    rings = [(circle(h * Z, 11), circle(h * Z, 4, mode=Mode.SUBTRACT)) for h in (-5, 5)]
    mask = solid(*rings[0], *rings[1])
    assert not mask.voxels[16, 16].any()
    assert holds(mask, 7 * X)


def test_a_trunk_branches_into_two():
    mask = solid(circle(-5 * Z, 11), circle([-6, 0, 5], 4), circle([6, 0, 5], 4)).voxels
    assert (pieces(mask), pieces(mask[..., 13]), pieces(mask[..., 20])) == (1, 1, 2)


def test_an_island_or_a_hole_on_one_slice_ends_about_halfway_to_the_next():
    trunk = [circle([-7, 0, h], 8.5) for h in (0, 8)]
    mask = solid(*trunk, circle([11, 0, 0], 3.5), circle([-7, 0, 0], 3, mode=Mode.SUBTRACT))
    assert [holds(mask, [11, 0, h]) for h in (2, 6)] == [True, False]
    assert [holds(mask, [-7, 0, h]) for h in (2, 6)] == [False, True]


def test_the_ends_are_domes_within_half_a_gap():
    areas = solid(circle(-4 * Z, 8), circle(4 * Z, 8)).voxels.sum(axis=(0, 1))
    assert areas[20] > areas[22] > areas[23] > 0 == areas[25:].sum()
    np.testing.assert_array_equal(areas, areas[::-1])


def test_subtracting_on_an_undrawn_slice_cuts_that_slice_only():
    tube = (circle(-5 * Z, 9), circle(5 * Z, 9))
    cut = circle(np.zeros(3), 3.5, mode=Mode.SUBTRACT)
    removed = solid(*tube).voxels - solid(*tube, cut).voxels
    np.testing.assert_array_equal(removed, solid(circle(np.zeros(3), 3.5)).voxels)


@pytest.mark.parametrize("contrast", [1e-3, -1e3])
def test_snapping_finds_a_bulge_that_no_drawn_slice_shows(contrast):
    def distance(x, y, z):
        return np.hypot(x, y) - 8.2 - 1.5 * np.sin(np.pi * z / 8) ** 2

    image, truth = image_of(distance), distance(*GRID.points()) < 0
    image = image.with_voxels(contrast * image.voxels)
    contours = [circle(h * Z, 8.2) for h in range(-16, 17, 8)]
    plain, snapped = (solid(*contours, image=image, snap=snap).voxels for snap in (False, True))
    assert (snapped != truth).sum() < 0.5 * (plain != truth).sum()


def test_snapping_keeps_the_offset_from_the_edge_that_was_drawn():
    image = image_of(lambda x, y, z: np.hypot(x, y) - 8)
    mask = solid(*(circle(h * Z, 9.3) for h in (-8, -4, 0, 4, 8)), image=image).voxels
    assert dice(mask[..., 18], mask[..., 16]) > 0.98
