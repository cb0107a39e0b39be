import numpy as np
import pytest
from scipy.linalg import block_diag
from scipy.stats import norm

from blindcent_lite import graphs
from blindcent_lite.edges import Edges, Prior, posterior, weigh_edges

A = graphs.adjacency(graphs.karate_club())


def symmetric_noise(rng):
    noise = np.triu(rng.normal(size=A.shape), 1)
    return noise + noise.T


def test_the_posterior_matches_numerical_integration():
    contrast, noise, prior = 2.5, 1.3, Prior(4.0, 0.5, np.array([0.2, 0.7]))
    weight = np.linspace(-4, 12, 16001)
    linked = 0.14 * norm.pdf(weight, 4, 0.5**0.5) * norm.pdf(contrast, weight, noise**0.5) / 1000
    linked /= linked.sum() + norm.pdf(contrast, 0, noise**0.5)
    edges = posterior(np.array([[0, contrast], [contrast, 0]]), noise, prior)
    assert edges.chance[0, 1] == pytest.approx(linked.sum())
    assert edges.weights[0, 1] == pytest.approx(linked @ weight)
    assert edges.variances[0, 1] == pytest.approx(linked @ weight**2 - (linked @ weight) ** 2)


def test_weighing_edges_removes_most_of_the_noise():
    contrasts = 4 * A + symmetric_noise(np.random.default_rng(0))
    weights = weigh_edges(contrasts).weights
    assert np.mean((weights - 4 * A) ** 2) < 0.4 * np.mean((contrasts - 4 * A) ** 2)


def test_the_variance_of_the_centrality_matches_simulation():
    rng = np.random.default_rng(0)
    draws = [np.linalg.eigh(A + 0.02 * symmetric_noise(rng))[1][:, -1] for _ in range(500)]
    _, variance = Edges(A, np.full(A.shape, 0.02**2), A).centrality()
    assert variance.sum() == pytest.approx(np.abs(draws).var(axis=0).sum(), rel=0.2)


def test_a_certain_graph_is_vague_only_about_nodes_that_it_leaves_out():
    club, padded = Edges(A, 0 * A, A), np.pad(A, (0, 6))
    assert (club.undecided, club.unevenness, club.vagueness) == (0, 0, 0)
    assert club.density == pytest.approx(78 / 561)
    assert Edges(padded, 0 * padded, padded).vagueness == pytest.approx(6 / 40)


def test_the_nodes_outside_the_largest_component_are_cut_off():
    apart = block_diag(A, np.ones((5, 5)) - np.eye(5), 0)
    assert Edges(A, 0 * A, A).cut_off == 0
    assert Edges(apart, 0 * apart, apart).cut_off == pytest.approx(5 / 40)
