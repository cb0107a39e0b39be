from functools import partial

import networkx as nx
import numpy as np
import pytest
from scipy.signal import lfilter

from blindcent_lite import datasets, eigenvector_centrality, estimate_centrality, filters, graphs
from blindcent_lite.metrics import rank_correlation
from blindcent_lite.simulation import simulate

NOISES = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "Cauchy": lambda rng, shape: rng.standard_cauchy(shape),
    "shared volatility": lambda rng, shape: (
        rng.normal(size=shape) * rng.lognormal(size=(shape[0], 1))
    ),
    "memory": lambda rng, shape: lfilter([1], [1, -0.8], rng.normal(size=shape), axis=0),
    "random walks": lambda rng, shape: rng.normal(size=shape).cumsum(axis=0),
    "one driver": lambda rng, shape: (
        rng.normal(size=shape) + rng.normal(size=(shape[0], 1)) * rng.uniform(0.2, 2, shape[1])
    ),
}


@pytest.mark.parametrize("noise", NOISES.values(), ids=NOISES)
def test_noise_is_not_stable(noise):
    rng = np.random.default_rng(0)
    shapes = [(15, 30), (40, 5), (500, 3), (500, 30)] * 10
    assert np.mean([estimate_centrality(noise(rng, shape)).stable for shape in shapes]) <= 0.05


def test_noise_has_no_edges_and_no_drivers():
    estimate = estimate_centrality(np.random.default_rng(0).normal(size=(500, 20)))
    assert "sampling noise" in estimate.reason
    assert estimate.filter_shape == estimate.model_fit == "unclear"
    assert estimate.edges.empty and estimate.hidden_drivers.shape == (20, 0)


def test_a_driver_alone_is_named_and_measured():
    rng = np.random.default_rng(0)
    loadings = rng.uniform(0.3, 2, 30)
    estimate = estimate_centrality(
        rng.normal(size=(2000, 30)) + rng.normal(size=(2000, 1)) * loadings
    )
    assert "one hidden driver" in estimate.reason and "correlations alone" in estimate.reason
    assert np.allclose(
        estimate.hidden_drivers["driver 1"], loadings / np.hypot(1, loadings), atol=0.06
    )


def test_a_driver_alone_gets_no_edges():
    rng = np.random.default_rng(0)
    for _ in range(20):
        signals = rng.normal(size=(1000, 1)) + rng.normal(0, rng.uniform(0.5, 2, 70), (1000, 70))
        assert estimate_centrality(signals).edges.empty


def test_opposed_blocs_are_a_toss_up():
    rng = np.random.default_rng(0)
    side = np.repeat([1, -1], 20) * rng.uniform(0.5, 2, 40)
    estimate = estimate_centrality(
        np.sign(rng.normal(size=(500, 1)) * side + rng.normal(size=(500, 40)))
    )
    assert not estimate.stable and "opposed bloc instead, rank each side of .signs" in repr(
        estimate
    )
    assert abs(estimate.signs @ np.sign(side)) == 40


def test_equally_central_nodes_are_not_ranked():
    estimate = estimate_centrality(simulate(nx.cycle_graph(30), filters.squared, 1000, rng=0))
    assert not estimate.stable and "equally central" in estimate.reason
    assert len(estimate.edges) == 30


def test_a_column_with_no_edge_is_named():
    signals = simulate(graphs.karate_club(), filters.square_root, 3000, rng=0)
    estimate = estimate_centrality(signals.assign(stray=np.random.default_rng(1).normal(size=3000)))
    assert not estimate.stable and "pieces" in estimate.reason and "'stray'" in estimate.reason


@pytest.mark.parametrize("seed", range(3))
def test_the_two_step_walks_of_a_tree_are_not_vouched_for(seed):
    def band_stop(eigenvalues):
        return 0.2 + 2 * (filters.unit_range(eigenvalues) - 0.42) ** 2

    tree = graphs.barabasi_albert(35, 1, rng=seed)
    estimate = estimate_centrality(simulate(tree, band_stop, 8000, rng=seed))
    assert not estimate.stable or len(estimate.edges) == 34


@pytest.mark.parametrize("seed", range(3))
def test_a_noisy_hub_is_found_or_not_stable(seed):
    graph = graphs.barabasi_albert(35, 2, rng=seed)
    truth, signals = (
        eigenvector_centrality(graph),
        simulate(graph, filters.square_root, 4000, rng=0),
    )
    hub = truth.idxmax()
    signals[hub] += np.random.default_rng(1).normal(0, 1.8 * signals[hub].std(), 4000)
    estimate = estimate_centrality(signals)
    low, high = estimate.interval.loc[hub]
    assert not estimate.stable or low < truth[hub] < high


@pytest.mark.parametrize("prices", [False, True])
def test_real_stocks_show_known_pairs_and_no_stable_ranking(prices):
    table = datasets.stock_prices() if prices else datasets.stock_returns()
    estimate = estimate_centrality(table.loc["2014":"2018"])
    network = nx.from_pandas_edgelist(estimate.edges)
    assert all(network.has_edge(*pair.split()) for pair in ["BAC JPM", "CVX XOM", "KO PEP"])
    assert (estimate.hidden_drivers["driver 1"] > 0).all()
    assert not estimate.stable and "more samples may not help" in estimate.reason


@pytest.mark.parametrize("response", [filters.square_root, filters.square_root_high_pass])
@pytest.mark.parametrize(("density", "drivers"), [(0.65, 1), (0.78, 0)])
def test_a_dense_graph_is_not_taken_for_its_complement(response, density, drivers):
    rng = np.random.default_rng(0)
    for _ in range(3):
        graph = graphs.erdos_renyi(30, density, rng=rng)
        signals = simulate(graph, response, 5000, rng=rng).to_numpy()
        swing = rng.normal(size=(5000, drivers)) @ rng.uniform(0.4, 1.6, (drivers, 30))
        estimate = estimate_centrality(signals / signals.std() + swing)
        assert not estimate.stable or estimate.centrality.corr(eigenvector_centrality(graph)) > 0.8


@pytest.mark.parametrize(
    ("draw", "samples"),
    [(partial(graphs.erdos_renyi, 60, 0.1), 1000), (partial(graphs.barabasi_albert, 40, 2), 500)],
    ids=["random", "hubs"],
)
def test_a_hub_whose_edges_are_too_faint_to_count_is_named(draw, samples):
    rng, named, wrong = np.random.default_rng(0), 0, 0
    for _ in range(12):
        graph = draw(rng=rng)
        truth = eigenvector_centrality(graph)
        signals, hub = simulate(graph, filters.square_root, samples, rng=rng), truth.idxmax()
        signals[hub] += rng.normal(0, 2 * signals[hub].std(), samples)
        estimate = estimate_centrality(signals)
        named += f"edges of {hub} seem too faint" in estimate.reason
        wrong += estimate.stable and estimate.interval["high"][hub] < truth[hub]
    assert named >= 3 and wrong <= 1


@pytest.mark.parametrize("samples", [200, 800])
def test_the_standard_error_holds_under_a_noisy_high_pass_filter(samples):
    rng = np.random.default_rng(0)
    graph = graphs.erdos_renyi(30, 0.18, rng=rng)
    estimates = [
        estimate_centrality(simulate(graph, filters.squared_high_pass, samples, noise=0.2, rng=rng))
        for _ in range(15)
    ]
    seen = np.std([estimate.centrality for estimate in estimates], axis=0, ddof=1).mean()
    assert 2 / 3 < np.mean([estimate.standard_error for estimate in estimates]) / seen < 3 / 2


@pytest.mark.parametrize("seed", [5, 24])
def test_a_driver_that_stands_in_for_the_hubs_is_not_called_stable(seed):
    rng = np.random.default_rng([seed, 78])
    graph = graphs.barabasi_albert(80, 3, rng=rng)
    estimate = estimate_centrality(simulate(graph, filters.squared, 50, rng=rng))
    accuracy = rank_correlation(estimate.centrality, eigenvector_centrality(graph))
    assert accuracy > 0.8 or not estimate.stable


@pytest.mark.parametrize(
    ("response", "noise"), [(filters.square_root, 3), (filters.squared, 2), (filters.squared, 20)]
)
def test_a_noisy_leaders_rank_interval_reaches_the_top(response, noise):
    rng, best = np.random.default_rng(0), []
    for _ in range(15):
        graph = graphs.barabasi_albert(35, 2, rng=rng)
        signals, leader = (
            simulate(graph, response, 2000, rng=rng),
            eigenvector_centrality(graph).idxmax(),
        )
        signals[leader] += rng.normal(0, noise * signals[leader].std(), 2000)
        best.append(estimate_centrality(signals).rank_interval["best"][leader])
    assert np.mean(np.array(best) <= 3) >= 0.85


def test_the_intervals_of_rankings_that_are_not_stable_hold():
    def band_stop(eigenvalues):
        return 0.3 + 2 * (filters.unit_range(eigenvalues) - 0.45) ** 2

    rng, covered = np.random.default_rng(0), []
    for response, samples, swing in [
        (filters.relative_iir(0.5), 300, 0),
        (filters.relative_iir(0.5), 300, 1),
        (filters.squared, 25, 0),
        (band_stop, 3000, 0),
    ] * 10:
        graph = graphs.barabasi_albert(35, rng.integers(1, 4), rng=rng)
        y, truth = simulate(graph, response, samples, rng=rng), eigenvector_centrality(graph)
        estimate = estimate_centrality(
            y + swing * np.outer(rng.normal(size=samples), rng.random(35))
        )
        if not estimate.stable:
            ranks = truth.rank(ascending=False).between(*estimate.rank_interval.to_numpy().T)
            covered.append([truth.between(*estimate.interval.to_numpy().T).mean(), ranks.mean()])
    assert len(covered) > 30 and np.mean(covered, axis=0).min() > 0.9


def test_the_stable_verdict_speaks_only_for_the_measured_nodes():
    estimate = estimate_centrality(simulate(graphs.karate_club(), filters.square_root, 2000, rng=0))
    assert estimate.stable and "measured nodes rank among themselves" in estimate.reason
