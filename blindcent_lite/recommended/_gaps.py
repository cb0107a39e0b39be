"""Estimate a correlation matrix from columns with gaps, which hold zero where `seen` is false."""

import numpy as np

from .._checks.gaps import centre, correlate, energy

RIDGES: tuple[float, ...] = (0.1, 0.01, 1e-3, 1e-4)  # one for each round of bridging gaps


def standardise(values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Give the seen cells of each column mean 0 and variance 1, and the gaps zeros."""
    centred = centre(values, seen)
    return centred / np.sqrt(energy(centred) / seen.sum(axis=0) + 1e-300)


def bridge_gaps(values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Make pairwise correlations fit together, by expectation-maximisation for normal data.

    Each comes from different rows, which swamps the small eigenvalues that high-pass data needs.
    """
    pairwise = correlate(values, seen)
    if seen.all():
        return pairwise
    samples, nodes = values.shape
    _, first, kinds = np.unique(
        np.packbits(seen, 1), axis=0, return_index=True, return_inverse=True
    )
    gaps = [np.flatnonzero(~seen[row]) for row in first]
    if samples < 1.5 * nodes or sum(len(gap) ** 3 for gap in gaps) > 1e6 * samples:
        return pairwise  # too few rows to fit, or too many gaps to afford
    groups = np.split(np.argsort(kinds, kind="stable"), np.cumsum(np.bincount(kinds))[:-1])
    values = values / np.sqrt(energy(values) / seen.sum(axis=0))
    covariance, mean, ridges = pairwise, np.zeros(nodes), RIDGES
    if len(whole := values[seen.all(axis=1)]) > 1.5 * nodes:
        # Long gaps converge slowly from the pairwise start, and at once from the complete rows.
        covariance, mean, ridges = np.cov(whole.T), whole.mean(axis=0), RIDGES[-1:] * 4
    for ridge in ridges:
        values = (values - mean) * seen
        spectrum, vectors = np.linalg.eigh(covariance)
        precision = vectors / (np.abs(spectrum) + ridge) @ vectors.T
        pull, filled, unexplained = values @ precision, values.copy(), np.zeros_like(precision)
        for rows, gap in zip(groups, gaps, strict=True):
            spread = np.linalg.inv(precision[gap[:, None], gap])
            filled[rows[:, None], gap] = -pull[rows[:, None], gap] @ spread
            unexplained[gap[:, None], gap] += len(rows) * spread
        filled -= (mean := filled.mean(axis=0))
        covariance = (filled.T @ filled + unexplained) / samples
    size = np.sqrt(covariance.diagonal())
    return covariance / np.outer(size, size)
