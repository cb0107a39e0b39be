import networkx as nx
import numpy as np
import pytest
from scipy.signal import lfilter

from blindcent_lite import eigenvector_centrality, estimate_centrality, filters, graphs, metrics
from blindcent_lite.simulation import simulate
from tests.spatial import spatial

NODES, SAMPLES = 45, 1200
RADIUS = 1.9 / NODES**0.5
SHAPE, TIME = (SAMPLES, NODES), np.arange(SAMPLES)[:, None]


def driven(y, rng, count=1, memory=0.0):
    loadings = np.vstack([rng.uniform(0.3, 1.5, NODES), rng.normal(0, 0.7, (count - 1, NODES))])
    drivers = lfilter([1], [1, -memory], rng.normal(size=(SAMPLES, count)), axis=0)
    return y + drivers / drivers.std() @ loadings


def with_memory(y, rng):
    return np.transpose([lfilter([1], [1, -rng.uniform(0.2, 1), 0.2], column) for column in y.T])


MESSES = {
    "one driver": driven,
    "four drivers": lambda y, rng: driven(y, rng, 4),
    "slow driver": lambda y, rng: driven(y, rng, memory=0.9),
    "memory": with_memory,
    "season": lambda y, rng: y + 3 * np.sin(TIME / 7.3 + rng.normal(0, 0.5, NODES)),
    "weekdays": lambda y, rng: y + rng.normal(0, 2, (7, NODES))[TIME[:, 0] % 7],
    "trend": lambda y, rng: y + rng.normal(0, 0.01, NODES) * TIME,
    "prices": lambda y, rng: np.exp(0.02 * driven(y, rng).cumsum(axis=0)),
    "counts": lambda y, rng: rng.poisson(np.exp(y + rng.uniform(1, 4, NODES))),
    "rating scale": lambda y, rng: (y + rng.normal(0, 0.5, NODES)).round().clip(-2, 2),
    "heavy tails": lambda y, rng: driven(y, rng) / np.sqrt(rng.chisquare(3, (SAMPLES, 1))),
    "sensor noise": lambda y, rng: y + rng.normal(0, rng.uniform(0.1, 1, NODES), SHAPE),
    "gaps": lambda y, rng: np.where(rng.random(SHAPE) < 0.1, np.nan, driven(y, rng)),
}


def clean_signals(response, rng):
    graph = graphs.erdos_renyi(NODES, 0.14, rng=rng)
    y = simulate(graph, response, SAMPLES, rng=rng).to_numpy()
    return y / y.std(), eigenvector_centrality(graph)


@pytest.mark.parametrize("mess", MESSES.values(), ids=MESSES)
def test_raw_tables_give_the_ranking(mess):
    rng, scores = np.random.default_rng(0), []
    for _ in range(3):
        y, truth = clean_signals(filters.square_root, rng)
        scores.append(metrics.rank_correlation(estimate_centrality(mess(y, rng)).centrality, truth))
    assert np.mean(scores) > 0.95


@pytest.mark.parametrize("count", range(4))
@pytest.mark.parametrize("response", filters.PAPER_FILTERS.values(), ids=filters.PAPER_FILTERS)
def test_drivers_are_counted_under_any_filter(response, count):
    rng = np.random.default_rng(0)
    y, truth = clean_signals(response, rng)
    estimate = estimate_centrality(driven(y, rng, count) if count else y)
    assert estimate.hidden_drivers.shape == (NODES, count)
    assert metrics.rank_correlation(estimate.centrality, truth) > 0.85


def test_a_drivers_loadings_are_its_correlations_with_the_nodes():
    rng = np.random.default_rng(0)
    driver = rng.normal(size=SAMPLES)
    y = clean_signals(filters.square_root, rng)[0] + np.outer(driver, rng.uniform(0.3, 1.5, NODES))
    found = estimate_centrality(y * rng.lognormal(size=NODES)).hidden_drivers["driver 1"]
    assert np.allclose(found, np.corrcoef(driver, y.T)[0, 1:], atol=0.05)


def accuracies(draw, trials):
    rng, scores = np.random.default_rng(0), []
    for _ in range(trials):
        graph, signals = draw(rng)
        centrality = estimate_centrality(signals).centrality
        scores.append(metrics.rank_correlation(centrality, eigenvector_centrality(graph)))
    return scores


def median_accuracy(draw, trials=7):
    return np.median(accuracies(draw, trials))


def test_three_drivers_are_seen_through_on_a_small_graph():
    def draw(rng):
        graph = graphs.erdos_renyi(28, 0.16, rng=rng)
        signals = simulate(graph, filters.square_root, 1500, rng=rng).to_numpy()
        loadings = np.vstack([rng.uniform(0.4, 1.6, 28), rng.normal(0, 0.6, (2, 28))])
        return graph, signals / signals.std() + rng.normal(size=(1500, 3)) @ loadings

    assert median_accuracy(draw) > 0.97


def test_a_dense_graph_is_ranked_the_right_way_up():
    def draw(rng):
        graph = graphs.erdos_renyi(40, 0.65, rng=rng)
        return graph, simulate(graph, filters.square_root, 3000, rng=rng)

    assert median_accuracy(draw) > 0.97


def test_a_notch_that_hides_the_edges_does_not_reverse_the_ranking():
    def notch(eigenvalues):
        return 0.2 + np.abs(filters.unit_range(eigenvalues) - 0.45)

    def draw(rng):
        graph = nx.Graph(nx.connected_caveman_graph(8, 5).edges)
        graph.add_edges_from((0, node) for node in rng.choice(range(5, 40), 6, replace=False))
        return graph, simulate(graph, notch, 3000, rng=rng)

    assert median_accuracy(draw) > 0.5


@pytest.mark.parametrize(
    "response",
    [filters.diffusion(0.3, 10), filters.relative_iir(0.98)],
    ids=["diffusion", "IIR near its limit"],
)
def test_a_steep_filter_is_not_taken_for_drivers(response):
    rng, drivers, scores = np.random.default_rng(0), [], []
    for _ in range(5):
        graph = graphs.barabasi_albert(40, 2, rng=rng)
        estimate = estimate_centrality(simulate(graph, response, 1500, rng=rng))
        drivers.append(estimate.hidden_drivers.shape[1])
        scores.append(metrics.rank_correlation(estimate.centrality, eigenvector_centrality(graph)))
    assert np.median(drivers) == 0 and np.median(scores) > 0.99


def test_a_cluster_is_not_taken_for_one_more_driver():
    def draw(rng):
        graph = spatial(rng, NODES, RADIUS)
        signals = simulate(graph, filters.square_root, SAMPLES, rng=rng).to_numpy()
        return graph, driven(signals / signals.std(), rng, 3)

    assert np.mean(accuracies(draw, 30)) > 0.9


def test_several_large_components_are_not_taken_for_drivers():
    def draw(rng):
        graph = spatial(rng, NODES, RADIUS)
        return graph, simulate(graph, lambda x: np.exp(5 * filters.unit_range(x)), 300, rng=rng)

    assert np.mean(accuracies(draw, 10)) > 0.9


def test_a_driver_that_a_steep_filter_could_explain_does_not_decide_the_ranking():
    def draw(rng):
        graph = graphs.barabasi_albert(40, 5, rng=rng)
        return graph, simulate(graph, filters.relative_iir(0.98), 200, rng=rng)

    assert median_accuracy(draw) > 0.9


def test_a_steep_filter_with_correlations_from_different_rows():
    rng, graph = np.random.default_rng(0), graphs.barabasi_albert(40, 2, rng=0)
    signals = simulate(graph, filters.relative_iir(0.98), 55, rng=rng)
    estimate = estimate_centrality(signals.mask(rng.random(signals.shape) < 0.3))
    assert np.isfinite(estimate.centrality).all() and not estimate.stable


def test_unequal_noise_and_a_driver_under_a_strong_filter():
    def draw(rng):
        graph = graphs.erdos_renyi(NODES, 0.12, rng=rng)
        signals = simulate(graph, filters.squared, SAMPLES, rng=rng).to_numpy()
        return graph, driven(signals / signals.std() + rng.normal(0, rng.random(NODES), SHAPE), rng)

    assert median_accuracy(draw) > 0.95


def test_the_search_finds_the_graph_under_a_wide_central_notch():
    def notch(eigenvalues):
        return 1 - 0.85 * np.exp(-(((filters.unit_range(eigenvalues) - 0.5) / 0.35) ** 2))

    def draw(rng):
        graph = graphs.watts_strogatz(40, 4, 0.3, rng=rng)
        return graph, simulate(graph, notch, 3000, rng=rng)

    assert median_accuracy(draw) > 0.95


def test_votes_that_split_evenly_with_no_trend():
    votes = np.sign(np.random.default_rng(0).normal(size=(100, 10)))
    half = np.random.default_rng(1).permutation(np.repeat([1, -1], 25))
    votes[:, 0] = np.concatenate([half, half[::-1]])
    with np.errstate(invalid="raise"):
        assert estimate_centrality(votes).centrality.notna().all()
