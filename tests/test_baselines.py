import numpy as np
import pytest

from blindcent_lite import datasets, eigenvector_centrality, filters, graphs, metrics
from blindcent_lite.baselines import lasso_centrality, threshold_centrality, variance_centrality
from blindcent_lite.simulation import simulate

CLUB = graphs.karate_club()
TRUTH = eigenvector_centrality(CLUB)


def test_variance_is_proportional_to_each_columns_variance():
    signals = np.outer([-1, 0, 1], [3**0.5, 2])
    assert np.allclose(variance_centrality(signals).centrality, [0.6, 0.8])


def test_thresholding_at_the_true_density_recovers_the_graph():
    signals = simulate(CLUB, filters.square_root, 5000, rng=0)
    estimate = threshold_centrality(signals, density=78 / 561)
    assert np.allclose(estimate.centrality, TRUTH, atol=1e-4)


def test_thresholding_refuses_an_impossible_density():
    with pytest.raises(ValueError, match="density"):
        threshold_centrality(np.eye(4), density=0)


@pytest.mark.parametrize("penalty", [None, 0.05])
def test_the_lasso_recovers_a_graph_whose_precision_matrix_is_sparse(penalty):
    signals = simulate(CLUB, lambda x: (1 - 0.8 * x / x.max()) ** -0.5, 5000, rng=0)
    assert metrics.cosine(lasso_centrality(signals, penalty=penalty).centrality, TRUTH) > 0.98


def test_the_lasso_survives_a_singular_covariance():
    signals = simulate(CLUB, filters.squared, 500, rng=0)
    assert metrics.cosine(lasso_centrality(signals, penalty=1e-3).centrality, TRUTH) > 0.8


def test_the_lasso_survives_a_breakdown_on_real_data():
    growth = np.log(datasets.state_incomes().incomes).diff().dropna()
    assert (lasso_centrality(growth, penalty=0.2).centrality > 0).all()


def test_nodes_that_the_learned_graph_leaves_out_are_tied():
    rng = np.random.default_rng(0)
    linked = np.arange(80) % 2 == 0
    signals = rng.normal(size=(500, 80)) + np.outer(rng.normal(size=500), linked)
    left_out = threshold_centrality(signals).centrality[~linked]
    assert np.ptp(left_out) < 1e-13 * left_out.min()
