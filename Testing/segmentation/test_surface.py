from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings

from cohorts import ball, cube, radii, random_pose, rngs
from ssmkit import Image, InputError
from ssmkit.segmentation.fusion import fused, vote
from ssmkit.segmentation.surface import template_surface


def assert_closed_manifold(mesh):
    edges = Counter(zip(*(ends.tolist() for ends in mesh.half_edges()), strict=True))
    assert all(count == edges[head, tail] == 1 for (tail, head), count in edges.items())
    assert mesh.volume_mm3 > 0


def euler(mesh):
    return len(mesh.vertices) - len(mesh.faces) // 2


@pytest.mark.parametrize("count", [150, 1000, 4000])
def test_a_ring_keeps_its_hole_and_volume_in_even_triangles(count):
    x, y, z = cube(30).points()
    ring = Image((np.hypot(np.hypot(x, y) - 9, z) < 4).astype(np.uint8), cube(30).to_world)
    mesh = template_surface(ring, count)
    assert_closed_manifold(mesh)
    assert (len(mesh.vertices), euler(mesh)) == (count, 0)
    assert mesh.volume_mm3 == pytest.approx(ring.voxels.sum(), rel=0.03)
    lengths = np.linalg.norm(np.subtract(*mesh.vertices[list(mesh.half_edges())]), axis=1)
    assert lengths.std() < 0.2 * lengths.mean()


@settings(max_examples=10)
@given(rngs)
def test_any_ragged_outline_in_any_pose_gives_a_closed_outward_manifold(rng):
    to_world = random_pose(rng) @ np.diag([1, 1, rng.choice([-2, 1]), 1])
    cloud = Image(rng.normal(size=(14, 14, 14)), to_world).smoothed(1.2)
    assert_closed_manifold(template_surface(cloud.with_voxels(cloud.voxels > 0.02), 800))


def test_specks_and_cavities_are_left_out():
    voxels = ball(8).voxels
    voxels[1:3, 1:3, 1:3], voxels[11:14, 11:14, 11:14] = 1, 0
    mesh = template_surface(ball(8).with_voxels(voxels))
    assert euler(mesh) == 2
    assert np.abs(radii(mesh) - 8).max() < 0.15


def test_an_empty_outline_is_refused():
    with pytest.raises(InputError, match="empty"):
        template_surface(ball(-5))


def test_fusion_follows_the_majority_of_the_scans_that_reach_a_place():
    grid = cube()
    labels = [ball(r).with_voxels(ball(r).voxels > 0.5) for r in (5, 7, 9)]
    everywhere = fused((vote(label, grid, grid.points()) for label in labels), grid)
    assert np.array_equal(everywhere.voxels > 0.5, labels[1].voxels)
    scans = (cube(8), cube(8), grid)
    cut = [
        label.with_voxels(label.voxels * s.contains(np.moveaxis(grid.points(), 0, -1)))
        for label, s in zip(labels, scans, strict=True)
    ]
    partly = fused((vote(c, s, grid.points()) for c, s in zip(cut, scans, strict=True)), grid)
    assert partly.at(np.array([[8.0], [0], [0]])) == 1
