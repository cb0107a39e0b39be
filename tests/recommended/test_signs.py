"""Columns that are recorded in reverse, and questions that were skipped."""

import numpy as np
import pandas as pd
import pytest

from blindcent_lite import eigenvector_centrality, estimate_centrality, filters, graphs
from blindcent_lite.metrics import rank_correlation
from blindcent_lite.simulation import simulate

CLUB = graphs.karate_club()


def answers(samples, rng):
    traits = simulate(CLUB, filters.relative_iir(0.6), samples, rng=rng)
    return (3 + 1.1 * traits / traits.std()).round().clip(1, 5)


@pytest.mark.parametrize("flipped", [[33], [0, 4, 5, 6, 10, 16], list(range(0, 34, 3))])
@pytest.mark.parametrize("drivers", [0, 2])
@pytest.mark.parametrize("response", [filters.square_root, filters.squared_high_pass])
def test_reversed_columns_change_nothing_and_are_named(response, drivers, flipped):
    rng = np.random.default_rng(0)
    y = simulate(CLUB, response, 2000, noise=0.2, rng=rng)
    y = y / y.std().mean() + rng.normal(size=(2000, drivers)) @ rng.uniform(0, 1.4, (drivers, 34))
    first = estimate_centrality(y)
    y[flipped] = 7 - y[flipped]
    second = estimate_centrality(y)
    assert (first.signs == 1).all() and "reversed" not in repr(first)
    assert second.signs.index[second.signs == -1].tolist() == flipped
    assert f"column {', '.join(map(str, flipped))} as reversed" in repr(second)
    assert np.allclose(first.interval, second.interval, atol=1e-6)
    pd.testing.assert_frame_equal(first.edges, second.edges, atol=1e-6)


def test_the_fallback_turns_a_column_round_too():
    rng = np.random.default_rng(0)
    y = rng.normal(size=(2000, 1)) * np.linspace(0.5, 1.5, 20) + rng.normal(size=(2000, 20))
    first, second = estimate_centrality(y), estimate_centrality(y * np.r_[np.ones(19), -1])
    assert "correlations alone" in second.reason and second.signs[19] == -1
    assert np.allclose(first.centrality, second.centrality)


@pytest.mark.parametrize("samples", [100, 1000])
def test_tables_with_no_reversed_column_seldom_get_one(samples):
    rng = np.random.default_rng(0)
    responses = [*filters.PAPER_FILTERS.values(), filters.band_pass, np.ones_like] * 4
    tables = [
        simulate(graphs.erdos_renyi(30, 0.2, rng=rng), h, samples, rng=rng) for h in responses
    ]
    assert np.mean([estimate_centrality(y).signs.min() < 0 for y in tables]) < 0.1


@pytest.mark.parametrize("code", [0, 6])
@pytest.mark.parametrize("follow_ups", [[11], [9, 14, 15, 18, 20]])
def test_skipped_questions_count_as_gaps(follow_ups, code):
    y = answers(5000, np.random.default_rng(0))
    skipped = y[16] <= 2
    y.loc[skipped, follow_ups] = code
    estimate = estimate_centrality(y)
    assert estimate.left_out["missing"].to_dict() == dict.fromkeys(follow_ups, skipped.sum())
    assert rank_correlation(estimate.centrality, eigenvector_centrality(CLUB)) > 0.9


def test_advice_for_a_survey_does_not_speak_of_time():
    rng = np.random.default_rng(0)
    loadings = rng.normal(size=(12, 25))
    y = (rng.normal(size=(3000, 12)) @ loadings / 3 + rng.normal(size=(3000, 25))).round()
    estimate = estimate_centrality(y)
    assert estimate.model_fit == "poor" and "time" not in estimate.reason
