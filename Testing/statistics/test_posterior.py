import numpy as np
import pytest

from cohorts import sphere
from ssmkit.errors import InputError
from ssmkit.shape.model import ShapeModel
from ssmkit.shape.posterior import posterior


@pytest.fixture(scope="module")
def model():
    base, rng = sphere(10, 100), np.random.default_rng(0)
    shapes = base.vertices + rng.normal(0, 0.5, (15, *base.vertices.shape))
    return ShapeModel.from_meshes({f"s{i}": base.with_vertices(s) for i, s in enumerate(shapes)})


def test_it_is_the_conditional_gaussian_of_the_full_covariance(model):
    pins, offsets = [3, 40], np.array([[1, 0, -0.5], [0, 0.3, 0]])
    found = posterior(model, pins, model.mean.vertices[pins] + offsets, 0.2)
    modes = model.modes.reshape(model.mode_count, -1)
    full, seen = (modes.T * model.variances) @ modes, [9, 10, 11, 120, 121, 122]
    gain = full[:, seen] @ np.linalg.inv(full[np.ix_(seen, seen)] + 0.04 * np.eye(6))
    left = full - gain @ full[seen]
    moved = found.shape.vertices - model.mean.vertices
    assert np.allclose(moved.ravel(), gain @ offsets.ravel(), atol=1e-5)
    assert np.allclose(found.sd_mm**2, np.diag(left).reshape(-1, 3).sum(axis=1), atol=1e-5)
    remaining = found.model.modes.reshape(found.model.mode_count, -1)
    assert np.allclose((remaining.T * found.model.variances) @ remaining, left, atol=1e-5)
    assert np.allclose(remaining @ remaining.T, np.eye(len(remaining)), atol=1e-5)
    assert (np.diff(found.model.variances) <= 0).all()


def test_enough_pins_recover_a_shape_even_beyond_three_sd(model):
    target = model.instance([5, -1], np.inf)
    found = posterior(model, np.arange(20), target.vertices[:20], 1e-3)
    assert np.allclose(found.coefficients[:3], [5, -1, 0], atol=1e-3)
    assert np.allclose(found.shape.vertices, target.vertices, atol=1e-3)
    assert found.sd_mm.max() < 0.01


def test_no_pins_leave_the_model_as_it_was(model):
    found = posterior(model, [], [])
    assert np.array_equal(found.shape.vertices, model.mean.vertices)
    assert np.allclose(found.model.variances, model.variances)


@pytest.mark.parametrize(
    ("pins", "positions", "noise", "words"),
    [
        ([-1], [0, 0, 0], 1, "numbered"),
        ([1.5], [0, 0, 0], 1, "numbered"),
        ([1, 2], [0, 0, 0], 1, "three finite"),
        ([1], [0, np.nan, 0], 1, "three finite"),
        ([1], [0, 0, 0], 0, "more than 0"),
    ],
)
def test_bad_pins_get_a_sentence(model, pins, positions, noise, words):
    with pytest.raises(InputError, match=words):
        posterior(model, pins, positions, noise)
