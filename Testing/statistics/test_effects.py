import numpy as np
import pytest
from scipy import stats

from cohorts import sphere
from ssmkit.errors import InputError
from ssmkit.shape.effects import shape_effect
from ssmkit.shape.model import ShapeModel
from ssmkit.shape.variables import Kind, Variable

COUNT = 18
AGES = np.random.default_rng(5).uniform(20, 80, COUNT).round(1)


@pytest.fixture(scope="module")
def model():
    base, rng = sphere(10, 100), np.random.default_rng(0)
    shapes = base.vertices + rng.normal(0, 0.3, (COUNT, *base.vertices.shape))
    return ShapeModel.from_meshes({f"s{i}": base.with_vertices(s) for i, s in enumerate(shapes)})


@pytest.fixture(scope="module")
def shapes(model):
    return np.array([model.instance(scores, np.inf).vertices for scores in model.scores])


@pytest.fixture(scope="module")
def outward(model, shapes):
    return ((shapes - model.mean.vertices) * model.mean.normals()).sum(axis=2)


def table(**columns):
    return {f"s{i}": {k: str(cells[i]) for k, cells in columns.items()} for i in range(COUNT)}


def ask(model, columns, *question, **options):
    return shape_effect(model, columns, *question, permutations=199, **options)


def test_groups_give_their_means_and_the_f_of_an_analysis_of_variance(model, shapes, outward):
    effect = ask(model, table(site="abc" * 6), " Site")
    for start, name in enumerate("abc"):
        assert np.allclose(effect.shapes[name].vertices, shapes[start::3].mean(axis=0), atol=1e-5)
    difference = shapes[2::3].mean(axis=0) - shapes[::3].mean(axis=0)
    assert np.allclose(effect.changes_mm["c minus a"], difference, atol=1e-5)
    expected = stats.f_oneway(*(outward[start::3] for start in range(3))).statistic
    assert np.allclose(effect.test.f, expected, atol=1e-3)


def test_regression_with_a_covariate_is_least_squares(model, outward):
    effect = ask(model, table(age=AGES, sex="FM" * 9), "age", ["sex"])
    regressors = np.column_stack([AGES, np.arange(COUNT) % 2, np.ones(COUNT)])
    slopes, squares, *_ = np.linalg.lstsq(regressors, outward)
    variance = squares / (COUNT - 3) * np.linalg.inv(regressors.T @ regressors)[0, 0]
    assert np.allclose(effect.outward_mm["per unit of age"], slopes[0], atol=1e-6)
    assert np.allclose(effect.test.f, slopes[0] ** 2 / variance, atol=1e-3)
    young, old = (shape.vertices for shape in effect.shapes.values())
    assert np.allclose(old - young, np.ptp(AGES) * effect.changes_mm["per unit of age"], atol=1e-5)


def test_pairs_give_the_paired_t_test(model, outward):
    effect = ask(model, table(visit="01" * 9, Person=np.arange(COUNT) // 2), "visit")
    expected = stats.ttest_rel(outward[1::2], outward[::2]).statistic
    assert np.allclose(effect.test.f, expected**2, atol=1e-3)


def test_groups_of_persons_give_the_t_test_of_their_means(model, outward):
    effect = ask(model, table(ill="0" * 8 + "1" * 10, person=np.arange(COUNT) // 2), "ill")
    means = (outward[::2] + outward[1::2]) / 2
    assert effect.person_count == 9
    assert np.allclose(
        effect.test.f, stats.ttest_ind(means[:4], means[4:]).statistic ** 2, atol=1e-3
    )


def test_age_is_compared_between_persons_who_came_back_a_year_later(model):
    columns = table(age=AGES[::2].repeat(2) + np.arange(COUNT) % 2, person=np.arange(COUNT) // 2)
    assert ask(model, columns, "age").comparison == "between"
    assert ask(model, columns, "age", comparison="within").comparison == "within"


def test_missing_values_are_named_and_left_out(model, shapes):
    effect = ask(model, table(sex=["", "NA", *"FM" * 8]), "sex")
    assert effect.left_out == {"s0": "no sex", "s1": "no sex"}
    assert np.allclose(effect.shapes["F"].vertices, shapes[2::2].mean(axis=0), atol=1e-5)


def test_the_seed_fixes_the_answer(model):
    first, again, other = (ask(model, table(age=AGES), "age", rng=seed).test for seed in (1, 1, 2))
    assert np.array_equal(first.p_corrected, again.p_corrected)
    assert not np.array_equal(first.p_corrected, other.p_corrected)


@pytest.mark.parametrize(
    ("columns", "covariates", "words"),
    [
        ({"y": AGES}, [], r'no column "x" \(columns: y\)'),
        ({"x": AGES}, ["X"], "named twice"),
        ({"x": [""] * COUNT}, [], "No subject"),
        ({"x": AGES, "months": AGES * 12}, ["months"], "cannot be told"),
        ({"x": ["ill", "well"] * 8 + ["ill", "wel"]}, [], 'one person has the x "wel"'),
        ({"x": AGES[:3].repeat(6), "person": np.arange(COUNT) // 6}, [], "3 persons are too few"),
    ],
)
def test_a_question_with_no_answer_gets_a_sentence(model, columns, covariates, words):
    with pytest.raises(InputError, match=words):
        ask(model, table(**columns), "x", covariates)


@pytest.mark.parametrize(
    ("cells", "kind", "values", "groups"),
    [
        (["61,5", "7", "-1.25", "1,250"], None, [61.5, 7, -1.25, 1.25], ()),
        (["Early AD", "none", " early  ad", "NONE"], None, [0, 1, 0, 1], ("Early AD", "none")),
        (["1", "0", "1.0", "0,0"], None, [1, 0, 1, 0], ("0", "1")),
        (["1", "2", "3"] * 2, Kind.GROUPS, [0, 1, 2] * 2, ("1", "2", "3")),
        (["1", "2", "3"] * 2, Kind.NUMBERS, [1, 2, 3] * 2, ()),
        (["2", "2b", "2"], Kind.GROUPS, [0, 1, 0], ("2", "2b")),
    ],
)
def test_cells_are_read_as_spreadsheets_hold_them(cells, kind, values, groups):
    variable = Variable.read("x", cells, kind)
    assert (variable.values.tolist(), variable.groups) == (values, groups)


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["61", "72", ">90"], '">90", which is not a number'),
        (["980", "1,250", "1,100"], "decimals or thousands"),
        (["1", "2", "3"] * 2, "name groups"),
        (["F", "f "], "the same"),
    ],
)
def test_ambiguous_cells_get_a_sentence(cells, words):
    with pytest.raises(InputError, match=words):
        Variable.read("x", cells)
