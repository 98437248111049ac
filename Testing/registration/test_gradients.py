import numpy as np
import pytest
from hypothesis import given

from cohorts import blob, rngs
from ssmkit import Transform
from ssmkit.geometry.arrays import affine_matrix
from ssmkit.geometry.spline import Spline, control_lattice
from ssmkit.registration.affine import AffineCost
from ssmkit.registration.deformable import DeformationCost
from ssmkit.registration.descent import minimize
from ssmkit.registration.intensity import normalised
from ssmkit.registration.level import Pyramid, Reference
from ssmkit.registration.pins import Pins
from ssmkit.registration.similarity import Metric, similarity

FIXED, MOVING = Reference.of(blob(0)[0]), Pyramid(normalised(blob(1)[0]))
TARGET = MOVING.image.grid.centre
TILT = np.eye(3) + 0.05 * np.arange(9).reshape(3, 3) / 8
START = affine_matrix(TILT, TARGET + 0.3 - TILT @ FIXED.grid.centre)
PINS = Pins(FIXED.grid.centre + 5 * np.eye(3), TARGET + 6 * np.eye(3) - 1)
each_metric = pytest.mark.parametrize("metric", list(Metric))


def assert_gradient(cost, point, rng, step):
    """Along a direction that is half the gradient's own, so that the slope is not lost in noise."""
    gradient, noise = cost(point)[1].copy(), rng.normal(size=point.shape)
    direction = gradient / np.linalg.norm(gradient) + noise / np.linalg.norm(noise) / 2
    direction = (step * direction / np.abs(direction).max()).astype(np.float32)
    difference = (cost(point + direction)[0] - cost(point - direction)[0]) / 2
    assert difference == pytest.approx(np.vdot(gradient, direction), rel=0.03)


@each_metric
@given(rng=rngs)
def test_similarity_gradient(metric, rng):
    fixed, noise, weights = rng.uniform(0.1, 0.9, (3, 9, 10, 11)).astype(np.float32)
    assert_gradient(similarity(metric, fixed, weights), (fixed + noise) / 2, rng, 0.003)


@each_metric
@given(rng=rngs)
def test_affine_gradient(metric, rng):
    cost = AffineCost(FIXED.at(1), MOVING, START, TARGET, metric, PINS)
    assert_gradient(cost, rng.normal(0, 0.3, (3, 4)), rng, 0.01)


@each_metric
@given(rng=rngs)
def test_deformation_gradient(metric, rng):
    lattice = control_lattice(FIXED.grid, 4.0)
    spline, change = rng.normal(0, 0.5, (2, 3, *lattice.shape)).astype(np.float32)
    cost = DeformationCost(
        FIXED.at(1), MOVING, Transform(START, Spline(lattice, spline)), metric, PINS
    )
    assert_gradient(cost, change, rng, 0.03)


def test_nmi_of_an_image_with_itself_beats_noise_and_ignores_reversal():
    image = FIXED.image.voxels
    cost = similarity(Metric.NMI, image, np.ones_like(image))
    noise = np.random.default_rng(0).random(image.shape, np.float32)
    assert cost(image)[0] == pytest.approx(cost(1 - image)[0], rel=0.01)
    assert cost(image)[0] < -1 < -0.05 < cost(noise)[0]


def test_descent_finds_the_bottom_of_a_narrow_bowl():
    steepness, bottom = np.array([1, 10, 100.0]), np.array([3, -2, 1.0])

    def bowl(x):
        return float(steepness @ (x - bottom) ** 2), 2 * steepness * (x - bottom)

    assert np.allclose(minimize(bowl, np.zeros(3), 30)[0], bottom, atol=1e-3)
