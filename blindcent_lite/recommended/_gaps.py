"""Estimate a correlation matrix from columns with gaps, which hold zero where `seen` is false."""

import numpy as np
import pandas as pd

from .._checks.gaps import centre, correlate, energy
from . import _tuning as tuning


def standardise(values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Give the seen cells of each column mean 0 and variance 1, and the gaps zeros."""
    centred = centre(values, seen)
    return centred / np.sqrt(energy(centred) / seen.sum(axis=0) + 1e-300)


def bridge_gaps(values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Make standardised columns' correlations fit together, by expectation-maximisation.

    Each comes from different rows, which swamps the small eigenvalues that high-pass data needs.
    """
    covariance, enough = correlate(values, seen), tuning.REGRESSION_ROWS * values.shape[1]
    if seen.all() or len(values) < enough or np.mean(np.sum(~seen, axis=1) ** 3) > 1e6:
        return covariance  # no gaps, too few rows to fit, or too many gaps to afford
    patterns = pd.Series([row.tobytes() for row in seen])
    mean, ridges = np.zeros(len(covariance)), tuning.GAP_RIDGES
    if len(whole := values[seen.all(axis=1)]) > enough:
        # Long gaps converge slowly from the pairwise start, and at once from the complete rows.
        covariance, mean, ridges = np.cov(whole.T), whole.mean(axis=0), ridges[-1:] * len(ridges)
    for ridge in ridges:
        values = (values - mean) * seen
        spectrum, vectors = np.linalg.eigh(covariance)
        precision = vectors / (np.abs(spectrum) + ridge) @ vectors.T
        pull, filled, unexplained = values @ precision, values.copy(), np.zeros_like(precision)
        for rows in map(np.array, patterns.groupby(patterns).indices.values()):
            gap = np.flatnonzero(~seen[rows[0]])
            spread = np.linalg.inv(precision[np.ix_(gap, gap)])
            filled[np.ix_(rows, gap)] = -pull[np.ix_(rows, gap)] @ spread
            unexplained[np.ix_(gap, gap)] += len(rows) * spread
        mean, covariance = filled.mean(axis=0), np.cov(filled.T, ddof=0) + unexplained / len(values)
    return covariance / np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal()))
