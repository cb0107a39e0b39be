"""Decide which columns label the samples and which are nodes, and name the nodes."""

import re
from collections.abc import Collection
from itertools import takewhile
from typing import NamedTuple

import numpy as np
import pandas as pd

from . import ids, labels
from .cells import Options, listed, to_text
from .layout import Layout, are_times, kind_of, usual_kind


class Table(NamedTuple):
    """The cells of a file's samples, and what their columns are for."""

    layout: Layout
    body: pd.DataFrame  # by line number, with columns numbered from 0, and perhaps spare ones
    labels: dict[str, pd.Series]  # the "main" ones, and perhaps a "month", an "hour" or a "clock"
    role: str | None  # of the main labels: "date", "clock", "words", or "node" for numbers
    nodes: dict[int, str]  # their names, by column
    others: dict[int, str]


def sort_columns(layout: Layout, body: pd.DataFrame, options: Options) -> Table:
    """Choose the columns that label the samples, and set aside others that are not nodes."""
    # yfinance writes Price, Ticker and Date above its dates.
    names = [
        max(stack, key=lambda name: (bool(ids.LABEL_NAME.fullmatch(name)), name != ""))
        for stack in zip(*layout.heads, strict=True)
    ]
    roles = {
        i: "node" if name and dtype.kind != "O" else _role(body[i], layout.kinds[i], name)
        for i, (name, dtype) in enumerate(zip(names, body.dtypes, strict=False))
    }
    # The columns that long= names as the node and the value are for `reshaping` alone.
    index, *taken = options.long or [options.index]
    roles = {i: role for i, role in roles.items() if role != "empty" and names[i] not in taken}
    if index is None:
        candidates = _label_columns(body, roles, names, options)
    else:
        candidates = [] if index is False else positions(layout.heads, [index])[:1]
    parts = labels.date_columns(candidates[0], body, roles, names) if candidates else {}
    rest = {i: names[i] for i in roles if i not in parts.values()}
    nodes = {i: rest[i] for i in rest if roles[i] == "node" and i not in candidates}
    return Table(
        layout,
        body,
        labels={part: body[i].rename(names[i] or None) for part, i in parts.items()},
        role=roles.get(candidates[0], "words") if candidates else None,
        nodes=nodes,
        others={i: rest[i] for i in rest if i not in nodes},
    )


def _role(column: pd.Series, kind: str, name: str) -> str:
    """Call a column "empty", a "date", a "clock", "words" or a "node"."""
    cells = (column[column.notna() & (column != "")] if kind == "gap" else column).to_numpy()
    spread = [*filter(None, map(to_text, cells[:: len(cells) // 50 + 1].tolist()))]
    if not spread:
        return "node" if name else "empty"
    if all(re.match(r"\d\d?:\d\d", cell) for cell in spread):
        return "clock"
    if kind == "date" or usual_kind(spread) == "date":
        return "date"
    # "5 kg", or a few numbers among errors, is a node to be mended.
    measured = column.name != 0 and all(re.match(r"\W*\d[\d.,]* ?\D*$", cell) for cell in spread)
    found = set(map(kind_of, spread))
    return "words" if "text" in found and "number" not in found and not measured else "node"


def _label_columns(
    body: pd.DataFrame, roles: dict[int, str], names: list[str], options: Options
) -> list[int]:
    """Return the columns that could label the samples, the likeliest first."""
    dates, clocks = ([i for i in roles if roles[i] == role] for role in ("date", "clock"))
    years = [
        i for i in roles if labels.part_of_date(names[i]) and labels.are_years(names[i], body[i])
    ]
    # Columns such as Subject and Trial stand together at the left.
    leading = takewhile(lambda i: roles[i] != "node" or _counts_samples(names[i], body[i]), roles)
    numbered = [i for i in leading if roles[i] == "node"]
    named = [i for i in roles if roles[i] == "words" and ids.LABEL_NAME.fullmatch(names[i])]
    first = min(roles)
    if not names[first] or roles[first] == "words" or are_times(names)[:1] == [False]:
        named.insert(0, first)
    candidates = dates + years + numbered + named + clocks
    return [first] if options.date_format and not candidates else candidates


def _counts_samples(name: str, cells: pd.Series) -> bool:
    """A name alone is not enough: "Index" may be a share index, and "ID" may be Idaho."""
    numbers = pd.to_numeric(cells.to_numpy()[:1000], errors="coerce").astype(float)
    numbers = numbers[np.isfinite(numbers)]
    steps = np.diff(numbers)
    if ids.LABEL_NAME.fullmatch(name) or labels.part_of_date(name):
        return bool((numbers % 1 == 0).all() or (steps >= 0).all() or (steps <= 0).all())
    return len(steps) >= 9 and bool((np.abs(steps - steps[0]) < 1e-5 * abs(steps[0])).all())


def positions(heads: list[list[str]], names: Collection[str]) -> list[int]:
    """Find the columns that have these names in any row of the header."""
    names, cells = [names] if isinstance(names, str) else names, np.array(heads)
    found = {name: np.flatnonzero((cells == str(name)).any(axis=0)).tolist() for name in names}
    if unknown := [name for name in found if not found[name]]:
        raise ValueError(f"No column is named {listed(unknown)}. There are {listed(heads[0])}.")
    return [place for places in found.values() for place in places]


def choose_nodes(table: Table, options: Options, notes: list[str]) -> dict[int, str]:
    """Choose the nodes' columns, and name them from the first header row that tells them apart."""
    heads, columns = table.layout.heads, options.columns
    for field in ("Adj Close", "Close"):
        if columns is None and len(heads) > 1 and sum(row.count(field) for row in heads) > 1:
            columns = [field]
            notes.append(f"Read the {field!r} column of each ticker.")
    wanted = table.nodes if columns is None else dict.fromkeys(positions(heads, columns))
    allowed = table.nodes.keys() - positions(heads, options.drop)
    chosen = [i for i in wanted if i in allowed]
    if not chosen:
        raise ValueError("No column of numbers is left. Pass index=False to read the first one.")
    levels = [[row[i] for i in chosen] for row in heads]
    levels.append([" ".join(filter(None, parts)) for parts in zip(*levels, strict=True)])
    for names in levels:
        if all(names) and len(set(names)) == len(names):
            return dict(zip(chosen, names, strict=True))
    if "" in names:
        raise ValueError(f"Column {chosen[names.index('')] + 1} has values but no name. Name it.")
    repeated = pd.Index(names)[pd.Index(names).duplicated()].unique()
    raise ValueError(f"More than one column is named {listed(repeated)}. Rename them.")
