"""Take untidy signals to correlations: skip wild cells, bridge gaps, refuse derived columns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .checks import GAP_CODES, locate
from .derived import refuse_copies, refuse_sums, refuse_totals
from .gaps import MIN_SAMPLES, bridge_gaps, centre, correlate, energy

WILD = 10  # times the distance from the median that holds 90% of a column: 16 sd if it is normal
LOUD = 1.5  # times the median row's length
BLOCKS = 6


@dataclass(frozen=True)
class Screened:
    """What the pooled estimator needs to know about the signals.

    Attributes
    ----------
    correlation, samples : ndarray of shape (nodes, nodes)
        Each pair's correlation, and how many independent samples it is worth.
    wandering : ndarray of shape (nodes,)
        Which columns behave like random walks.
    repeatability : float
        A z-score for the same correlations recurring in different stretches of the data.
    left_out : DataFrame
        Counts of `missing` and `wild` cells, for the columns that have any.
    """

    correlation: np.ndarray
    samples: np.ndarray
    wandering: np.ndarray
    repeatability: float
    left_out: pd.DataFrame


def screen(table: pd.DataFrame) -> Screened:
    """Summarise a table of floats, or raise a ValueError that names a column which is no node."""
    raw, labels = table.to_numpy(), table.columns.tolist()
    missing, coded = np.isnan(raw), np.isin(raw, GAP_CODES)
    if (short := (~missing & ~coded).sum(axis=0) < MIN_SAMPLES).any():
        raise ValueError(
            f"Column {labels[short.argmax()]!r} has fewer than {MIN_SAMPLES} values. Drop it."
        )
    values, wild = _without_wild_cells(np.where(coded, np.nan, raw))
    wild |= coded
    seen = ~(missing | wild)
    if (flat := ~values.any(axis=0)).any():
        raise ValueError(
            f"Column {labels[flat.argmax()]!r} is constant but for a few cells, such as "
            f"{locate(table, wild & flat)}. Drop it."
        )
    counts = pd.DataFrame({"missing": missing.sum(axis=0), "wild": wild.sum(axis=0)}, table.columns)

    # A wild value may have spilled into its neighbours, so drop its row if rows can be spared.
    tame = ~wild.any(axis=1)
    if (
        not tame.all()
        and (np.count_nonzero(values[tame], axis=0) > 0.9 * (values != 0).sum(0)).all()
    ):
        raw, values, seen = raw[tame], values[tame], seen[tame]

    values = _standardise(values, seen)
    memory = np.einsum("ij,ij->j", values[1:], values[:-1]) / (seen[1:] & seen[:-1]).sum(0).clip(1)
    wandering = _wanders(values, seen)
    values = _quieten(values, seen)
    correlation, overlap = correlate(values, seen)
    refuse_copies(correlation, overlap, labels)
    hub = refuse_totals(raw, seen, labels)
    if not seen.all():
        correlation = bridge_gaps(values, seen, correlation)
    if not hub and overlap.min() > len(labels) + 5:
        refuse_sums(correlation, labels)

    # Bartlett's formula for first-order autoregressions.
    shared = np.outer(memory, memory).clip(0, 0.99)
    samples = (overlap * (1 - shared) / (1 + shared)).clip(min=1)
    left_out = counts[counts.any(axis=1)]
    return Screened(correlation, samples, wandering, _repeatability(values, seen), left_out)


def _without_wild_cells(raw: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the columns on a common scale, with zeros for gaps and wild cells; and the latter."""
    values = raw - _quantile(raw, 0.5)
    distance = np.abs(values)
    # In a column of rare events most values are equal, so measure among those that differ.
    reach = _quantile(np.where(distance > 0, distance, np.nan), 0.9)
    wild = distance > WILD * reach
    return np.where(~wild & (distance > 0), values / reach, 0), wild


def _quantile(values: np.ndarray, share: float) -> np.ndarray:
    """Return a quantile of each column, ignoring gaps. np.nanquantile is many times slower."""
    ordered, columns = np.sort(values, axis=0), np.arange(values.shape[1])
    place = share * ((~np.isnan(values)).sum(axis=0) - 1)
    below, above = np.floor(place).astype(int), np.ceil(place).astype(int)
    return ordered[below, columns] / 2 + ordered[above if share == 0.5 else below, columns] / 2


def _standardise(values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    centred = centre(values, seen)
    return centred / np.sqrt(energy(centred) / seen.sum(axis=0))


def _wanders(values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Mark columns whose squared steps add up to a few variances, as a random walk's do."""
    adjacent = seen[1:] & seen[:-1]
    step = energy(np.diff(values, axis=0) * adjacent) / adjacent.sum(axis=0).clip(min=1)
    return adjacent.any(axis=0) & (step < np.minimum(40 / seen.sum(axis=0), 1))


def _quieten(values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Scale down the loudest rows, so that a few days of crisis cannot outvote the rest."""
    length = np.sqrt(energy(values.T) / seen.sum(axis=1).clip(min=1))
    limit = LOUD * np.median(length[length > 0])
    weight = (limit / length.clip(min=limit))[:, None] * seen
    mean = (values * weight**2).sum(axis=0) / energy(weight)
    return (values - mean) * weight


def _repeatability(values: np.ndarray, seen: np.ndarray) -> float:
    """Add up the products of each pair's covariances in two different blocks of rows.

    For unrelated columns each product is as likely negative as positive, whatever their tails
    and memory, so the sum divided by its own root sum of squares is nearly standard normal.
    """
    upper = np.triu_indices(values.shape[1], 1)
    first, second, fourth = np.zeros((3, len(upper[0])))
    for block, present in zip(*(np.array_split(x, BLOCKS) for x in (values, seen)), strict=True):
        centred = centre(block, present)
        covariance = (centred.T @ centred)[upper]
        first += covariance
        second += covariance**2
        fourth += (covariance**2) ** 2
    return float((first**2 - second).sum() / np.sqrt(max(2 * (second**2 - fourth).sum(), 1e-12)))
