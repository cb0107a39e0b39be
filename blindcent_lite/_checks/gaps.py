"""Statistics that the checks share. A column holds zero wherever `seen` is false."""

from typing import Any

import numpy as np

LEAST_EVIDENCE = 12  # fewer values than this can agree by chance


def centre(values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Subtract from each column the mean of its seen cells."""
    if seen.all():
        return values - values.sum(axis=0) / len(values)
    values = np.where(seen, values, 0)
    return (values - values.sum(axis=0) / seen.sum(axis=0)) * seen


def energy(values: np.ndarray) -> np.ndarray:
    """Return each column's sum of squares."""
    return np.einsum("ij,ij->j", values, values)


def quantile(values: np.ndarray, share: float | list[float]) -> Any:
    """Match `np.quantile` on a vector, without the overhead that would dominate short ones."""
    return np.interp(np.multiply(share, len(values) - 1), np.arange(len(values)), np.sort(values))


def correlate(centred: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Correlate each pair of columns over the rows that both have, or give 0 if those are few."""
    products = centred.T @ centred
    if seen.all():
        size = np.sqrt(products.diagonal())
        return np.divide(products, np.outer(size, size), out=products)
    present = seen.astype(float)
    overlap, sums = (present.T @ present).clip(min=1), centred.T @ present
    size = np.sqrt(((centred**2).T @ present - sums**2 / overlap).clip(min=0))
    sizes = np.where(size * size.T > 0, size * size.T, np.inf)
    correlation = ((products - sums * sums.T / overlap) / sizes).clip(-1, 1)
    return np.where(overlap < LEAST_EVIDENCE / 2, np.eye(len(size)), correlation)
