"""Recognise rows that sum up the others, by their labels or by their values."""

import re
from statistics import median

import numpy as np
import pandas as pd

from .cells import lines_called, to_text

_SUMMARY = re.compile(
    r"\W*((grand |sub-? ?)?total[ei]?s?\b.*|.* total|summ?e?|somme|(ins)?gesamt(summe)?"
    r"|zwischensumme|average|avg|mean|mittel(wert)?|durchschnitt|moyenne|m[eé]diane?"
    r"|st(d|andard)?\W*(dev(iation)?|err(or)?|abw(eichung)?)|std|[eé]cart\W*type|varian(ce|z)"
    r"|minimum|maximum|count|skew(ness)?|kurtosis|iqr)(\W+\(.*\)|\W+q?\d+)?\W*",
    re.IGNORECASE,
)
# These could also name a state or a country.
_SHORT_NAMES = [
    case(n)
    for n in ("n", "sd", "s.d.", "se", "sem", "var", "cv")
    for case in (str.lower, str.upper, str.title)
]
_DIGIT = re.compile(r"\d")
_DEPTH = 10  # of rows searched at each end
_STATISTICS = ["n", "min", "median", "max", "total", "mean", "sd", "se", "var", "sd", "se", "var"]


def names_a_summary(label: str, kind: str) -> bool:
    """Say whether a label, in a column of this kind, is enough to leave its row out."""
    return bool(_SUMMARY.fullmatch(label.strip())) or (kind != "text" and label in _SHORT_NAMES)


def between_summaries(
    values: np.ndarray, index: pd.Index, cells: pd.Series | None, lines: pd.Index, notes: list[str]
) -> slice:
    """Return the rows that lie between the summaries at either end, and note any others."""
    if index.dtype.kind == "M" and not index.hasnans:
        return slice(None)
    labels = np.broadcast_to("", len(values)) if cells is None else cells.to_numpy()
    # Among "run 1" and "run 2", a label with no digit stands out, and may spoil the statistics.
    numbered = all(_DIGIT.search(to_text(label)) for label in labels[len(labels) // 3 :][:5])
    odd = np.argmin([numbered and not _DIGIT.search(to_text(label)) for label in labels[:_DEPTH]])
    stop = len(values) - max(_summary_rows(values[first:], labels) for first in {0, int(odd)})
    start = _summary_rows(values[:stop][::-1], labels[::-1])
    if left := [*lines[:start], *lines[stop:]]:
        notes.append(f"Left out {lines_called(left)}: a total, mean or other summary of the rest.")

    rest = index[start:stop]
    doubts = [f"line {lines[start + row]}" for row in _inner_totals(values[start:stop, :8])]
    if rest.dtype.kind == "O" and (numbered or median(map(len, rest[:99])) > 3):
        ends = [end for end in rest[[0, -1]] if numbered and not re.search(r"\d|^(Max|Min)$", end)]
        doubts += map(repr, dict.fromkeys([*rest[rest.isin(_SHORT_NAMES)], *ends]))
    if doubts:
        notes.append(f"Read {', '.join(doubts)} among the samples. Delete any summary line.")
    return slice(start, stop)


def _inner_totals(values: np.ndarray) -> list[int]:
    """Find the large rows that sum up those above them, or all the others."""
    sizes, unnamed = np.fmax(np.einsum("ij,ij->i", values, values), 0), np.full(_DEPTH, "")
    return [
        row
        for row in np.flatnonzero(sizes > sizes.sum() / 10).tolist()
        if _summary_rows(values[: row + 1], unnamed) == 1
        or _summary_rows(np.roll(values, -row - 1, axis=0), unnamed) == 1
    ]


def _summary_rows(values: np.ndarray, labels: np.ndarray) -> int:
    """Count the last rows, from the highest that holds a statistic of all the rows above it."""
    depth, values = min(_DEPTH, len(values) // 2), values[:, :30]
    matches = np.ones((depth, len(_STATISTICS)), bool)
    for column in values.T:
        if matches.any():
            matches &= _matches(column, depth)
    for row, statistic in np.argwhere(matches):
        count = int(depth - row)
        if _is_no_accident(values[-count], values[:-count], _STATISTICS[statistic], labels[-count]):
            return count
    return 0


def _matches(column: np.ndarray, depth: int) -> np.ndarray:
    """Say which statistics of the cells above it each of the last cells could be, once rounded."""
    inner, last = np.sort(column[:-depth]), column[-depth:]
    inner = inner[: np.searchsorted(inner, np.nan)]
    if not len(inner):
        return np.array(True)
    # The statistics of the inner rows are updated as each of the last rows joins them.
    centred, joining = inner - inner[0], last[:-1] - inner[0]
    count = np.cumsum([len(inner), *np.isfinite(joining)])
    total = np.nancumsum([centred.sum(), *joining])
    squares = (np.nancumsum([centred @ centred, *joining**2]) - total**2 / count).clip(0)
    outer = max(0, len(inner) // 2 - depth)
    middle, known = inner[outer : len(inner) - outer].tolist(), last[~np.isnan(last)].tolist()
    statistics = [
        count,
        np.fmin.accumulate([inner[0], *last[:-1]]),
        [median(middle + known[: n - len(inner)]) for n in count],
        np.fmax.accumulate([inner[-1], *last[:-1]]),
        total + count * inner[0],
        total / count + inner[0],
    ]
    for variance in (squares / np.maximum(count - 1, 1), squares / count):
        statistics += [variance**0.5, (variance / count) ** 0.5, variance]
    # The samples may be rounded too, after the statistics were worked out.
    slack = np.outer([0, 0, 1, 0, 1, 1, 1, 1, 1, 1, 1, 1], 1e-3 * variance**0.5) + _rounding(last)
    few = inner[:: -(len(inner) // 10 + 1)]
    slack[_STATISTICS.index("total")] += np.sqrt(count) * _rounding(few).min() * (few % 1).any()
    return ~(np.abs(last - np.array(statistics)) > slack).T


def _is_no_accident(row: np.ndarray, above: np.ndarray, statistic: str, label: object) -> bool:
    """A row needs its statistic's name, or to match where about one sample in a million would."""
    varied = (np.fmax.reduce(above) > np.fmin.reduce(above)) & ~np.isnan(row)
    row, above = row[varied], above[:, varied]
    alike = np.abs(above - row) <= _rounding(row)
    mean, spread = np.nanmean(above, axis=0), np.nanstd(above, axis=0)
    near = _rounding(row) / spread * np.exp(-(((row - mean) / spread) ** 2) / 2)
    chances = np.maximum((alike.sum(axis=0) - 1) / len(above), near.clip(1e-3, 1))
    # A sum of a few terms is no evidence, and nor is a row of equal counts.
    telling = np.count_nonzero(np.nan_to_num(above), axis=0) > 5
    if statistic in ("min", "median", "max") or (statistic != "n" and not (above % 1 > 0).any()):
        telling &= ~pd.Index(row).duplicated()
    named = re.sub(r"\W", "", to_text(label).lower()) == statistic and len(row) > 1
    return named or (chances[telling].prod() < 2e-6 and not alike.all(axis=1).any())


def _rounding(values: np.ndarray) -> np.ndarray:
    """Return half of each value's last decimal place."""
    scaled = values[:, None] * 10.0 ** np.arange(8)
    return 0.501 * 0.1 ** (np.abs(scaled - scaled.round()) > 1e-4).cumprod(axis=1).sum(axis=1)
