"""Both schemes against exact marginals."""

from itertools import product

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.stats import multivariate_normal

from cohorts import sphere
from ssmkit.inference.densities import Mixtures, log_kernel, stratified
from ssmkit.inference.graph import Graph, neighbour_edges
from ssmkit.inference.mixture_scheme import gibbs_product, propagate_mixtures
from ssmkit.inference.particle_scheme import propagate_particles

SCHEMES = pytest.mark.parametrize("propagate", [propagate_particles, propagate_mixtures])
TREES = {"chain": [(0, 1), (1, 2), (2, 3)], "fork": [(0, 1), (2, 1), (1, 3), (4, 3)]}


def covariances(rng, count, variance):
    roots = np.eye(3) + 0.25 * rng.normal(size=(count, 3, 3))
    return variance * roots @ roots.mT


def tree(edges, peaks):
    """Two peaks lie 4 apart along x, and the neighbours have a say in which is the likelier."""
    rng, edges = np.random.default_rng(3), np.array(edges)
    count = edges.max() + 1
    places = rng.normal(size=(count, 3)) * 5
    centres = places[:, None] + 0.4 * rng.normal(size=(count, peaks, 3))
    centres[:, 1:, 0] += 4
    potentials = Mixtures(rng.dirichlet([4] * peaks, count), centres, covariances(rng, count, 0.4))
    offsets = places[edges[:, 1]] - places[edges[:, 0]]
    return potentials, Graph(edges, offsets, covariances(rng, len(edges), 1.5))


def exact(potentials, graph):
    """The joint is a Gaussian for each choice of peaks: its weights, means and one covariance."""
    count, peaks = potentials.weights.shape
    incidence = np.eye(count)[graph.edges[:, 1]] - np.eye(count)[graph.edges[:, 0]]
    difference = np.kron(incidence, np.eye(3))
    own, pair = (
        np.einsum("nm,nij->nimj", np.eye(len(blocks)), blocks).reshape(3 * len(blocks), -1)
        for blocks in (potentials.covariances, graph.covariances)
    )
    spread = difference @ own @ difference.T + pair
    gain = own @ difference.T @ np.linalg.inv(spread)
    weights, means = [], []
    for choice in product(range(peaks), repeat=count):
        centre = potentials.centres[range(count), choice].ravel()
        miss = graph.offsets.ravel() - difference @ centre
        prior = potentials.weights[range(count), choice].prod()
        weights.append(prior * multivariate_normal(cov=spread).pdf(miss))
        means.append((centre + gain @ miss).reshape(count, 3))
    joint = (own - gain @ difference @ own).reshape(count, 3, count, 3)
    return np.array(weights) / sum(weights), np.array(means), np.einsum("ninj->nij", joint)


@SCHEMES
@pytest.mark.parametrize("edges", TREES.values(), ids=TREES)
def test_gaussian_marginals_are_exact(propagate, edges):
    potentials, graph = tree(edges, peaks=1)
    _, (means,), expected = exact(potentials, graph)
    first, *_, last = propagate(potentials, graph, 4, 800)
    assert np.abs(last.means - means).max() < 0.1 < np.abs(first.means - means).max()
    assert np.abs(last.covariances - expected).max() < 0.1
    assert np.abs(first.covariances - expected).max() > 0.2


@SCHEMES
@pytest.mark.parametrize("edges", TREES.values(), ids=TREES)
def test_two_peaks_get_their_exact_shares(propagate, edges):
    potentials, graph = tree(edges, peaks=2)
    weights, means, within = exact(potentials, graph)
    mean = np.tensordot(weights, means, 1)
    divide = potentials.centres[..., 0].mean(axis=1)
    share = weights @ (means[..., 0] > divide)
    belief = propagate(potentials, graph, 4, 1000)[-1]
    found = np.sum(belief.weights * (belief.samples[..., 0] > divide[:, None]), axis=1)
    assert np.abs(share - potentials.weights[:, 1]).max() > 0.15
    assert found == pytest.approx(share, abs=0.06)
    assert belief.means == pytest.approx(mean, abs=0.25)
    variance = weights @ (means - mean)[..., 0] ** 2 + within[:, 0, 0]
    assert belief.covariances[:, 0, 0] == pytest.approx(variance, rel=0.2)


def test_the_gibbs_product_weighs_peaks_that_a_chain_cannot_cross():
    centres, spread = np.array([[[0.0, 0, 0], [30, 0, 0]]]), np.eye(3)[None]
    factors = [Mixtures(np.array([[w, 1 - w]]), centres, spread) for w in (0.5, 0.8, 0.6)]
    (samples,) = gibbs_product(factors, 4000, np.random.default_rng(0))
    near = samples[samples[:, 0] < 15]
    assert len(near) / 4000 == pytest.approx(0.48 / (0.48 + 0.08), abs=0.02)
    assert np.cov(near.T) == pytest.approx(np.eye(3) / 3, abs=0.03)


def test_the_kernel_is_the_gaussians_exponent():
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=(2, 1, 5, 3)) + 100
    (spread,) = covariances(rng, 1, 2.0)
    density = multivariate_normal(cov=spread)
    expected = density.logpdf(first[0, :, None] - second[0]) - density.logpdf(np.zeros(3))
    assert log_kernel(first, second, spread[None])[0] == pytest.approx(expected, abs=1e-4)


def test_stratified_draws_follow_the_weights():
    assert stratified(np.array([[2.0, 0, 6], [0, 1, 0]]), 4).tolist() == [[0, 2, 2, 2], [1] * 4]


def test_the_graph_joins_separate_pieces_and_has_six_neighbours_a_point():
    mesh = sphere(10, 100)
    points = np.vstack([mesh.vertices, mesh.vertices + 80])
    edges = neighbour_edges(points[None], np.tile(mesh.normals(), (2, 1)))
    links = coo_array((np.ones(len(edges)), tuple(edges.T)), shape=(200, 200))
    assert connected_components(links, directed=False)[0] == 1
    assert 2 * len(edges) / 200 == pytest.approx(6, abs=0.2)
    assert np.sum((edges < 100).sum(axis=1) == 1) == 1
