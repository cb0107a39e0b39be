import numpy as np
import pandas as pd
import pytest
from scipy import stats

from blindcent_lite import montecarlo
from blindcent_lite.montecarlo import sample_covariance, summarise, sweep

H = np.array([[1.0, 0.5, 0.0, 0.0], [0.5, 1.0, 0.3, 0.0], [0.0, 0.3, 2.0, 1.0], [0, 0, 1.0, 0.5]])


def shifted_normal(rng, shift=0.0, name="a"):
    return {"value": shift + rng.standard_normal()}


def test_sweep_visits_every_setting_with_its_own_generator():
    results = sweep(shifted_normal, trials=3, rng=0, shift=[0, 100], name=["b", "a"])
    assert list(results.columns) == ["shift", "name", "trial", "value"]
    assert results.groupby(["shift", "name"]).size().tolist() == [3] * 4
    draws = results["value"] - results["shift"]
    assert draws.abs().max() < 5
    assert draws.round(9).nunique() == 12


def test_more_trials_keep_the_earlier_ones():
    short = sweep(shifted_normal, trials=2, rng=0, shift=[0, 1])
    long = sweep(shifted_normal, trials=5, rng=0, shift=[0, 1])
    pd.testing.assert_frame_equal(short, long[long["trial"] < 2].reset_index(drop=True))
    assert not short.equals(sweep(shifted_normal, trials=2, rng=1, shift=[0, 1]))


@pytest.mark.parametrize("live", [False, True])
def test_progress_shows_only_when_live(live, monkeypatch, capsys):
    monkeypatch.setattr(montecarlo, "is_live", lambda: live)
    assert len(sweep(shifted_normal, trials=4, rng=0)) == 4
    assert ("0/4" in capsys.readouterr().err) == live


def test_sweep_refuses_empty_or_clashing_experiments():
    with pytest.raises(ValueError, match="trials"):
        sweep(shifted_normal, trials=0, rng=0)
    with pytest.raises(ValueError, match="shift"):
        sweep(shifted_normal, trials=1, rng=0, shift=[])
    with pytest.raises(ValueError, match="size"):
        sweep(lambda rng, size: {"size": 1}, trials=1, rng=0, size=[2])


def test_summarise_keeps_order_averages_booleans_and_shows_gaps():
    results = pd.DataFrame(
        {
            "name": ["b", "b", "a", "a"],
            "trial": [0, 1, 0, 1],
            "hit": [True, False, True, True],
            "value": [1.0, 5.0, 2.0, np.nan],
        }
    )
    summary = summarise(results, "name")
    assert list(summary.index) == ["b", "a"]
    assert summary.loc["b"].to_dict() == {"hit": 0.5, "value": 3, "hit_se": 0.5, "value_se": 2}
    assert np.isnan(summary.loc["a", "value"])


@pytest.mark.parametrize(("samples", "noise"), [(2, 0.0), (3, 0.7), (4, 0.0), (30, 0.7)])
def test_sample_covariance_is_distributed_as_that_of_real_signals(samples, noise):
    rng = np.random.default_rng(0)
    direct = np.array([sample_covariance(H, samples, noise=noise, rng=rng) for _ in range(2000)])
    white, errors = rng.standard_normal((2, 2000, samples, 4))
    signals = white @ H + noise * errors
    signals -= signals.mean(axis=1, keepdims=True)
    literal = signals.mT @ signals / samples
    for statistic in (lambda c: c[:, 3, 3], lambda c: c[:, 1, 2], lambda c: np.linalg.eigh(c)[0]):
        first, second = (statistic(c).reshape(2000, -1)[:, -1] for c in (direct, literal))
        assert stats.ks_2samp(first, second).pvalue > 0.001
    expected = (H @ H + noise**2 * np.eye(4)) * (samples - 1) / samples
    assert np.all(np.abs(direct.mean(axis=0) - expected) < 4 * stats.sem(direct))


@pytest.mark.parametrize(("samples", "rank"), [(2, 1), (6, 5), (7, 6), (50, 6)])
def test_centring_costs_one_dimension(samples, rank):
    assert np.linalg.matrix_rank(sample_covariance(np.eye(6), samples, rng=0)) == rank


@pytest.mark.parametrize(
    ("matrix", "samples", "noise", "cause"),
    [(H[0], 5, 0, "H"), (H, 1, 0, "samples"), (H, 2.5, 0, "samples"), (H, 5, -1, "noise")],
)
def test_sample_covariance_names_bad_input(matrix, samples, noise, cause):
    with pytest.raises(ValueError, match=cause):
        sample_covariance(matrix, samples, noise=noise, rng=0)
