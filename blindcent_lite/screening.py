"""Take untidy signals to correlations: skip wild cells, bridge gaps, refuse derived columns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .checks import locate

MIN_SAMPLES = 12
WILD = 10  # times the distance from the median that holds 90% of a column: 16 sd if it is normal
CODES = (-999, -9999, -99999)  # these stand for a gap, even where they would not look wild
LOUD = 1.5  # times the median row's length
BLOCKS = 6
RIDGES: tuple[float, ...] = (0.1, 0.01, 1e-3, 1e-4)  # one for each round of bridging gaps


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
    missing, coded = np.isnan(raw), np.isin(raw, CODES)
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
    correlation, overlap = _correlate(values, seen)
    _refuse_copies(correlation, overlap, labels)
    hub = _refuse_totals(raw, seen, labels)
    if not seen.all():
        correlation = _bridge_gaps(values, seen, correlation)
    if not hub and overlap.min() > len(labels) + 5:
        _refuse_sums(correlation, labels)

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


def _centre(values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    return (values - values.sum(axis=0) / seen.sum(axis=0).clip(min=1)) * seen


def _standardise(values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    centred = _centre(values, seen)
    return centred / np.sqrt(_energy(centred) / seen.sum(axis=0))


def _energy(values: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", values, values)


def _wanders(values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Mark columns whose squared steps add up to a few variances, as a random walk's do."""
    adjacent = seen[1:] & seen[:-1]
    step = _energy(np.diff(values, axis=0) * adjacent) / adjacent.sum(axis=0).clip(min=1)
    return adjacent.any(axis=0) & (step < np.minimum(40 / seen.sum(axis=0), 1))


def _quieten(values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Scale down the loudest rows, so that a few days of crisis cannot outvote the rest."""
    length = np.sqrt(_energy(values.T) / seen.sum(axis=1).clip(min=1))
    limit = LOUD * np.median(length[length > 0])
    weight = (limit / length.clip(min=limit))[:, None] * seen
    mean = (values * weight**2).sum(axis=0) / _energy(weight)
    return (values - mean) * weight


def _correlate(values: np.ndarray, seen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Correlate each pair of columns over the rows that both have, and count those rows."""
    products = values.T @ values
    if seen.all():
        size = np.sqrt(products.diagonal())
        return products / np.outer(size, size), np.full(products.shape, float(len(values)))
    present = seen.astype(float)
    overlap, energy = present.T @ present, (values**2).T @ present
    correlation = products / np.sqrt(energy * energy.T).clip(min=1e-12)
    return np.where(overlap < MIN_SAMPLES / 2, 0, correlation), overlap


def _bridge_gaps(values: np.ndarray, seen: np.ndarray, pairwise: np.ndarray) -> np.ndarray:
    """Make pairwise correlations fit together, by expectation-maximisation for normal data.

    Each comes from different rows, which swamps the small eigenvalues that high-pass data needs.
    """
    samples, nodes = values.shape
    _, first, kinds = np.unique(
        np.packbits(seen, 1), axis=0, return_index=True, return_inverse=True
    )
    gaps = [np.flatnonzero(~seen[row]) for row in first]
    if samples < 1.5 * nodes or sum(len(gap) ** 3 for gap in gaps) > 1e6 * samples:
        return pairwise  # too few rows to fit, or too many gaps to afford
    groups = np.split(np.argsort(kinds, kind="stable"), np.cumsum(np.bincount(kinds))[:-1])
    values = values / np.sqrt(_energy(values) / seen.sum(axis=0))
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


def _repeatability(values: np.ndarray, seen: np.ndarray) -> float:
    """Add up the products of each pair's covariances in two different blocks of rows.

    For unrelated columns each product is as likely negative as positive, whatever their tails
    and memory, so the sum divided by its own root sum of squares is nearly standard normal.
    """
    upper = np.triu_indices(values.shape[1], 1)
    first, second, fourth = np.zeros((3, len(upper[0])))
    for block, present in zip(*(np.array_split(x, BLOCKS) for x in (values, seen)), strict=True):
        centred = _centre(block, present)
        covariance = (centred.T @ centred)[upper]
        first += covariance
        second += covariance**2
        fourth += (covariance**2) ** 2
    return float((first**2 - second).sum() / np.sqrt(max(2 * (second**2 - fourth).sum(), 1e-12)))


def _refuse_copies(correlation: np.ndarray, overlap: np.ndarray, labels: list) -> None:
    distance = np.where(overlap < MIN_SAMPLES, 1, 1 - np.abs(correlation))
    np.fill_diagonal(distance, 1)
    # Rounding blurs a copy, but leaves it far closer than columns usually are to their nearest.
    if distance.min() < np.clip(np.median(distance.min(axis=0)) / 200, 1e-9, 2e-3):
        first, second = sorted(np.unravel_index(distance.argmin(), distance.shape))
        raise ValueError(
            f"Column {labels[second]!r} is a copy of column {labels[first]!r}, perhaps in other "
            "units. Drop one of them."
        )


def _refuse_totals(raw: np.ndarray, seen: np.ndarray, labels: list) -> bool:
    """Refuse a column that is nearly the total or mean of the rest, and rows with a fixed sum.

    Returns whether a column was spared because it is the hub of a star or a wheel.
    """
    nodes = len(labels)
    values = np.where(seen, raw, 0)
    values /= np.abs(values).max()
    centred = _centre(values, seen)
    if _energy(centred.sum(axis=1, keepdims=True))[0] < 1e-5 * _energy(centred).sum():
        raise ValueError(
            "Every row has the same sum, as happens when rows are centred or turned into shares. "
            "That hides the centrality. Use the values from before that step."
        )
    whole = seen.min(axis=1, keepdims=True)
    full, checkable = _centre(values * whole, whole), whole.sum() >= MIN_SAMPLES
    rest = full.sum(axis=1, keepdims=True) - full
    size = np.sqrt(_energy(rest) * _energy(full)).clip(min=1e-300)
    exact = np.einsum("ij,ij->j", rest, full) / size > 1 - 1e-7
    if exact.sum() == 1 and checkable:
        # A filter that stops the lowest eigenvalue makes a hub the total of its spokes times a
        # factor f, where 1/f - f × spokes is each spoke's number of other neighbours.
        factor = (_energy(full) / size)[exact][0]
        fits = np.isclose(1 / factor - factor * (nodes - 1), [0, 2], atol=1e-4).any()
        if fits and not np.isclose(factor, [0.1, 1 / (nodes - 1)]).any():
            return True
        raise ValueError(
            f"Column {labels[exact.argmax()]!r} is the total of the others, up to scale, and "
            "so not a node. Drop it."
        )
    # A total may have been taken before the gaps appeared, or over the cells that remain.
    others = (seen.sum(axis=1, keepdims=True) - 1).clip(min=1)
    energy = _energy(centred).clip(min=1e-300)
    lost = energy * (len(seen) / seen.sum(axis=0) - 1)
    slack = (2 * (lost.sum() - lost) / energy).clip(max=0.5) * ~checkable
    for filled in [centred] if seen.all() else [centred, values]:
        rest = (filled.sum(axis=1, keepdims=True) - filled) * seen
        for kind, summary in (("total", rest), ("mean", rest / others)):
            misfit = _energy(_centre(filled - summary, seen)) / energy
            best, runner_up = np.sort(misfit)[:2]
            limit = 0.15 + slack[misfit.argmin()] * (kind == "total")
            if best < min(limit if nodes >= 10 else 1e-3, runner_up / 5):
                raise ValueError(
                    f"Column {labels[misfit.argmin()]!r} is the {kind} of the others, or nearly, "
                    "and so not a node. Drop it."
                )
    return False


def _refuse_sums(correlation: np.ndarray, labels: list) -> None:
    """Refuse a subtotal or weighted total: a null vector with one entry against all the rest."""
    spectrum, vectors = np.linalg.eigh(correlation)
    if abs(spectrum[0]) > 1e-3 * spectrum[1]:
        return
    for vector in (vectors[:, 0], -vectors[:, 0]):
        against = np.flatnonzero(vector < -1e-3 * np.abs(vector).max())
        if len(against) == 1 and vector[against[0]] < -0.3 * np.abs(vector).max():
            raise ValueError(
                f"Column {labels[against[0]]!r} is a weighted sum of other columns, and so not a "
                "node. Drop it."
            )
