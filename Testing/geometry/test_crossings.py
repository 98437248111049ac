import numpy as np
from hypothesis import given

from cohorts import random_pose, rngs, sphere
from ssmkit.geometry.arrays import apply_affine
from ssmkit.geometry.crossings import crossing_vertices

BALL = sphere(10, 1000)


@given(rngs)
def test_a_disc_crosses_itself_only_where_its_two_sides_change_places(rng):
    x, y, z = BALL.vertices.T
    pose = random_pose(rng)
    thin, pinched = (
        BALL.with_vertices(apply_affine(pose, np.c_[x, y, z * thickness]))
        for thickness in (0.01, 0.02 * (np.hypot(x, y) - 4))
    )
    assert not crossing_vertices(thin).any()
    radii = np.hypot(x, y)[crossing_vertices(pinched)]
    assert len(radii) > 30
    assert np.abs(radii - 4).max() < 1.6
