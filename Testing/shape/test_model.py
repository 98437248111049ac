import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ssmkit
from cohorts import random_pose, rngs, sphere
from ssmkit import InputError, ShapeModel
from ssmkit.geometry.arrays import apply_affine
from ssmkit.shape.novelty import left_out_distances
from ssmkit.shape.procrustes import superimposing

BASE = sphere(10, 100)
X, Y, Z = BASE.vertices.T
PLANTED = np.array([np.c_[X, -Y, 0 * Z], np.c_[0 * X, 0 * Y, (X**2 - Y**2) / 10]])


def posed(vertices, rng, size=1.0):
    return BASE.with_vertices(apply_affine(random_pose(rng), size * vertices))


def cohort(rng, count=12, noise_mm=0.02):
    weights = rng.normal(size=(count, 2)) * (0.1, 0.04)
    shapes = BASE.vertices + np.tensordot(weights, PLANTED, 1)
    shapes += rng.normal(0, noise_mm, shapes.shape)
    return {str(number): posed(shape, rng) for number, shape in enumerate(shapes)}


@given(rngs)
def test_superimposing_undoes_a_similarity_and_never_mirrors(rng):
    moved = posed(BASE.vertices, rng, rng.uniform(0.2, 5)).vertices
    assert np.allclose(
        apply_affine(superimposing(moved, BASE.vertices, True), moved), BASE.vertices
    )
    assert np.linalg.det(superimposing(-moved, BASE.vertices, False)) == pytest.approx(1)


@given(rngs, st.booleans())
def test_coefficients_invert_instance_in_any_pose(rng, scaling):
    model = ShapeModel.from_meshes(cohort(rng), scaling)
    wanted = rng.uniform(-3, 3, model.mode_count)
    mesh = posed(model.instance(wanted).vertices, rng, 1.7 if scaling else 1)
    assert np.allclose(model.coefficients(mesh), wanted, atol=1e-3)
    assert np.allclose(model.project(mesh).vertices, mesh.vertices, atol=1e-3)


@given(rngs)
def test_scores_are_standardised_coefficients_and_modes_are_orthonormal(rng):
    meshes = cohort(rng)
    model = ShapeModel.from_meshes(meshes)
    modes = model.modes.reshape(11, -1)
    assert np.allclose(modes @ modes.T, np.eye(11), atol=1e-5)
    assert np.allclose(model.scores.std(axis=0, ddof=1), 1)
    assert np.allclose(model.coefficients(meshes["3"]), model.scores[3], atol=1e-3)


@given(rngs)
def test_the_order_of_the_meshes_changes_nothing(rng):
    meshes = cohort(rng)
    one, other = (
        ShapeModel.from_meshes(meshes),
        ShapeModel.from_meshes(dict(reversed(meshes.items()))),
    )
    assert np.allclose(one.instance([2, 1]).vertices, other.instance([2, 1]).vertices, atol=1e-4)


def test_size_is_a_mode_only_without_scaling():
    meshes = {str(size): BASE.with_vertices(size * BASE.vertices) for size in (0.9, 1.0, 1.1)}
    assert ShapeModel.from_meshes(meshes).mode_count == 0
    model = ShapeModel.from_meshes(meshes, scaling=False)
    centred = BASE.vertices - BASE.vertices.mean(axis=0)
    assert model.variances == pytest.approx([0.1**2 * (centred**2).sum()])


def test_shapes_keep_within_three_standard_deviations_unless_freed():
    model = ShapeModel.from_meshes(cohort(np.random.default_rng(0))).truncate(2)
    far = model.instance([5, 1], limit_sd=np.inf)
    assert np.allclose(model.coefficients(far), [5, 1], atol=1e-3)
    assert np.allclose(model.coefficients(model.instance([5, 1])), [3, 1], atol=1e-3)
    assert np.allclose(model.coefficients(model.project(far)), [3, 1], atol=(1e-3, 0.1))
    rng = np.random.default_rng(0)
    drawn = np.array([model.coefficients(model.sample(rng)) for _ in range(300)])
    assert np.allclose(drawn.std(axis=0), 1, atol=0.12)


def test_figures_of_merit_see_exactly_two_modes():
    model = ShapeModel.from_meshes(cohort(np.random.default_rng(0), 30, 0.0), scaling=False)
    assert ssmkit.compactness(model)[0] < 0.99 < 0.9999 < ssmkit.compactness(model)[1]
    errors = ssmkit.generalization(model).mean(axis=0)
    assert errors[0] > errors[1] > 0.05 > 0.005 > errors[2]
    assert 0 < ssmkit.specificity(model)[1] < errors[0] / 2


@pytest.mark.parametrize("subjects", [8, 90])
def test_generalization_is_that_of_models_built_without_the_subject(subjects):
    meshes = cohort(np.random.default_rng(1), subjects, 0.1)
    errors = ssmkit.generalization(ShapeModel.from_meshes(meshes, scaling=False))
    left_out = meshes.pop("2")
    model = ShapeModel.from_meshes(meshes, scaling=False)
    for count, error in enumerate(errors[2]):
        fitted = model.truncate(count).project(left_out, np.inf).vertices
        assert error == pytest.approx(
            np.linalg.norm(fitted - left_out.vertices, axis=1).mean(), rel=0.01
        )


def test_left_out_distances_are_those_of_a_model_of_the_other_trusted_persons():
    meshes = cohort(np.random.default_rng(2), 9, 0.2)
    shapes = np.array([mesh.vertices for mesh in meshes.values()])
    distances = left_out_distances(shapes, np.arange(9) > 0, np.array(list("abbcdefgh")))
    for row, rest in ((0, "12345678"), (1, "345678"), (8, "1234567")):
        model = ShapeModel.from_meshes({name: meshes[name] for name in rest})
        fitted = model.project(meshes[str(row)], np.inf).vertices
        assert np.allclose(distances[row], np.linalg.norm(fitted - shapes[row], axis=1), atol=0.02)


def test_a_twin_scan_flatters_generalization_unless_persons_are_given():
    meshes = cohort(np.random.default_rng(1), 6, 0.1)
    model = ShapeModel.from_meshes(meshes | {f"{name} again": m for name, m in meshes.items()})
    honest = ssmkit.generalization(model, persons=[*meshes, *meshes])
    assert ssmkit.generalization(model)[:, -1].max() < 1e-3 < 0.1 < honest[:, -1].min()


def test_the_model_is_immutable_and_refuses_what_does_not_fit():
    model = ShapeModel.from_meshes(cohort(np.random.default_rng(0), 3))
    with pytest.raises(ValueError, match="read-only"):
        model.mean.vertices[0] = 0
    with pytest.raises(InputError, match="at most 2"):
        model.instance([0, 0, 0])
    with pytest.raises(InputError, match="150 vertices"):
        model.project(sphere(10, 150))
    with pytest.raises(InputError, match="truncated"):
        ssmkit.specificity(model.truncate(1))
