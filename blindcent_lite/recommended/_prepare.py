"""Turn raw columns into the correlations of samples that are nearly independent and normal."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft
from scipy.special import ndtri
from scipy.stats import rankdata

from .._checks.gaps import energy
from .._checks.tables import listed
from . import _tuning as tuning
from ._gaps import bridge_gaps, standardise
from ._matrices import Eigen


@dataclass(frozen=True)
class Data:
    """Correlations, and what is known of their errors.

    They include a `ridge` of noise in every column. A typical one rests on so many `samples`, and
    `presence` is each column's relative share of rows.
    """

    correlation: np.ndarray
    ridge: float
    samples: float
    presence: np.ndarray

    @cached_property
    def eigen(self) -> Eigen:
        """Decompose the correlations. Gaps can make an eigenvalue negative."""
        return np.linalg.eigh(self.correlation)

    @property
    def scarcity(self) -> float:
        """Return the factor by which few samples make the small components less trustworthy."""
        return 1 + tuning.AMPLE_SAMPLES * len(self.correlation) / self.samples


def prepare(table: pd.DataFrame) -> Data:
    """Remove skew, trends, seasons and memory from a table with gaps, and correlate the rest."""
    seen = table.notna().to_numpy()
    raw = standardise(table.to_numpy(), seen)
    values, used = innovations(raw, seen)
    if (left := energy(values) / seen.sum(axis=0) < 1e-12).any():
        raise ValueError(
            f"Nothing is left of {listed(table.columns[left])} once trends and cycles are removed. "
            "Drop any column that is a counter, a date or a formula."
        )
    chance = 2 * np.log(len(raw))  # a normal column is seldom further than this from normal
    if non_normality(values, seen).max() > chance:
        steadied, skewed = _steadied(values, raw, seen), non_normality(raw, seen) > chance
        raw[:, skewed] = normal_scores(raw[:, skewed], seen[:, skewed])
        candidates = [(values, used), (steadied, used), innovations(raw, seen)]
        values, used = min(candidates, key=lambda pair: non_normality(pair[0], seen).sum())

    values, kurtosis = quieten(standardise(values, seen), seen)
    correlation = bridge_gaps(values, seen)
    # A pair's sampling variance grows with the gaps in both of its columns.
    typical = 1 / np.mean(1 / seen.mean(axis=0))
    samples = (len(values) - used) * typical**2 / kurtosis
    # A steep filter or a strong driver leaves little variance for the components that show edges.
    spectrum = np.linalg.eigvalsh(correlation)[-max(len(values) - used, 1) :]
    ridge = tuning.RIDGE * (np.median(spectrum.clip(min=0)) + tuning.RIDGE)
    # A search that never settles would magnify the rounding errors that other units bring.
    digits = -int(np.floor(np.log10(ridge)))
    ridge = float(round(ridge, digits))
    ridged = (correlation + ridge * np.eye(len(correlation))) / (1 + ridge)
    # No model is exact, so samples count only until their error is as small as the usual ridge.
    samples = min(max(samples, 2), tuning.RIDGE**-2)
    return Data(ridged.round(digits + 3), ridge, round(samples, 1), seen.mean(axis=0) / typical)


def normal_scores(values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Replace each value by the normal quantile of its rank."""
    ranks = rankdata(np.where(seen, values, np.inf).T, axis=1).T
    return standardise(ndtri(ranks * seen / (seen.sum(axis=0) + 1) + ~seen / 2), seen)


def non_normality(values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Sum each column's squared distances from the line of its normal quantile plot."""
    ordered = np.sort(np.where(seen, values, np.inf), axis=0)
    counts, kinds = np.unique(seen.sum(axis=0), return_inverse=True)
    shares = np.arange(1, len(values) + 1)[:, None] / (counts + 1)
    quantiles = ndtri(np.where(shares < 1, shares, 1 / 2))[:, kinds]
    filled = np.isfinite(ordered)
    return energy(
        standardise(np.where(filled, ordered, 0), filled) - standardise(quantiles, filled)
    )


def innovations(values: np.ndarray, seen: np.ndarray) -> tuple[np.ndarray, int]:
    """Return what trends, seasons and each column's past leave, and the parameters they used."""
    samples = len(values)
    time, length = np.linspace(-1, 1, samples), fft.next_fast_len(4 * samples, real=True)
    terms = [np.ones(samples), time]
    while True:
        left, lags = _without_memory(_without_terms(values, seen, np.transpose(terms)), seen)
        unit = left.T / np.sqrt(energy(left) + 1e-300)[:, None]
        power = np.mean(np.abs(fft.rfft(unit.astype(np.float32), length)) ** 2, axis=0)
        # A season has four terms, for which the Bayesian information criterion charges 2 log m.
        if power.max() < 2 * np.log(samples) or len(terms) > 4 * tuning.MOST_DRIVERS:
            return left, len(terms) + lags
        phase = 2 * np.pi * power.argmax() / length * np.arange(samples)
        # The terms in time let it drift, which also mends a period that is slightly off.
        terms += [np.sin(phase), np.cos(phase), time * np.sin(phase), time * np.cos(phase)]


def quieten(values: np.ndarray, seen: np.ndarray) -> tuple[np.ndarray, float]:
    """Rein in extreme cells and rows, so that a few days of crisis cannot outvote the rest.

    Also returns the factor by which the remaining heavy tails raise a correlation's variance.
    """
    limit = np.sqrt(2 * np.log(values.size))  # normal data seldom gets so far
    values = values.clip(-limit, limit)
    # A row is not loud merely because one driver is, so large components count for less.
    spectrum, vectors = np.linalg.eigh(values.T @ values / len(values))
    loudness = (values @ vectors) ** 2 @ (1 / (1 + spectrum)) / seen.sum(axis=1).clip(min=1)
    limit = tuning.LOUDEST_ROW**2 * np.median(loudness[loudness > 0])
    values = values * np.sqrt(limit / loudness.clip(min=limit))[:, None]
    loudness, shares = loudness[loudness > 0].clip(max=limit), spectrum / (1 + spectrum)
    normal = 1 + 2 * (shares @ shares) / shares.sum() ** 2
    kurtosis = np.mean(loudness**2) / loudness.mean() ** 2 / normal
    return standardise(values, seen), max(float(kurtosis), 1)


def _steadied(errors: np.ndarray, values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Divide out the way in which errors grow with the level, as they do for prices."""
    level, size = standardise(values - errors, seen), np.abs(errors)
    growth = np.einsum("ij,ij->j", level, size) / size.sum(axis=0)
    return errors / (1 + growth * level).clip(min=1 / tuning.LARGEST_STEP**2)


def _without_terms(values: np.ndarray, seen: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """Regress the seen cells of each column on the same terms."""
    products = np.einsum("ti,tj->tij", terms, terms).reshape(len(terms), -1)
    grams = (seen.T @ products).reshape(-1, terms.shape[1], terms.shape[1])
    return (values - terms @ _solve(grams, values.T @ terms).T) * seen


def _without_memory(values: np.ndarray, seen: np.ndarray) -> tuple[np.ndarray, int]:
    """Regress each column on its own past, with as many lags as the information criterion picks."""
    samples, nodes = values.shape
    # The last value seen stands in for a gap, and the first for the time before the table.
    past = pd.DataFrame(np.where(seen, values, np.nan)).ffill().bfill().to_numpy()
    past = np.pad(past[:-1], ((tuning.LAGS, 0), (0, 0)), mode="edge")
    past = sliding_window_view(past.T, samples, axis=1)[:, ::-1] * seen.T[:, None]
    grams, moments = past @ past.transpose(0, 2, 1), np.einsum("ilt,ti->il", past, values)
    fits = [_solve(grams[:, :lags, :lags], moments[:, :lags]) for lags in range(tuning.LAGS + 1)]
    costs = []
    for lags, fit in enumerate(fits):
        left = (energy(values) - (fit * moments[:, :lags]).sum(axis=1)).clip(min=1e-300)
        costs.append(seen.sum(axis=0) @ np.log(left) + nodes * lags * np.log(samples))
    lags = int(np.argmin(costs))
    return values - np.einsum("il,ilt->ti", fits[lags], past[:, :lags]), lags


def _solve(grams: np.ndarray, moments: np.ndarray) -> np.ndarray:
    return np.linalg.solve(grams + 1e-9 * np.eye(grams.shape[1]), moments[..., None])[..., 0]
