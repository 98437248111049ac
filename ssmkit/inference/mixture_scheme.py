"""Nonparametric belief propagation with Gaussian mixtures and the Gibbs product (section 3)."""

from collections.abc import Sequence

import numpy as np

from ssmkit.geometry.arrays import Array
from ssmkit.inference.densities import (
    Belief,
    Mixtures,
    log_sum,
    picked,
    relative,
    shares,
    stratified,
)
from ssmkit.inference.graph import Graph

GIBBS_SWEEPS = 1  # the chains start from the product itself, and only have to part their copies


def propagate_mixtures(
    potentials: Mixtures, graph: Graph, iterations: int, count: int
) -> list[Belief]:
    """The beliefs before any message, and after each iteration."""
    rng, size = np.random.default_rng(0), len(graph.edges)
    senders, receivers = graph.senders, graph.receivers
    offsets = np.concatenate([graph.offsets, -graph.offsets])[:, None]
    covariances = np.tile(graph.covariances, (2, 1, 1))
    degrees = np.bincount(receivers, minlength=len(potentials.weights))
    even = np.full((len(degrees), count), 1 / count)
    samples = gibbs_product([potentials], count, rng)
    beliefs, weights = [Belief(samples, even)], even[senders]
    for _ in range(iterations):
        # Equation 18. Its noise is kept as each component's covariance, and need not be drawn.
        messages = Mixtures(weights, samples[senders] + offsets, covariances)
        samples = np.empty_like(samples)
        for degree in np.unique(degrees):
            points = np.flatnonzero(degrees == degree)
            inboxes = np.nonzero(receivers == points[:, None])[1].reshape(len(points), degree)
            factors = [_rows(potentials, points), *(_rows(messages, box) for box in inboxes.T)]
            samples[points] = gibbs_product(factors, count, rng)  # equation 14
        beliefs.append(Belief(samples, even))
        weights = shares(-np.roll(messages.log_density(samples[receivers]), size, axis=0))
    return beliefs


def gibbs_product(factors: Sequence[Mixtures], count: int, rng: np.random.Generator) -> Array:
    """(n, count, 3) samples of each of n products of mixtures (Sudderth 2003).

    A Gibbs chain cannot cross between distant peaks, so it would keep whatever share of them it
    began with. The chains therefore begin from an importance sample, built a factor at a time.
    """
    precisions = [np.linalg.inv(factor.covariances) for factor in factors]
    first = picked(factors[0].centres, stratified(factors[0].weights, count))
    pulls = [first @ precisions[0]]  # of each factor's chosen component: centre times precision

    def choose(index: int, others: Sequence[int]) -> tuple[Array, Array]:
        """A component of one factor given the others' choices, and the log of the overlap."""
        factor, spread = factors[index], np.linalg.inv(sum(precisions[k] for k in others))
        widened = Mixtures(factor.weights, factor.centres, factor.covariances + spread)
        logs = widened.log_components(sum(pulls[k] for k in others) @ spread)
        totals = np.cumsum(relative(logs), axis=2)
        labels = (totals < rng.random((*totals.shape[:2], 1)) * totals[..., -1:]).sum(axis=2)
        return picked(factor.centres, labels) @ precisions[index], log_sum(logs)

    importance = np.zeros(first.shape[:2])
    for index in range(1, len(factors)):
        pull, overlap = choose(index, range(index))
        pulls.append(pull)
        importance += overlap
    survivors = stratified(shares(importance), count)
    pulls[:] = [picked(pull, survivors) for pull in pulls]
    for index in list(range(len(factors))) * (GIBBS_SWEEPS if len(factors) > 1 else 0):
        pulls[index], _ = choose(index, [k for k in range(len(factors)) if k != index])
    spread = np.linalg.inv(sum(precisions))
    noise = rng.standard_normal(first.shape) @ np.linalg.cholesky(spread).mT
    return np.asarray(sum(pulls) @ spread + noise)


def _rows(mixtures: Mixtures, rows: Array) -> Mixtures:
    return Mixtures(mixtures.weights[rows], mixtures.centres[rows], mixtures.covariances[rows])
