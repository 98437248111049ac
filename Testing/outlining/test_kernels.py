import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from outlining.phantoms import GRID, Z, circle

from ssmkit.segmentation.outlining.curves import enclosed
from ssmkit.segmentation.outlining.edges import STEPS
from ssmkit.segmentation.outlining.search import PixelGraph
from ssmkit.segmentation.outlining.section import signed_distances

seeded = settings(max_examples=25, deadline=None, derandomize=True)
generators = st.integers(0, 2**32 - 1).map(np.random.default_rng)


@seeded
@given(generators)
def test_filling_agrees_with_the_winding_angle(rng):
    polygon = rng.uniform(-4, 16, (7, 2))
    pixels = np.add.outer(np.arange(12), 1j * np.arange(9))
    spokes = (polygon @ [1, 1j])[:, None, None] - pixels
    turns = np.angle(spokes / np.roll(spokes, 1, axis=0)).sum(axis=0)
    np.testing.assert_array_equal(enclosed(polygon, (12, 9)), np.abs(turns) > np.pi)


@seeded
@given(generators)
def test_the_search_agrees_with_plain_relaxation(rng):
    links, pixels = rng.uniform(0.1, 1, (5, 6, 8)), rng.uniform(0, 3, (5, 6))
    costs = np.full((30, 30), np.inf)
    for u, v, k in np.ndindex(links.shape):
        head = STEPS[k] + (u, v)
        if (head >= 0).all() and (head < (5, 6)).all():
            costs[6 * u + v, head @ (6, 1)] = (links[u, v, k] + pixels[u, v]) * np.hypot(*STEPS[k])
    best = np.where(np.arange(30) == 8, 0, np.inf)
    for _ in range(30):
        best = np.minimum(best, (best[:, None] + costs).min(axis=0))
    tree = PixelGraph(links).search(8, pixels)
    paths = [tree.path_to(pixel) for pixel in range(30)]
    assert [costs[path[:-1], path[1:]].sum() for path in paths] == pytest.approx(best, rel=1e-5)


@seeded
@given(st.floats(3, 10), st.floats(-0.5, 0.5))
def test_distances_near_a_circle_are_finer_than_a_pixel(radius, shift):
    contour = circle([shift, 0, 0], radius, Z)
    raster = contour.plane.raster(GRID, 1.0, GRID.corners)
    x, y, _ = raster.points()[..., 0]
    truth = np.hypot(x - shift, y) - radius
    errors = np.abs(signed_distances([contour], raster) - truth)
    assert errors[np.abs(truth) < 2].mean() < 0.2
    assert errors.max() < 1
