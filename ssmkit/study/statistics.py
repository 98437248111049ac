"""Asks a study how shape depends on a column of its cohort table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ssmkit.errors import InputError
from ssmkit.io.models import read_model
from ssmkit.shape.design import Comparison
from ssmkit.shape.effects import Effect, shape_effect
from ssmkit.shape.permutation import PERMUTATIONS
from ssmkit.shape.variables import Kind
from ssmkit.study.model_stage import model_is_made
from ssmkit.study.quality import verdicts
from ssmkit.study.state import State


def study_effect(
    state: State,
    effect: str,
    covariates: Sequence[str] = (),
    *,
    kinds: Mapping[str, Kind] | None = None,
    comparison: Comparison | None = None,
    permutations: int = PERMUTATIONS,
) -> Effect:
    """`shape_effect` with the study's model, columns and seed.

    Subjects that are not in the model are among those left out.
    """
    # A new person column makes the risks stale, but not the model, and must not block the question.
    if not model_is_made(state):
        raise InputError("The study's shape model is missing or out of date. Build it first.")
    model = read_model(state.layout.model)
    found = shape_effect(
        model,
        {subject.id: subject.columns for subject in state.subjects},
        effect,
        covariates,
        kinds=kinds,
        comparison=comparison,
        rng=state.settings.seed,
        permutations=permutations,
    )
    statuses = {verdict.subject: str(verdict.status) for verdict in verdicts(state)}
    outside = [subject.id for subject in state.subjects if subject.id not in model.subjects]
    reasons = {name: statuses.get(name, "not built yet") for name in outside}
    return replace(found, left_out={**found.left_out, **reasons})
