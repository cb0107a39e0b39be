"""Find the columns that were computed from others, and so are no nodes."""

import numpy as np
import pandas as pd
from scipy.optimize import milp

from .gaps import LEAST_EVIDENCE, energy
from .tables import listed

#: The most by which rounding is taken to lower the correlation of a copy.
BLUR = 2e-3
SAME_SUM = (
    "Every row has the same sum, as happens when rows are centred or turned into shares. That "
    "makes the constant vector an eigenvector whatever the network, and hides the centrality. "
    "Use the values from before that step."
)


def derived_columns(
    values: np.ndarray,
    seen: np.ndarray,
    centred: np.ndarray,
    correlation: np.ndarray | None,
    labels: pd.Index,
) -> list[str]:
    """Say which columns of a table with gaps are totals, copies or weighted sums of others."""
    sums = centred @ np.ones(len(labels))
    if sums @ sums < 1e-4 * energy(centred).sum():  # rounding in a saved file blurs the sums
        return [SAME_SUM]
    versions = [centred] if seen.all() else _without_gaps(values, seen, centred)
    found = _totals(versions, least_lead=10)
    whole_and_tall = seen.all() and len(values) > len(labels)
    if correlation is not None and not (whole_and_tall and _is_far_from_singular(correlation)):
        copies = _copies(values, correlation, labels)
        more = None if copies is None else _with_weighted_sums(values, correlation, copies | found)
        # A simulation with no noise can make true nodes depend on each other exactly. It shows in
        # twins or in low rank, and then only an exact total counts.
        found = _totals(versions, least_lead=1e6) if more is None else more
    return [
        f"Column {listed(labels[[column]])} is {found[column]}, and so not a node. Drop it."
        for column in sorted(found)
    ]


def _is_far_from_singular(correlation: np.ndarray) -> bool:
    """Prove that no eigenvalue is small, which rules out copies and weighted sums at once."""
    try:
        np.linalg.cholesky(correlation - BLUR * np.eye(len(correlation)))
    except np.linalg.LinAlgError:
        return False
    return True


def _without_gaps(values: np.ndarray, seen: np.ndarray, centred: np.ndarray) -> list[np.ndarray]:
    """Return the tables in which a total may show: it was taken before or after the gaps came."""
    lost = ~seen @ energy(centred)
    fullest = lost <= np.sort(lost)[: max(LEAST_EVIDENCE, len(lost) // 10)][-1]
    cells, seen = np.nan_to_num(values[seen.any(axis=1)]), seen[seen.any(axis=1)]
    means = cells.mean(axis=1, keepdims=True, where=seen)
    return [centred[fullest], cells, np.where(seen, cells, means)]


def _totals(versions: list[np.ndarray], least_lead: float) -> dict[int, str]:
    """Find a column that follows the total or mean of the rest far more closely than nodes do."""
    found = {}
    for cells in versions:
        changes = cells[1:] - cells[:-1]  # levels that all rise look alike
        whole, own = changes @ np.ones(changes.shape[1]), energy(changes) + 1e-300
        # Regress each column on the total of the others.
        shared = whole @ changes - own
        slope = shared / np.maximum(whole @ whole - 2 * shared - own, 1e-300)
        misfit = 1 - slope * (shared / own)
        third_best = np.partition(misfit, 2)[2]  # a table may have both a total and a mean
        lead = np.maximum(third_best - misfit, 1e-13) / np.maximum(misfit, 1e-13)
        for column in np.flatnonzero(lead > least_lead):
            # Few rows, or a few that drown the rest, can give a lead by chance.
            rows = min(len(whole), 3 / np.sum((whole**2 / (whole @ whole + 1e-300)) ** 2 + 1e-300))
            convincing = rows * np.log(lead[column]) > 3 * LEAST_EVIDENCE
            nearly = ", or nearly" if misfit[column] > 1e-9 else ""
            for kind, expected in [("total", 1), ("mean", 1 / (len(own) - 1))]:
                if convincing and abs(slope[column] / expected - 1) <= 0.15:
                    found[int(column)] = f"the {kind} of the others{nearly}"
    return found


def _copies(values: np.ndarray, correlation: np.ndarray, labels: pd.Index) -> dict[int, str] | None:
    """Find the columns that repeat an earlier one, in any units.

    Returns None on meeting twins, which were computed apart and so differ in their last digits.
    """
    distance = 1 - np.abs(correlation)
    np.fill_diagonal(distance, 1)
    if distance.min() >= BLUR:
        return {}
    # Rounding blurs a copy, but leaves it far closer than columns usually are to their nearest.
    usual, found = np.median(np.where(distance > 1e-9, distance, 1).min(axis=0)), {}
    for later, first in np.argwhere(np.tril(distance < min(usual / 200 + 1e-9, BLUR)))[::-1]:
        if distance[later, first] > np.sort(distance[later])[:4][-1] / 200 + 1e-9:
            continue  # under a steep filter, all the members of a clique are this close
        pair = values[:, [first, later]]
        pair = pair[~np.isnan(pair).any(axis=1)]
        # Votes and rare events agree easily, so count the times that they could have differed.
        counts = np.unique(pair[:, 0], return_counts=True)[1]
        if len(counts) + usual * (len(pair) - counts.max()) < LEAST_EVIDENCE:
            continue
        if 0 < np.ptp(pair, axis=1).max() < 1e-11 * pair.std():
            return None
        a, b = np.diff(pair, axis=0).T
        if abs(a @ b) > 0.99 * np.linalg.norm(a) * np.linalg.norm(b):
            found[later] = f"a copy of {listed([labels[first]])}, perhaps in other units"
    return found


def _with_weighted_sums(
    values: np.ndarray, correlation: np.ndarray, known: dict[int, str]
) -> dict[int, str] | None:
    """Add subtotals and indices: null vectors of the correlations with one entry against the rest.

    Returns None if the other columns have low rank.
    """
    columns, whole = np.delete(range(len(correlation)), list(known)), ~np.isnan(values).any(axis=1)
    nodes, tall = len(columns), whole.sum() > len(columns) + LEAST_EVIDENCE / 2
    if not tall and not (known and whole.all()):
        return known
    correlation = correlation[np.ix_(columns, columns)]
    if not whole.all():
        with np.errstate(invalid="ignore"):  # a column may be constant in the complete rows
            correlation = np.corrcoef(values[whole][:, columns], rowvar=False)
        correlation = np.where(np.isnan(correlation), np.eye(nodes), correlation)
    spectrum, vectors = np.linalg.eigh(correlation)
    if nodes > 1 and spectrum[0] > 1e-3:
        return known
    steps = np.flatnonzero(spectrum[1:] > 1e3 * spectrum[:-1].clip(min=1e-13))
    null = vectors[:, : steps.max(initial=-1) + 1]
    if nodes < 2 or nodes - null.shape[1] < min(0.75 * nodes, whole.sum()) - 1:
        return None
    found: dict[int, str] = {}
    spreads = np.nanstd(values, axis=0)[columns]
    for column in np.flatnonzero(tall & (energy(null.T) > 0.1))[::-1]:
        if null.shape[1] == 1 and np.sum(null / null[column] > 1e-3) > 1:
            continue  # others share its side of the only null vector, so spare the solver
        # Its parts are columns still thought to be nodes, and none is far larger than their sum.
        least, most = np.full(nodes, -1e-3), np.full(nodes, 3.0)
        most[list(found)] = 1e-3
        least[column] = most[column] = -1
        no_cost = np.zeros(null.shape[1])  # any mix of null vectors within the limits will do
        mix = milp(no_cost, constraints=(null, least, most), bounds=(-np.inf, np.inf)).x
        cells = values[whole, columns[column]]
        if mix is None or np.sum(cells != np.median(cells)) < LEAST_EVIDENCE:
            continue
        # A filter that stops the lowest eigenvalue makes the hub of a star or a wheel the total of
        # its k spokes times f, where f (k f + 0) = 1 for a star and f (k f + 2) = 1 for a wheel.
        f = np.median(null @ mix * spreads[column] / spreads)
        if not np.isclose(f * ((nodes - 1) * f + np.array([0, 2])), 1, atol=0.1).any():
            found[column] = "a weighted sum of other columns"
    return known | {columns[column]: kind for column, kind in found.items()}
