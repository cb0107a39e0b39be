import networkx as nx
import numpy as np
import pytest
from scipy.stats import norm

from blindcent_lite import cone_centrality, eigenvector_centrality, filters, graphs
from blindcent_lite.montecarlo import sample_covariance
from blindcent_lite.planner import samples_needed, standard_deviations
from blindcent_lite.simulation import simulate

CLUB = graphs.karate_club()
CASES = [
    (filters.square_root, 0.0),
    (filters.squared, 0.0),
    (filters.squared, 1.0),
    (filters.band_pass, 0.0),
    (filters.squared_high_pass, 0.1),
    (filters.squared_high_pass, 0.01),
]


def simulated_estimates(response, noise, samples, trials):
    rng = np.random.default_rng(0)
    H, truth = filters.filter_matrix(CLUB, response), eigenvector_centrality(CLUB).to_numpy()
    for _ in range(trials):
        vectors = np.linalg.eigh(sample_covariance(H, samples, noise=noise, rng=rng))[1]
        overlaps = truth @ vectors
        best = np.abs(overlaps).argmax()
        yield vectors[:, best] * np.sign(overlaps[best])


@pytest.mark.parametrize("noise", [0.0, 3.0])
def test_complete_graph_has_a_closed_form(noise):
    nodes, own, other = 10, 29**2 + noise**2, 19**2 + noise**2
    graph, response = nx.complete_graph(nodes), filters.polynomial([20, 1])
    variance = (1 - 1 / nodes) * own * other / (own - other) ** 2
    assert np.allclose(standard_deviations(graph, response, 50, noise=noise) ** 2, variance / 50)
    expected = np.ceil(norm.isf(0.05 / nodes) ** 2 * variance * nodes) + 1
    assert samples_needed(graph, response, confidence=0.95, noise=noise) == expected


@pytest.mark.parametrize(("response", "noise"), CASES)
def test_deviations_match_simulation(response, noise):
    measured = np.std(list(simulated_estimates(response, noise, 10**7, 400)), axis=0)
    predicted = standard_deviations(CLUB, response, 10**7, noise=noise)
    assert np.allclose(measured, predicted, rtol=0.15, atol=0)


@pytest.mark.parametrize(("response", "noise"), CASES)
def test_plan_is_within_a_factor_of_two_of_simulation(response, noise):
    planned = samples_needed(CLUB, response, noise=noise)
    half, double = (
        np.mean([v.min() > 0 for v in simulated_estimates(response, noise, samples, 300)])
        for samples in (planned // 2, planned * 2)
    )
    assert half < 0.9 < double


def test_null_vector_is_found_exactly_at_the_planned_size():
    planned = samples_needed(CLUB, filters.square_root_high_pass, confidence=0.999)
    assert planned == len(CLUB) + 1
    signals = simulate(CLUB, filters.square_root_high_pass, planned, rng=0)
    assert np.allclose(cone_centrality(signals).centrality, eigenvector_centrality(CLUB))


def test_confidence_and_noise_cost_samples_but_units_do_not():
    base = samples_needed(CLUB, filters.squared, noise=0.1)
    assert samples_needed(CLUB, filters.squared) < base
    assert samples_needed(CLUB, filters.squared, noise=0.1, confidence=0.99) > base
    assert samples_needed(CLUB, lambda x: 1e-9 * filters.squared(x), noise=1e-10) == base


def test_labels_survive():
    graph = nx.path_graph("abc")
    assert list(standard_deviations(graph, filters.squared, 10).index) == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("graph", "response", "options", "cause"),
    [
        (nx.path_graph(4), filters.polynomial([0, 1]), {}, "1.618 and -1.618 collide"),
        (CLUB, np.ones_like, {}, "collide"),
        (CLUB, np.zeros_like, {}, "collide"),
        (CLUB, lambda x: x[1:], {}, "one finite gain"),
        (CLUB, filters.squared, {"confidence": 90}, "confidence"),
        (CLUB, filters.squared, {"noise": -1}, "noise"),
        (nx.lollipop_graph(20, 30), filters.squared, {}, "so small"),
        (nx.empty_graph(3), filters.squared, {}, "disconnected"),
        (nx.empty_graph(1), filters.squared, {}, "one node"),
    ],
)
def test_impossible_plans_name_their_cause(graph, response, options, cause):
    with pytest.raises(ValueError, match=cause):
        samples_needed(graph, response, **options)
