"""Error rates on simulated cohorts. Run this file as a script for the documented figures."""

from functools import cache

import numpy as np
import pytest
from scipy.stats import binom

from cohorts import sphere
from ssmkit.shape.design import design
from ssmkit.shape.effects import ALPHA, shape_effect
from ssmkit.shape.model import ShapeModel
from ssmkit.shape.permutation import permutation_test
from ssmkit.shape.variables import Variable

PERSONS = 24
CASES = (
    "shuffled groups",
    "shuffled groups, repeated persons",
    "small group scanned once, the other five times",
    "a covariate that follows the effect",
    "within persons who each respond in their own way",
    "within persons, with a covariate",
)


@cache
def surface():
    """A sphere, and the matrix that turns white noise on it into smooth noise of SD 1."""
    mesh = sphere(10, 200)
    blur = np.exp(-((mesh.vertices[:, None] - mesh.vertices) ** 2).sum(axis=2) / 12)
    return mesh, blur / np.linalg.norm(blur, axis=0)


def noise(rng, count):
    blur = surface()[1]
    return rng.normal(size=(count, len(blur))) @ blur


def null_cohort(case, rng):
    """The effect, covariates, persons and values of a cohort in which the effect does nothing."""
    group, counts = np.arange(PERSONS) < 8, rng.integers(1, 6, PERSONS)
    if case in (CASES[0], CASES[3]):
        counts[:] = 1
    if case == CASES[2]:
        counts = np.where(group, 1, 5)
    owners = np.repeat(np.arange(PERSONS), counts)
    values = noise(rng, PERSONS)[owners] + noise(rng, len(owners))
    effect = (rng.permutation(group) if "shuffled" in case else group)[owners].astype(float)
    if "within" in case:
        effect = np.concatenate([np.arange(count, dtype=float) for count in counts])
        values += effect[:, None] * noise(rng, PERSONS)[owners]
    covariates = []
    if "covariate" in case:
        covariates = [Variable("age", effect + rng.normal(0, 0.7, len(owners)))]
        values += 3 * covariates[0].values[:, None] * noise(rng, 1)
    return Variable("effect", effect), covariates, owners.astype(str), values


def false_positives(case, trials, persons_known=True):
    """How many cohorts have any significant vertex, and how many a significant overall p."""
    rng, found = np.random.default_rng(1), np.zeros(2, int)
    for _ in range(trials):
        effect, covariates, persons, values = null_cohort(case, rng)
        persons = persons if persons_known else np.arange(len(persons)).astype(str)
        test = permutation_test(design(effect, covariates, persons, values), values, rng, 99)
        found += np.array([test.p_corrected.min(), test.p_overall]) <= ALPHA
    return found


def planted(seed, within):
    """The effect of a 1.5 mm bump among shapes of SD 0.4 mm, and mm from it to each vertex."""
    rng, mesh = np.random.default_rng(seed), surface()[0]
    away_mm = np.linalg.norm(mesh.vertices - mesh.vertices[rng.integers(100)], axis=1)
    owners = np.repeat(np.arange(PERSONS), 2 if within else rng.integers(1, 4, PERSONS))
    ill = (np.arange(len(owners)) if within else owners) % 2
    heights = (noise(rng, PERSONS)[owners] + noise(rng, len(owners))) * 0.4 / np.sqrt(2)
    heights += 1.5 * ill[:, None] * np.cos(np.minimum(away_mm / 6, 1) * np.pi / 2) ** 2
    shapes = mesh.vertices * (1 + heights[..., None] / 10)
    model = ShapeModel.from_meshes({f"s{i}": mesh.with_vertices(s) for i, s in enumerate(shapes)})
    table = {f"s{i}": {"ill": str(ill[i]), "person": str(p)} for i, p in enumerate(owners)}
    return shape_effect(model, table, "ill", permutations=499), away_mm


@pytest.mark.parametrize("case", CASES)
def test_one_null_cohort_in_twenty_is_significant(case):
    least, most = binom.interval(0.999, 400, ALPHA)
    assert all(least <= count <= most for count in false_positives(case, 400))


def test_the_simulation_would_catch_scans_taken_for_persons():
    assert false_positives(CASES[1], 40, persons_known=False).min() > 20


@pytest.mark.parametrize("within", [False, True])
def test_a_planted_bump_is_found_where_it_is(within):
    effect, away_mm = planted(0, within)
    assert effect.comparison == ("within" if within else "between")
    assert effect.significant[away_mm < 2].all()
    assert not effect.significant[away_mm > 6].any()
    assert effect.outward_mm["1 minus 0"][away_mm.argmin()] == pytest.approx(1.5, abs=0.35)
    assert effect.test.p_overall <= ALPHA


if __name__ == "__main__":
    for case in CASES:
        print(case, false_positives(case, 4000) / 4000)
    print("persons ignored", false_positives(CASES[1], 1000, persons_known=False) / 1000)
    for within in (False, True):
        runs = [planted(seed, within) for seed in range(100)]
        print(
            f"bump, within={within}: centre found",
            sum(effect.significant[away.argmin()] for effect, away in runs),
            "peak on it",
            sum(away[effect.test.f.argmax()] < 6 for effect, away in runs),
            "any vertex off it",
            sum(effect.significant[away > 6].any() for effect, away in runs),
        )
