import numpy as np
import pytest
from scipy.linalg import sqrtm

from blindcent_lite import eigenvector_centrality, estimate_centrality, filters, graphs
from blindcent_lite.metrics import rank_correlation
from blindcent_lite.recommended._prepare import correlations, prepare
from blindcent_lite.recommended._ranking import from_correlations
from blindcent_lite.simulation import simulate
from tests.spatial import spatial


def fallback_accuracy(graph, signals):
    ranking = from_correlations(correlations(prepare(signals)), lambda: None)
    return rank_correlation(ranking.centrality, eigenvector_centrality(graph))


def test_it_inverts_a_high_pass_filter():
    rng, scores = np.random.default_rng(0), []
    for _ in range(30):
        graph = graphs.erdos_renyi(24, 0.55, rng=rng)
        estimate = estimate_centrality(simulate(graph, filters.square_root_high_pass, 60, rng=rng))
        if "correlations alone" in estimate.reason:
            scores.append(estimate.centrality.corr(eigenvector_centrality(graph)))
    assert scores and np.median(scores) > 0.7


@pytest.mark.parametrize("nodes", [25, 200])
def test_its_cap_suits_a_sparse_graph_of_any_size(nodes):
    graph = graphs.barabasi_albert(nodes, 2, rng=0)
    assert fallback_accuracy(graph, simulate(graph, filters.square_root, 1000, rng=0)) > 0.85


def test_a_smooth_field_is_not_ranked_by_what_its_drivers_leave():
    rng, scores = np.random.default_rng(0), []
    for _ in range(20):
        graph = spatial(rng, 40, 0.3)
        places = np.array([place for _, place in graph.nodes(data="pos")])
        covariance = np.exp(-np.linalg.norm(places - places[:, None], axis=2) / 0.4)
        signals = rng.multivariate_normal(np.zeros(40), covariance + 0.2 * np.eye(40), 500)
        estimate = estimate_centrality(signals).centrality
        scores.append(rank_correlation(estimate, eigenvector_centrality(graph)))
    assert np.mean(scores) > 0.7


def test_a_driver_that_is_foreign_to_the_graph_stays_out_of_the_ranking():
    rng, scores = np.random.default_rng(0), []
    for _ in range(20):
        graph = graphs.barabasi_albert(40, 3, rng=rng)
        for edge in graph.edges:
            graph.edges[edge]["weight"] = rng.lognormal(0, 0.6)
        signals = simulate(graph, filters.square_root, 500, rng=rng).to_numpy()
        swing = np.outer(rng.normal(size=500), rng.uniform(0.3, 1.5, 40))
        estimate = estimate_centrality(signals / signals.std() + swing).centrality
        scores.append(rank_correlation(estimate, eigenvector_centrality(graph)))
    assert np.mean(scores) > 0.85


def test_the_fallbacks_standard_error_is_its_spread_over_fresh_samples():
    rng = np.random.default_rng(0)
    loadings = np.vstack([rng.uniform(0.5, 1.5, 24), 0.7 * np.repeat(np.eye(8), 3, axis=1)])
    draws = [rng.normal(size=(3000, 9)) @ loadings + rng.normal(size=(3000, 24)) for _ in range(15)]
    estimates = [estimate_centrality(data) for data in draws]
    assert all("correlations alone" in estimate.reason for estimate in estimates)
    seen = np.std([estimate.centrality for estimate in estimates], axis=0, ddof=1).mean()
    assert 2 / 3 < np.mean([estimate.standard_error for estimate in estimates]) / seen < 3 / 2


@pytest.mark.parametrize(("sectors", "size"), [(8, 3), (6, 6), (10, 5)])
@pytest.mark.parametrize("samples", [300, 3000])
def test_the_standard_error_is_the_spread_of_a_market_with_sectors(sectors, size, samples):
    rng, nodes = np.random.default_rng(0), sectors * size
    members = np.repeat(np.eye(sectors), size, axis=1) * rng.uniform(0.3, 1, nodes)
    loadings = np.vstack([rng.uniform(0.5, 1.5, nodes), members, np.eye(nodes)])
    draws = rng.normal(size=(12, samples, len(loadings))) @ loadings
    estimates = [estimate_centrality(signals) for signals in draws]
    seen = np.std([estimate.centrality for estimate in estimates], axis=0, ddof=1).mean()
    assert 2 / 3 < np.mean([estimate.standard_error for estimate in estimates]) / seen < 3 / 2


def test_the_edges_are_those_of_the_graph_that_the_fallback_ranks():
    rng = np.random.default_rng(0)
    places = rng.random((40, 2))
    distance = np.linalg.norm(places - places[:, None], axis=2)
    y = rng.multivariate_normal(np.zeros(40), np.exp(-distance / 0.4) + 0.05 * np.eye(40), 2000)
    estimate = estimate_centrality(y)
    edges, root = estimate.edges, sqrtm(np.corrcoef(y.T)).real
    assert "correlations alone" in estimate.reason and 40 <= len(edges) < 80
    assert np.corrcoef(edges.weight, root[edges.source, edges.target])[0, 1] > 0.99
    assert root[edges.source, edges.target].min() > np.quantile(root, 0.8)


def test_rows_that_nearly_sum_to_zero_do_not_invert_it():
    rng = np.random.default_rng(0)
    graph = graphs.barabasi_albert(40, 2, rng=rng)
    y = simulate(graph, filters.square_root, 2000, rng=rng)
    assert fallback_accuracy(graph, y.sub(0.9 * y.mean(axis=1), axis=0)) > 0.7


@pytest.mark.parametrize(
    ("samples", "swing", "listed"), [(60, 1, True), (60, 0, False), (600, 1, False)]
)
def test_with_no_network_pairs_are_listed_only_if_few_samples_show_a_driver(samples, swing, listed):
    rng = np.random.default_rng(0)
    for _ in range(5):
        y = rng.normal(size=(samples, 20)) + swing * rng.normal(size=(samples, 1))
        estimate = estimate_centrality(y)
        assert estimate.model_fit == "unclear" and estimate.edges.empty != listed
