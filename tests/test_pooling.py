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


def symmetric_noise(rng):
    noise = np.triu(rng.normal(size=A.shape), 1)
    return noise + noise.T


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


def test_weighing_edges_removes_most_of_the_noise():
    contrasts = 4 * A + symmetric_noise(np.random.default_rng(0))
    weights, _, _ = pooling.weigh_edges(contrasts)
    assert np.mean((weights - 4 * A) ** 2) < 0.4 * np.mean((contrasts - 4 * A) ** 2)


def test_perron_variance_matches_simulation():
    rng = np.random.default_rng(0)
    draws = [np.linalg.eigh(A + 0.02 * symmetric_noise(rng))[1][:, -1] for _ in range(500)]
    _, variance = pooling.perron(A, np.full(A.shape, 0.02**2))
    assert variance.sum() == pytest.approx(np.abs(draws).var(axis=0).sum(), rel=0.2)


@pytest.mark.parametrize("response", [filters.square_root, filters.squared])
def test_low_pass_data_favours_the_together_guess(response):
    fit = pooling.fit(correlation_of(response), np.full(A.shape, 1000.0))
    assert fit.shares.argmax() == 0
    assert fit.shares.sum() == pytest.approx(1)
