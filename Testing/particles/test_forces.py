import numpy as np
from hypothesis import given
from scipy.spatial import KDTree

from cohorts import random_pose, rngs, sphere
from ssmkit import Mesh
from ssmkit.geometry.arrays import apply_affine
from ssmkit.geometry.closest import closest_points
from ssmkit.particles import coverage, ensemble, sampling
from ssmkit.particles.alignment import Alignment
from ssmkit.particles.cloud import Sheet
from ssmkit.particles.sliding import LEASH, Slider, Surfaces

SQUARE = Mesh(
    np.array([[0, 0, 0], [8, 0, 0], [8, 8, 0], [0, 8, 0.0]]), np.array([[0, 1, 2], [0, 2, 3]])
)


def linked(points):
    repulsion = sampling.Repulsion(*points.shape[1:])
    repulsion.link([KDTree(shape) for shape in points.T], np.ones_like(points))
    return repulsion


@given(rngs)
def test_small_modes_are_pulled_down_the_gradient_of_the_log_determinant(rng):
    points, nudge = rng.normal(0, 0.01, (2, 3, 2000, 5))
    alpha, count = 0.01, points.shape[1]

    def entropy(values):
        deviations = (values - values.mean(axis=2, keepdims=True)).reshape(-1, 5)
        return np.linalg.slogdet(deviations.T @ deviations / count + alpha * np.eye(5))[1] / 2

    slope = (entropy(points + 1e-3 * nudge) - entropy(points - 1e-3 * nudge)) / 2e-3
    gradient = ensemble.ensemble_gradient(points, alpha)
    assert np.isclose(np.vdot(gradient, nudge), ensemble.WEIGHT * count * slope, rtol=1e-3)


@given(rngs)
def test_repulsion_matches_the_plain_sum_over_pairs(rng):
    points = rng.uniform(0, 2, (3, 8, 2)).astype(np.float32)
    offsets = points[:, :, None] - points[:, None]
    squares = (offsets**2).sum(axis=0)
    plain = (offsets * np.exp(-2 * squares) / (squares + sampling.CORE)).sum(axis=2)
    plain *= 4 * (1 + sampling.CORE) / sampling.KERNEL_MASS
    assert np.allclose(linked(points).forces(points), plain, atol=1e-4)


def test_kernel_widths_follow_the_spacing():
    lattice = np.indices((9, 9, 1)).reshape(3, -1, 1)
    points = (lattice * np.array([0.8, 1.6])).astype(np.float32)
    repulsion = linked(points)
    for _ in range(20):
        repulsion.forces(points)
    dense, sparse = repulsion.sharpness[40]
    assert np.isclose(dense / sparse, 4, rtol=0.01)


def test_only_surface_out_of_reach_draws_its_nearest_particle():
    points = np.array([[0, 0, 0], [5, 0, 0.0]]).T[..., None]
    probes = np.array([[[0, 1, 0], [5, 0.55, 0.0]]])
    forces = coverage.Coverage(probes, [KDTree(points[..., 0].T)]).forces(points)
    assert np.allclose(forces[..., 0].T, [[0, coverage.PULL * (1 - coverage.REACH), 0], [0, 0, 0]])


@given(rngs)
def test_alignment_lays_similar_shapes_on_each_other(rng):
    shape = rng.normal(size=(30, 3))
    points = np.transpose([size * apply_affine(random_pose(rng), shape) for size in (1, 2, 3)])
    placed = Alignment.unturned(np.ones(3), None, True).improved(points).placed(points)
    assert np.allclose(placed, placed[..., :1])


def test_particles_stop_at_the_rim():
    sheet = Sheet.of(SQUARE, 64)
    slider = Slider(Surfaces([sheet]), [sheet.cloud.thinned(64)])
    for _ in range(60):
        slider.move(np.float32([0.2, 0, 0.1])[:, None, None])
    x, y, z = slider.points
    assert np.median(x) == 8 and np.abs(z).max() < 1e-5
    assert max(np.abs(x - 8).max(), np.abs(y - 4).max() - 4) < LEASH  # at the corners


@given(rngs)
def test_closest_points_of_a_square(rng):
    points = rng.uniform(-5, 13, (20, 3))
    nearest, faces = closest_points(SQUARE, points)
    assert np.allclose(nearest, points.clip(0, (8, 8, 0)))
    side = nearest[:, 1] - nearest[:, 0]
    assert np.array_equal(faces[np.abs(side) > 1e-6], side[np.abs(side) > 1e-6] > 0)


def test_discs_spread_by_area_and_face_outward():
    cloud = Sheet.of(sphere(10), 100).cloud
    assert ((cloud.points * cloud.normals).sum(axis=1) > 9.8).all()
    # Archimedes: slices of a sphere that are equally thick have equal areas.
    shares = np.histogram(cloud.points[:, 2], 5, (-10, 10))[0] / len(cloud.points)
    assert np.allclose(shares, 0.2, atol=0.01)
