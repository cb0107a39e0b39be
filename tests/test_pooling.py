import numpy as np
import pytest

from blindcent_lite import eigenvector_centrality, filters, graphs, pooling

CLUB = graphs.karate_club()
A = graphs.adjacency(CLUB)
PAIRS = np.triu_indices(34, 1)


def correlation_of(response):
    covariance = filters.filter_matrix(CLUB, lambda eigenvalues: response(eigenvalues) ** 2)
    size = np.sqrt(covariance.diagonal())
    return covariance / np.outer(size, size)


@pytest.mark.parametrize("power", pooling.POWERS)
def test_contrasts_of_white_noise_have_unit_variance(power):
    noise = np.random.default_rng(0).normal(size=(500, 34))
    root = pooling.take_root(np.corrcoef(noise.T), 500, power)
    assert root.contrasts[PAIRS].std() == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(
    ("response", "power"), [(filters.square_root, 1), (filters.relative_iir(0.8), -0.5)]
)
def test_the_power_that_undoes_the_filter_is_chosen(response, power):
    roots = [pooling.take_root(correlation_of(response), 1e4, p) for p in pooling.POWERS]
    guess = pooling.graph_guess(roots, 1)
    assert guess.root.power == power
    assert np.allclose(guess.centrality, eigenvector_centrality(CLUB), atol=0.01)


@pytest.mark.parametrize("response", [filters.square_root, filters.squared])
def test_low_pass_data_favours_the_together_guess(response):
    fit = pooling.fit(correlation_of(response), np.full(A.shape, 1000.0))
    assert fit.shares.argmax() == 0
    assert fit.shares.sum() == pytest.approx(1)
