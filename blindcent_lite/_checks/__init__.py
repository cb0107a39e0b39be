"""What every estimator refuses or mends.

`tables` reads containers, `cells` finds fillers and wild cells, `derived` finds columns that were
computed from others, and `units` finds columns on another scale. `screen` applies the first three.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .cells import find_bad_cells
from .derived import derived_columns
from .gaps import centre, correlate
from .tables import Table, as_table, listed, locate

MOST_COMPARED = 3000  # columns, beyond which copies and subtotals are not looked for
BRIDGE = "Drop those rows or columns, or use estimate_centrality, which bridges gaps."


@dataclass(frozen=True)
class Screened:
    """A table without its bad cells, and what was left out.

    `centred` holds the values less their column's mean, with zeros in the gaps. `correlation` is
    None for drivers, and for a very wide table. `rows` marks the rows of the original table that
    were kept, and `bad_cells` its missing and its wild cells.
    """

    table: pd.DataFrame
    centred: np.ndarray
    correlation: np.ndarray | None
    rows: np.ndarray
    bad_cells: dict[str, np.ndarray]
    notes: tuple[str, ...]

    @property
    def left_out(self) -> pd.DataFrame:
        """Count the missing and wild cells of each column that has any."""
        counts = {kind: cells.sum(axis=0) for kind, cells in self.bad_cells.items()}
        table = pd.DataFrame(counts, self.table.columns)
        return table[table.any(axis=1)]


def screen(
    data: Table, name: str = "signals", *, gaps: bool = False, least: tuple[int, int] = (3, 2)
) -> Screened:
    """Leave out fillers and wild cells, or raise a ValueError that names every unusable column.

    With `gaps`, such cells become gaps. Without, their rows are left out, and a gap is refused.
    `least` is the smallest shape allowed. Drivers, unlike signals, may be mostly zero, or be sums.
    """
    table = as_table(data, name)
    if len(table) < least[0] or table.shape[1] < least[1]:
        raise ValueError(
            f"Too few samples or columns: the {name} have shape {table.shape}, and need at least "
            f"{least[0]} rows and {least[1]} columns."
        )
    labels = table.columns
    # NumPy is slow to step through short rows, so a narrow table is stored column by column.
    values = np.asarray(table.to_numpy(), order="F" if len(labels) < 100 else "K")
    missing = np.isnan(values)
    filler, wild = find_bad_cells(values, real_zeros=name == "drivers")
    kinds = {"Left out cells that only fill a gap": filler, "Left out wild cells": wild}
    if not gaps and wild.any(axis=1).sum() > 2 + len(values) / 200:
        kinds["Kept wild cells, too many to be accidents"] = kinds.pop("Left out wild cells")
        wild = np.zeros_like(wild)
    notes = tuple(
        f"{kind} ({cells.sum():,}), such as {values.T[cells.T][0]:g} in {locate(table, cells)}."
        for kind, cells in kinds.items()
        if cells.any()
    )

    # A wild value may have spilled into its neighbours, so its row goes too if rows can be spared.
    rows, seen, problems = np.logical_not(wild.any(axis=1)), ~missing, []
    if notes:
        filled = filler.any(axis=1)
        if gaps:
            active = np.abs(values) > 0
            rows |= (active[rows].sum(axis=0) < 0.9 * active.sum(axis=0)).any()
        elif np.sum(filled & ~filler.all(axis=1)) <= np.sum(~filled):
            rows &= ~filled
        else:
            problems.append(f"Most rows have a filler, as in {locate(table, filler)}. {BRIDGE}")
        values = np.where(filler | wild, np.nan, values)[rows]
        seen = ~np.isnan(values)

    dead = _is_constant(values[:3])  # only these columns need to be read to the end
    dead[dead] = _is_constant(values[:, dead])
    dead |= seen.sum(axis=0, dtype=np.int32) < least[0]
    if dead.any():
        problems.append(
            f"Drop column {listed(labels[dead])} from the {name}: one that is constant, or has "
            f"under {least[0]} usable values, says nothing about the network."
        )
        values, seen, labels = values[:, ~dead], seen[:, ~dead], labels[~dead]
    if not gaps and (missing.any(axis=0) & ~dead).any():
        problems.append(f"The {name} have a gap in {locate(table, missing & ~dead)}. {BRIDGE}")
    centred = centre(values, seen)
    compared = name == "signals" and len(labels) <= MOST_COMPARED
    correlation = correlate(centred, seen) if compared else None
    if name == "signals" and len(labels) > 2:
        problems += derived_columns(values, seen, centred, correlation, labels)
    if problems:
        raise ValueError(" ".join(problems))
    if notes:
        table = pd.DataFrame(values, table.index[rows], labels, copy=False)
    bad_cells = {"missing": missing | filler, "wild": wild}
    return Screened(table, centred, correlation, rows, bad_cells, notes)


def _is_constant(values: np.ndarray) -> np.ndarray:
    high, low = np.fmax.reduce(values, initial=np.nan), np.fmin.reduce(values, initial=np.nan)
    # A few units in the last place are rounding, not variation.
    return ~(high - low > 4 * np.spacing(np.abs(high)))
