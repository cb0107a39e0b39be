"""Query the columns that may hold ids or times, although a count or a population can look alike."""

import re

import numpy as np
import pandas as pd

from .cells import Options, listed

_ID_NAME = r"\w+[ _]id|(?-i:\w*[a-z]I[Dd]|[Ii]d)"  # store_id and StoreID, but not Idaho's ID
LABEL_NAME = re.compile(
    r"(date|datum|datetime|(?-i:t)|time|zeit|timestamp|period|step|index|id|year|quarter|month|week"
    r"|day|hour|minute|sample|trial|observation|subject|participant|respondent)"
    r"([ _]?(id|no|number)|_m?s| ?[(\[][a-z]+[)\]])?"  # Subject ID, time_ms, Time (s)
    rf"|{_ID_NAME}|unnamed: 0",  # pandas' old index
    re.IGNORECASE,
)
_REPEATS = "holds a few whole numbers over and over, unlike the others"


def query_columns(
    signals: pd.DataFrame, role: str | None, options: Options, notes: list[str]
) -> None:
    """Note the labels, and any node that may hold ids. Stop if nothing else labels the samples."""
    if role and signals.index.dtype.kind != "M":
        notes.append(
            f"Column {signals.index.name or 1!r} ({listed(signals.index[:3])}, ...) labels the "
            f"samples.{' If it is a node, pass index=False.' if role == 'node' else ''}"
        )
    doubts = _doubts(signals) if options.columns is None and options.index is not False else {}
    doubt = " ".join(f"Column {n!r} {doubts[n]}, so it may hold ids or times." for n in doubts)
    labels = [name for name in doubts if doubts[name] != _REPEATS]
    if labels and not role:
        raise ValueError(
            f"{doubt} Pass index={labels[0]!r} if it labels the samples, or index=False if it is "
            "a node."
        )
    if doubts:
        notes.append(f"{doubt} If so, pass drop={[*doubts]}.")


def _doubts(signals: pd.DataFrame) -> dict[str, str]:
    """Give the reason for each column that looks like ids, where most columns do not."""
    values = signals.to_numpy()[:: len(signals) // 1000 + 1]
    ordered = (values[1:] >= values[:-1]).all(axis=0) | (values[1:] <= values[:-1]).all(axis=0)
    whole = ((values == values.round()) | np.isnan(values)).all(axis=0)
    if not (ordered | whole).any():
        return {}
    steps = np.diff(np.sort(values.T))
    span, different = np.nansum(steps, axis=1), (steps > 0).sum(axis=1) + 1
    odd = _if_few(whole) | (whole & (span > 20 * np.quantile(span, 0.5, method="lower")))
    # Counts repeat, unless they are large. Then they move with each other, or with their past.
    distinct = whole & (different >= max(10, 0.9 * len(values))) & ~(steps == 0).any(axis=1)
    apart = odd & _if_few(distinct)
    apart[apart] = [_is_independent(values, int(place)) for place in np.flatnonzero(apart)]
    named = [bool(re.fullmatch(_ID_NAME, name, re.IGNORECASE)) for name in signals.columns]
    reasons = {
        _REPEATS: odd & (different > 2) & (2 * different <= len(values)),
        "holds whole numbers that never repeat": apart | (distinct & (different**2 > 20 * span)),
        "is called an id": _if_few(whole & named),
        "runs in order": _if_few(ordered & (different >= 10)),
    }
    return {name: reason for reason in reasons for name in signals.columns[reasons[reason]]}


def _if_few(marked: np.ndarray) -> np.ndarray:
    return marked & (marked.mean() <= 0.5)


def _is_independent(values: np.ndarray, place: int) -> bool:
    column = values[:, place]
    others = np.delete(values, place, axis=1)[:, :50]
    bonds = pd.DataFrame(np.column_stack([column, np.roll(column, 1), others])).rank().corr()[0][1:]
    return not bonds.abs().max() > 4 / np.sqrt(len(column))
