"""Give each node a column, in a file that is long or has its dates across the top."""

from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd

from . import cells, ids, labels, layout, numbers
from .columns import Table, positions


def widen(table: Table, options: cells.Options, notes: list[str]) -> Table:
    """Return the table itself if its nodes are columns already, or else one in which they are."""
    across = layout.are_times([*table.nodes.values()]) if table.role in ("words", "node") else []
    times = dict(compress(table.nodes.items(), across))
    if not (options.long or times):
        return table
    table.others.update({i: name for i, name in table.nodes.items() if i not in times})
    if options.long:
        return _pivot(table, options)
    notes.append("The dates run across the top, so each row is a node.")
    names = table.labels["main"]
    cells.refuse_cells(
        names,
        names.duplicated(),
        "names a second row. Pass index= with the column that names the nodes.",
    )
    values = numbers.to_numbers(table.body, times, table.layout.mark, options).T
    role = "date" if layout.usual_kind([*times.values()]) == "date" else "node"
    lines = [table.layout.top] * len(times)
    main = pd.Series([*times.values()], lines, object, "Date" if role == "date" else "Year")
    return _wide(table, values, names.tolist(), {"main": main}, role)


def _pivot(table: Table, options: cells.Options) -> Table:
    """Spread one row for each measurement into one for each sample."""
    body, mark = table.body, table.layout.mark
    node, value = (positions(table.layout.heads, [name])[0] for name in options.long[1:])
    rows = body.groupby([*table.labels.values()], sort=False, dropna=False).ngroup().to_numpy()
    columns, names = pd.factorize(body[node], use_na_sentinel=False)
    firsts = np.diff(np.maximum.accumulate(rows), prepend=-1) > 0  # the rows that start a sample
    cells.refuse_size(firsts.sum() * len(names), "cells")
    places = rows * len(names) + columns
    cells.refuse_cells(
        body[node].rename(options.long[1]),
        np.bincount(places)[places] > 1,
        "has more than one value for its sample. Keep one line for each node and sample.",
    )
    values = np.full((firsts.sum(), len(names)), np.nan)
    values[rows, columns] = numbers.to_numbers(body, {value: options.long[2]}, mark, options)[:, 0]
    parts = {part: column[firsts] for part, column in table.labels.items()}
    return _wide(table, values, names.tolist(), parts, table.role)


def _wide(
    table: Table, values: np.ndarray, names: list, parts: dict[str, pd.Series], role: str | None
) -> Table:
    names = list(map(cells.to_text, names))
    body = pd.DataFrame(values, parts["main"].index, copy=False)
    return Table(
        replace(table.layout, heads=[names]), body, parts, role, dict(enumerate(names)), {}
    )


def settle_repeats(table: Table, body: pd.DataFrame, index: pd.Index) -> pd.Index:
    """Labels repeat. Refuse a long file, or return a column that tells equal dates apart."""
    dated, names = index.dtype.kind == "M", table.nodes | table.others
    # In a long file, a column of words or of whole numbers names the nodes.
    codes = [i for i in [*table.nodes][:3] if all(pd.to_numeric(body[i], errors="coerce") % 1 == 0)]
    for i in [*table.others, *codes] if dated or len(table.nodes) <= 2 else []:
        values = [j for j in table.nodes if j != i]
        repeats = 2 * body[i].nunique() <= len(body)
        if values and repeats and pd.MultiIndex.from_arrays([index, body[i]]).is_unique:
            pair = [str(index.name or ""), names[i]]
            pair.sort(  # the sample comes first
                key=lambda n: not (dated or labels.part_of_date(n) or ids.LABEL_NAME.fullmatch(n))
            )
            long = (*pair, names[max(values, key=lambda j: body[j].nunique())])
            raise ValueError(
                f"The file seems to have one row for each {pair[0]!r} and {pair[1]!r}. Name the "
                f"columns of the sample, the node and the value, as in long={long}. If each row "
                "is a sample, pass index=False."
            )
    if not dated:
        return index
    for i in table.others:  # roll calls share their dates, but each has its own code
        if body[i].is_unique and len(table.nodes) > 2:
            table.others[i] = str(index.name or "")  # the two columns change places
            return pd.Index(body[i], name=names[i] or None)
    date = index[index.duplicated()][0]
    raise ValueError(
        f"{cells.lines_called(body.index[index == date]).capitalize()} have the same date, {date}. "
        "If they hold different nodes, pass long=(sample, node, value) with the names of those "
        "columns. If they are separate samples, pass index=False."
    )
