"""Processes in which each row follows from the last."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.stats import binomtest

from blindcent_lite import datasets, eigenvector_centrality, estimate_centrality, filters, graphs
from blindcent_lite.metrics import rank_correlation
from blindcent_lite.simulation import simulate
from tests import processes
from tests.processes import PROCESSES, autoregression, scaled, slow_driver, spillover, unfold

NODES, SAMPLES = 30, 2500
TIME = np.arange(SAMPLES)[:, None]
GRAPH = graphs.barabasi_albert(NODES, 2, rng=0)
A = graphs.adjacency(GRAPH)


def accuracy(process, trials=4):
    rng, scores = np.random.default_rng(0), []
    for _ in range(trials):
        graph = graphs.barabasi_albert(NODES, 2, rng=rng)
        estimate = estimate_centrality(process(graphs.adjacency(graph), SAMPLES, rng))
        assert estimate.edges["forward"].any()
        scores.append(rank_correlation(estimate.centrality, eigenvector_centrality(graph)))
    return np.mean(scores)


def symmetric(matrix):
    return np.triu(matrix) + np.triu(matrix, 1).T


def with_shocks(shocks):
    def process(A, samples, rng):
        draws = iter(shocks(samples + 100, rng))
        return unfold(lambda y: 0.2 * y + 0.7 * scaled(A) @ y + next(draws), NODES, samples)

    return process


def normal(samples, rng):
    return rng.normal(size=(samples, NODES))


VARIANTS = {
    "pushing down": lambda A, m, rng: spillover(A, m, rng, push=-0.7),
    "pushing both ways": lambda A, m, rng: autoregression(
        0.8 * scaled(A) * symmetric(rng.choice([-1, 1], A.shape)), m, rng
    ),
    "shared shocks": with_shocks(lambda m, rng: normal(m, rng) + rng.normal(size=(m, 1))),
    "shocks on another graph": with_shocks(
        lambda m, rng: simulate(nx.cycle_graph(NODES), filters.square_root, m, rng=rng).to_numpy()
    ),
    "heavy tails": with_shocks(lambda m, rng: normal(m, rng) / rng.chisquare(3, (m, 1)) ** 0.5),
}
MESSES = {
    "gaps": lambda y, rng: np.where(rng.random(y.shape) < 0.1, np.nan, y),
    "late starts": lambda y, rng: np.where((TIME < 1000) & (rng.random(NODES) < 0.2), np.nan, y),
    "season": lambda y, rng: y + 3 * np.sin(TIME / 8 + rng.normal(size=NODES)) + TIME / 500,
    "counts": lambda y, rng: rng.poisson(np.exp(0.6 * y + rng.uniform(2, 4, NODES))),
    "prices": lambda y, rng: np.exp(0.01 * y.cumsum(axis=0)),
}


@pytest.mark.parametrize("process", PROCESSES)
def test_processes_are_ranked(process):
    assert accuracy(process) > 0.9


@pytest.mark.parametrize("process", VARIANTS.values(), ids=VARIANTS)
def test_other_couplings_and_shocks_are_ranked(process):
    assert accuracy(process) > 0.9


@pytest.mark.parametrize("mess", MESSES.values(), ids=MESSES)
def test_raw_tables_are_ranked(mess):
    assert accuracy(lambda A, m, rng: mess(spillover(A, m, rng), rng)) > 0.9


def test_unequal_weights_count():
    rng = np.random.default_rng(0)
    W = A * symmetric(rng.lognormal(0, 0.5, A.shape))
    estimate = estimate_centrality(spillover(W, 10_000, rng))
    assert rank_correlation(estimate.centrality, eigenvector_centrality(W)) > 0.95


def test_forward_and_backward_are_the_step_in_standard_deviations():
    rng = np.random.default_rng(0)
    M = 0.3 * np.eye(NODES) + np.triu(A) * 0.2 - np.tril(A) * 0.07
    y = autoregression(M, 20_000, rng)
    estimate = estimate_centrality(y * rng.lognormal(size=NODES))
    step, edges = M * y.std(axis=0) / y.std(axis=0)[:, None], estimate.edges
    assert nx.utils.edges_equal(nx.from_pandas_edgelist(edges).edges, GRAPH.edges)
    assert np.allclose(edges.forward, step[edges.target, edges.source], atol=0.03)
    assert np.allclose(edges.backward, step[edges.source, edges.target], atol=0.03)
    assert "directed" in estimate.reason


def test_one_node_that_leads_the_rest_comes_first():
    M = np.zeros((15, 15))
    M[np.arange(15) != 4, 4] = 0.5
    estimate = estimate_centrality(autoregression(M, 1000, np.random.default_rng(0)))
    assert estimate.centrality.idxmax() == 4 and "directed" in estimate.reason


@pytest.mark.parametrize("process", [spillover, processes.diffusion, processes.outbreaks])
def test_an_undirected_network_is_stable_and_not_called_directed(process):
    estimate = estimate_centrality(process(A, 8000, np.random.default_rng(0)))
    assert estimate.stable and "directed" not in estimate.reason
    assert eigenvector_centrality(GRAPH).between(*estimate.interval.to_numpy().T).mean() >= 0.9


def test_units_signs_and_column_order_change_nothing():
    rng = np.random.default_rng(0)
    y = pd.DataFrame(spillover(A, SAMPLES, rng))
    signs = np.where(np.arange(NODES) % 4, 1, -1)
    changed = ((y + 50) * signs * rng.lognormal(0, 3, NODES))[rng.permutation(NODES)]
    first, second = estimate_centrality(y), estimate_centrality(changed)
    assert second.signs.sort_index().tolist() == signs.tolist()
    assert np.allclose(first.interval, second.interval.sort_index(), atol=1e-6)


WITHOUT_A_STEP = {
    "rows in no order": lambda y, rng: y,
    "own memory": lambda y, rng: lfilter([1], [1, -0.9, 0.3], y, axis=0),
    "random walks": lambda y, rng: y.cumsum(axis=0),
    "a slow driver": lambda y, rng: y + slow_driver(*y.shape, rng),
    "a season that memory hides": lambda y, rng: (
        y + 2 * np.sin(TIME[: len(y)] / 6 + rng.normal(0, 0.6, y.shape[1]))
    ),
}


@pytest.mark.parametrize("mess", WITHOUT_A_STEP.values(), ids=WITHOUT_A_STEP)
@pytest.mark.parametrize(("samples", "nodes"), [(400, 100), (200, 30), (1500, 30)])
def test_no_lag_is_found_where_there_is_none(mess, samples, nodes):
    rng = np.random.default_rng(0)
    y = simulate(graphs.barabasi_albert(nodes, 2, rng=rng), filters.square_root, samples, rng=rng)
    estimate = estimate_centrality(mess(y.to_numpy() / y.std().mean(), rng))
    lagged = estimate.edges[["forward", "backward"]].any(axis=None)
    # The fallback leaves a driver in, and a slow one does have lags.
    kept = mess is WITHOUT_A_STEP["a slow driver"] and "drivers and all" in estimate.reason
    assert len(estimate.edges) and lagged == kept


def test_a_driver_that_reaches_some_nodes_late_is_not_stable():
    rng = np.random.default_rng(0)
    for _ in range(5):
        driver = slow_driver(1000, NODES, rng)
        delayed = np.transpose([np.roll(column, rng.integers(3)) for column in driver.T])
        assert not estimate_centrality(delayed + normal(1000, rng)).stable


def test_smooth_brain_signals_neither_diverge_nor_convince():
    estimate = estimate_centrality(datasets.brains()[0].signals)
    assert not estimate.stable and estimate.edges[["forward", "backward"]].abs().max(axis=None) < 1


def test_in_real_weather_the_western_neighbour_leads_but_nothing_is_stable():
    weather = datasets.weather()
    estimate = estimate_centrality(weather.temperatures)
    edges, longitude = estimate.edges, weather.places["longitude"]
    eastward = longitude[edges.target].to_numpy() > longitude[edges.source].to_numpy()
    assert not estimate.stable and "directed" in estimate.reason
    assert (
        binomtest(
            np.sum((edges.forward > edges.backward) == eastward), len(edges), alternative="greater"
        ).pvalue
        < 0.01
    )
