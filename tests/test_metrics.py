import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata, spearmanr

from blindcent_lite import metrics


def test_angles_ignore_sign_and_length():
    assert metrics.cosine([-3, 0], [1, 1]) == pytest.approx(np.sqrt(0.5))
    assert metrics.distance([-3, 0], [1, 1]) == pytest.approx(2 * np.sin(np.pi / 8))


@pytest.mark.parametrize("seed", range(5))
def test_rank_correlation_is_spearmans_with_ties(seed):
    first, second = np.random.default_rng(seed).integers(-5, 9, (2, 40))
    assert metrics.rank_correlation(first, second) == pytest.approx(spearmanr(first, second)[0])


@pytest.mark.parametrize("method", ["average", "min", "max"])
def test_ranks_are_scipys_from_the_largest(method):
    values = np.random.default_rng(0).integers(-5, 9, 40)
    assert metrics.ranks(values, method).tolist() == rankdata(-values, method).tolist()


def test_rounding_does_not_break_ties_and_tiny_values_keep_their_order():
    assert metrics.rank_correlation([1, 1 + 1e-14, 1 + 2e-14], [1, 2, 3]) == 0
    assert metrics.rank_correlation([1e-30, 1e-20, 1], [1, 2, 3]) == pytest.approx(1)


def test_top_overlap_counts_ties_at_their_chance():
    assert metrics.top_overlap([4, 1, 3, 2], [4, 3, 2, 1], 2) == 0.5
    assert metrics.top_error(np.ones(100), np.arange(100)) == pytest.approx(0.9)


def test_series_are_matched_by_label():
    truth = pd.Series({"a": 1.0, "b": 2.0, "c": 5.0})
    assert metrics.cosine(truth[::-1], truth) == pytest.approx(1)
    with pytest.raises(ValueError, match="'d'"):
        metrics.cosine(truth.rename({"c": "d"}), truth)
