"""Particle belief propagation (Ihler and McAllester 2009).

Each point keeps one set of candidate positions, on which all its messages are tabulated. A product
of messages is then a sum of logarithms, and equation 15 is a matrix product.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtri

from ssmkit.geometry.arrays import Array
from ssmkit.inference.densities import (
    LEAST_LOG,
    Belief,
    Mixtures,
    log_kernel,
    picked,
    relative,
    shares,
    stratified,
)
from ssmkit.inference.graph import Graph

FLATTENING = 0.5  # candidates also go where only the neighbours would put the point
# Steps of the most even sequence in three dimensions: powers of the root of x^4 = x + 1.
EVEN_STEPS = 1.2207440846 ** -np.arange(1.0, 4.0)


def propagate_particles(
    potentials: Mixtures, graph: Graph, iterations: int, count: int
) -> list[Belief]:
    """The beliefs before any message, and after each iteration."""
    candidates, own = _candidates(potentials, count)
    (first, second), size = graph.edges.T, len(graph.edges)
    pairwise = log_kernel(
        candidates[first] + graph.offsets[:, None], candidates[second], graph.covariances
    )
    np.exp(np.maximum(pairwise, LEAST_LOG, out=pairwise), out=pairwise)
    inbox = csr_array(
        (np.ones(2 * size, np.float32), (graph.receivers, np.arange(2 * size))),
        shape=(len(own), 2 * size),
    )
    messages, total = np.zeros((2 * size, count), np.float32), own
    beliefs = [Belief(candidates, shares(total))]
    for _ in range(iterations):
        # Equation 15 divides a belief by the message that came the other way.
        cavity = relative(total[graph.senders] - np.roll(messages, size, axis=0))
        forward, back = cavity[:size, None] @ pairwise, pairwise @ cavity[size:, :, None]
        messages = np.log(np.concatenate([forward[:, 0], back[..., 0]]))
        total = own + inbox @ messages  # equation 14
        beliefs.append(Belief(candidates, shares(total)))
    return beliefs


def _candidates(potentials: Mixtures, count: int) -> tuple[Array, Array]:
    """Evenly spread draws (n, count, 3), and the log of each one's potential over its proposal."""
    proposal = Mixtures(potentials.weights**FLATTENING, potentials.centres, potentials.covariances)
    # Opposite pairs leave the draws with no bias of their own.
    half = ndtri((0.5 + np.arange(1, (count + 1) // 2 + 1)[:, None] * EVEN_STEPS) % 1)
    noise = np.stack([half, -half], axis=1).reshape(-1, 3)[:count]
    noise = noise @ np.linalg.inv(np.linalg.cholesky(noise.T @ noise / count)).T
    candidates = picked(proposal.centres, stratified(proposal.weights, count))
    candidates = candidates + noise @ np.linalg.cholesky(proposal.covariances).mT
    components = relative(proposal.log_components(candidates))
    restoring = (potentials.weights ** (1 - FLATTENING)).astype(np.float32)[..., None]
    return candidates, np.log((components @ restoring)[..., 0] / components.sum(axis=2))
