import numpy as np
import pytest
from hypothesis import given

from cohorts import ball, radii, rngs, sphere
from ssmkit.geometry.mesh import Neighbours
from ssmkit.segmentation.active_surface import evolved, refined
from ssmkit.segmentation.boundary import Boundary

SPHERE = sphere(7)
NEIGHBOURS = Neighbours(SPHERE)


def test_with_no_image_a_sphere_shrinks_and_a_smaller_one_faster():
    losses = [
        radius
        - radii(evolved(sphere(radius), SPHERE.normals(), NEIGHBOURS, np.full((400, 9), 0.2), 0.5))
        for radius in (6, 12)
    ]
    assert losses[1].min() > 0
    assert losses[0].mean() == pytest.approx(2 * losses[1].mean(), rel=0.1)


@pytest.mark.parametrize("start_mm", [6.2, 7.8])
def test_the_surface_moves_to_the_edge_from_either_side_along_its_normals(start_mm):
    start = sphere(start_mm)
    mesh = refined(start, ball(7), Boundary.seen_in(ball(7), SPHERE))
    assert np.abs(radii(mesh) - 7).mean() < 0.3
    assert np.allclose(mesh.vertices / radii(mesh)[:, None], start.vertices / start_mm, atol=0.02)
    assert np.array_equal(mesh.faces, start.faces)


def test_the_mean_images_edge_wins_over_a_stronger_one_beside_it():
    def shell(radius_mm):
        return ball(0).with_voxels(
            0.6 + 0.4 * ball(radius_mm).voxels - ball(radius_mm - 2.5).voxels
        )

    mesh = refined(sphere(7.2), shell(8), Boundary.seen_in(shell(7), SPHERE))
    assert radii(mesh).mean() == pytest.approx(8, abs=0.35)


@given(rngs)
def test_no_triangle_turns_over_however_wild_the_image(rng):
    crumpled = SPHERE.with_vertices(SPHERE.vertices / 4 + rng.normal(0, 0.08, (400, 3)))
    mesh = evolved(crumpled, crumpled.normals(), NEIGHBOURS, 5 * rng.random((400, 9)), 1.0)
    assert ((mesh.area_vectors() * crumpled.area_vectors()).sum(axis=1) > 0).all()
    assert np.abs(mesh.vertices - crumpled.vertices).max() > 0.1
