from itertools import islice

import networkx as nx
import numpy as np
import pytest

from blindcent_lite import eigenvector_centrality, estimate_centrality, filters, graphs, metrics
from blindcent_lite.correcting import corrections
from blindcent_lite.edges import Edges
from blindcent_lite.pooling import fit
from blindcent_lite.refining import best_graph, is_credible, refine
from blindcent_lite.simulation import simulate

CLUB = graphs.karate_club()
FILTERS = {
    "heat": lambda eigenvalues: np.exp(2 * eigenvalues / eigenvalues.max()),
    "noisy high-pass": lambda eigenvalues: np.hypot(filters.squared_high_pass(eigenvalues), 0.2),
    "band-pass": filters.band_pass,
}


def summary(signals):
    return signals.corr().to_numpy(), np.full((signals.shape[1],) * 2, float(len(signals)))


def correct(signals, guess):
    start = Edges(guess, 0 * guess, guess)
    scales = signals.std().to_numpy() / np.sqrt(signals.var().mean())
    return list(islice(corrections(*summary(signals), start, scales), 16))


@pytest.mark.parametrize("response", FILTERS.values(), ids=FILTERS)
def test_the_true_graph_has_a_misfit_near_one_and_is_left_alone(response):
    graph = graphs.erdos_renyi(60, 0.1, rng=0)
    A = graphs.adjacency(graph)
    rounds = correct(simulate(graph, response, 3000, rng=0), A)
    assert 0.7 < rounds[0].misfit < 1.1
    assert np.array_equal(rounds[-1].edges.chance.round(), A)


@pytest.mark.parametrize("response", FILTERS.values(), ids=FILTERS)
def test_false_and_missing_edges_are_mended(response):
    A = graphs.adjacency(CLUB)
    spoilt = A.copy()
    for i, j in [(0, 1), (32, 33), (5, 16), (4, 29), (11, 20)]:
        spoilt[i, j] = spoilt[j, i] = 1 - A[i, j]
    rounds = correct(simulate(CLUB, response, 3000, rng=0), spoilt)
    assert not is_credible(rounds[0])
    assert is_credible(rounds[-1])
    assert np.array_equal(rounds[-1].edges.chance.round(), A)


@pytest.mark.parametrize("response", FILTERS.values(), ids=FILTERS)
@pytest.mark.parametrize("samples", [2000, 100_000])
def test_finds_the_values_on_a_graph_whose_centrality_is_delicate(response, samples):
    graph = graphs.watts_strogatz(60, 4, 0.1, rng=0)
    estimate = estimate_centrality(simulate(graph, response, samples, rng=0))
    assert metrics.distance(estimate.centrality, eigenvector_centrality(graph)) < 0.05
    assert estimate.model_fit == "good"


@pytest.mark.parametrize("density", [0.4, 0.65])
def test_a_dense_graph_is_not_taken_for_its_complement(density):
    graph = graphs.erdos_renyi(40, density, rng=0)
    correlation, samples = summary(simulate(graph, filters.band_pass, 1000, rng=0))
    found = best_graph(fit(correlation, samples), correlation, samples)
    assert np.array_equal(found.edges.chance.round(), graphs.adjacency(graph))


@pytest.mark.parametrize("graph", [CLUB, nx.balanced_tree(3, 3)], ids=["club", "tree"])
def test_repeated_eigenvalues_leave_no_trace_of_the_column_order(graph):
    signals = simulate(graph, FILTERS["heat"], 1000, rng=0)
    first, second = estimate_centrality(signals), estimate_centrality(signals.iloc[:, ::-1])
    assert first.model_fit == "good"
    assert np.allclose(first.interval, second.interval[::-1], atol=1e-8)


@pytest.mark.parametrize("swing", [0, 1])
def test_no_graph_is_found_where_there_is_none(swing):
    rng = np.random.default_rng(0)
    for nodes in (5, 20, 60) * 3:
        shared = swing * np.outer(rng.normal(size=500), rng.uniform(0.3, 1, nodes))
        assert estimate_centrality(rng.normal(size=(500, nodes)) + shared).model_fit != "good"


def test_the_two_step_walks_of_a_tree_do_not_get_short_intervals():
    def even_in_the_eigenvalue(eigenvalues):
        return np.exp(-(((filters.unit_range(eigenvalues) - 0.5) / 0.35) ** 2))

    covered = []
    for seed in range(5):
        tree = nx.random_labeled_tree(25, seed=seed)
        estimate = estimate_centrality(simulate(tree, even_in_the_eigenvalue, 5000, rng=seed))
        covered.append(eigenvector_centrality(tree).between(*estimate.interval.values.T).mean())
        assert estimate.model_fit == "poor"
    assert np.mean(covered) > 0.75


def test_a_clean_guess_that_fails_the_check_gets_longer_intervals():
    correlation, samples = summary(simulate(CLUB, filters.square_root, 5000, rng=0))
    clean = fit(correlation, samples)
    noise = np.triu(np.random.default_rng(0).normal(0, 0.02, correlation.shape), 1)
    spoilt = 0.8 * correlation + 0.2 * np.eye(34) + noise + noise.T
    rejected = refine(clean, spoilt, samples)
    assert rejected.trust == 0
    assert rejected.bias.sum() > 10 * clean.bias.sum()
