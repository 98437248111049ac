import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from outlining.phantoms import BLANK, GRID, SKEWED, X, Z, ball, circle, holds

from ssmkit.errors import InputError
from ssmkit.segmentation.outlining import Contour, Drawing, Mode, Outliner, Plane, mask_of

contours = st.builds(
    circle,
    st.tuples(*[st.floats(-8, 8)] * 3),
    st.floats(1, 9),
    st.sampled_from([Z, X, X + 2 * Z]),
    st.sampled_from(Mode),
)
seeded = settings(max_examples=12, deadline=None, derandomize=True)


@seeded
@given(st.lists(contours, max_size=4))
def test_a_drawing_survives_json_exactly(drawn):
    drawing = Drawing(tuple(drawn))
    loaded = Drawing.from_data(json.loads(json.dumps(drawing.to_data())))
    for before, after in zip(drawing.contours, loaded.contours, strict=True):
        assert (before.plane, before.mode) == (after.plane, after.mode)
        np.testing.assert_array_equal(before.points, after.points)


@pytest.mark.parametrize(
    "damage",
    [{"mode": "paint"}, {"normal": [0, 0, 0]}, {"points_lps_mm": [[0, 0]]}, {"offset_mm": None}],
)
def test_a_damaged_drawing_is_refused(damage):
    data = Drawing((circle(Z, 3),)).to_data()
    data["contours"][0] |= damage
    with pytest.raises(InputError, match="damaged"):
        Drawing.from_data(data)


def test_a_drawing_from_a_later_format_asks_for_an_update():
    with pytest.raises(InputError, match="Update"):
        Drawing.from_data({"version": 2})


def test_a_contour_keeps_its_own_frozen_points():
    points = np.eye(3)
    contour = Contour(Plane.through(X, np.ones(3)), points)
    points[0] = 9
    np.testing.assert_array_equal(contour.points, np.eye(3))
    assert not contour.points.flags.writeable


@seeded
@given(st.lists(contours, min_size=1, max_size=4))
def test_without_other_edits_the_mask_is_the_drawing(drawn):
    outliner, mask = Outliner(BLANK), BLANK
    for contour in drawn:
        mask = outliner.add(contour, mask)
    np.testing.assert_array_equal(mask.voxels, mask_of(Drawing(tuple(drawn)), BLANK).voxels)


@seeded
@given(st.lists(contours, min_size=1, max_size=3))
def test_undo_and_redo_retrace_every_mask_from_an_existing_segmentation(drawn):
    outliner, masks = Outliner(BLANK), [BLANK.with_voxels(ball(7).voxels > 500)]
    for contour in drawn:
        masks.append(outliner.add(contour, masks[-1]))
    mask = masks[-1]
    for verb, expected in (
        (outliner.undo, masks[-2::-1] + masks[:1]),
        (outliner.redo, masks[1:] + masks[-1:]),
    ):
        for wanted in expected:
            mask = verb(mask)
            np.testing.assert_array_equal(mask.voxels, wanted.voxels)
    assert outliner.can_undo
    assert not outliner.can_redo


def test_edits_by_other_means_survive_a_change_and_its_undo():
    outliner = Outliner(BLANK)
    mask = outliner.add(circle(4 * Z, 6), outliner.add(circle(0 * Z, 6), BLANK))
    mask.voxels[2, 2, 2], mask.voxels[16, 16, 18] = 1, 0
    grown = outliner.add(circle(8 * Z, 6), mask)
    assert holds(grown, 7 * Z)
    for result in (grown, outliner.undo(grown)):
        assert (result.voxels[2, 2, 2], result.voxels[16, 16, 18]) == (1, 0)


def test_a_new_contour_overrules_earlier_edits_where_it_is_drawn():
    outliner, existing = Outliner(BLANK), BLANK.with_voxels(np.ones(GRID.shape))
    cut = outliner.add(circle(Z, 4, mode=Mode.SUBTRACT), existing)
    assert [holds(cut, point) for point in (Z, 2 * Z, Z + 6 * X)] == [False, True, True]
    assert holds(outliner.add(circle(Z, 2), cut), Z)


def test_a_cleared_slice_is_interpolated_again():
    drawing = Drawing((circle(-4 * Z, 8), circle(0 * Z, 2), circle(4 * Z, 8)))
    outliner = Outliner(BLANK, drawing)
    mask = outliner.clear_slice(Plane.through(0.2 * Z, -Z), mask_of(drawing, BLANK))
    assert len(outliner.drawing.contours) == 2
    assert holds(mask, 7 * X)


def test_a_mask_on_another_grid_is_refused_and_nothing_changes():
    outliner = Outliner(BLANK)
    with pytest.raises(InputError, match="grid"):
        outliner.add(circle(Z, 3), ball(5, SKEWED))
    assert not outliner.can_undo
