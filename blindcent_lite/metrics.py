"""How close an estimate is to the truth. Two Series are matched by label, arrays by position."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


def cosine(estimate: ArrayLike, truth: ArrayLike) -> float:
    """Return the cosine of the angle between two directions, from 0 to 1, ignoring sign."""
    first, second = _unit_pair(estimate, truth)
    return float(min(abs(first @ second), 1.0))


def distance(estimate: ArrayLike, truth: ArrayLike) -> float:
    """Return the distance between two directions at unit length, taking the better sign."""
    first, second = _unit_pair(estimate, truth)
    return float(min(np.linalg.norm(first - second), np.linalg.norm(first + second)))


def rank_correlation(estimate: ArrayLike, truth: ArrayLike) -> float:
    """Return Spearman's rank correlation, from −1 to 1. A constant vector scores 0.

    Examples
    --------
    >>> round(rank_correlation([1, 2, 3], [10, 30, 20]), 3)
    0.5
    """
    first, second = (ranks(vector) for vector in _unit_pair(estimate, truth))
    first, second = first - first.mean(), second - second.mean()
    scale = np.sqrt((first @ first) * (second @ second))
    return float(first @ second / scale) if scale else 0.0


def top_overlap(estimate: ArrayLike, truth: ArrayLike, count: int = 10) -> float:
    """Return the share of the true top `count` nodes that are in the estimated top `count`.

    Ties count as if broken at random, so a constant estimate scores count/nodes.
    """
    first, second = _unit_pair(estimate, truth)
    if not 1 <= count <= len(first):
        raise ValueError(f"The count must be between 1 and {len(first)}; got {count}.")
    return float(_chance_in_top(first, count) @ _chance_in_top(second, count) / count)


def top_error(estimate: ArrayLike, truth: ArrayLike, count: int = 10) -> float:
    """Return the share of the true top `count` nodes that the estimate misses."""
    return 1 - top_overlap(estimate, truth, count)


def ranks(values: np.ndarray, method: str = "average") -> np.ndarray:
    """Rank values from the largest, counting those that differ only by rounding as tied.

    Tied values share their "average", "min" or "max" rank.
    """
    order, group = np.argsort(-values), np.zeros(len(values), dtype=int)
    ordered = values[order]
    group[order[1:]] = np.cumsum(ordered[:-1] - ordered[1:] > 1e-9 * np.abs(ordered[1:]))
    sizes = np.bincount(group)
    best, worst = sizes.cumsum() - sizes + 1, sizes.cumsum()
    return {"average": (best + worst) / 2, "min": best, "max": worst}[method][group]


def _chance_in_top(values: np.ndarray, count: int) -> np.ndarray:
    best, worst = ranks(values, "min"), ranks(values, "max")
    return np.clip((count - best + 1) / (worst - best + 1), 0, 1)


def _unit_pair(estimate: ArrayLike, truth: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    if (
        isinstance(estimate, pd.Series)
        and isinstance(truth, pd.Series)
        and not estimate.index.equals(truth.index)
    ):
        unshared = estimate.index.symmetric_difference(truth.index, sort=False).tolist()
        if unshared:
            raise ValueError(f"Node {unshared[0]!r} is in only one of the estimate and the truth.")
        estimate = estimate.reindex(truth.index)
    first, second = np.asarray(estimate, dtype=float), np.asarray(truth, dtype=float)
    if first.ndim != 1 or first.shape != second.shape:
        raise ValueError(f"Expected two vectors of one length; got {first.shape}, {second.shape}.")
    lengths = np.linalg.norm([first, second], axis=1)
    if not (np.isfinite(lengths) & (lengths > 0)).all():
        raise ValueError("The estimate and the truth must be finite, and not all zero.")
    return first / lengths[0], second / lengths[1]
