"""Look at many cells at once, and name them in messages. Rows are indexed by their line number.

A cell's shape is its text with the digits made alike: $47.25 and $68.99 are both $11.11. A million
cells have few shapes, so each shape is judged once.
"""

from collections.abc import Collection, Iterable
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from .._checks.tables import listed

Options = SimpleNamespace  # the arguments of read_signals

MAX_BYTES = 250_000_000
MAX_CELLS = 20_000_000


def shapes_of(cells: Iterable[str], zero: bytes = b"0") -> tuple[np.ndarray, np.ndarray]:
    """Return each cell's place in an array of shapes, and that array.

    Zeros stay by default, because 0,125 can only be a fraction.
    """
    alike = bytes.maketrans(b"0123456789", zero + b"111111111")
    text = "\0".join(cells).encode().translate(alike).decode()
    first = text.partition("\0")[0]
    if text + "\0" == (first + "\0") * (count := text.count("\0") + 1):  # as dates often are
        return np.zeros(count, int), np.array([first], object)
    return pd.factorize(np.array(text.split("\0"), object))


def to_text(cell: Any) -> str:
    """Spell a cell as its file shows it, although a spreadsheet stores 2024 as 2024.0."""
    if isinstance(cell, float):
        return "" if cell != cell else str(cell).removesuffix(".0")
    return str(cell).strip()


def refuse_cells(cells: pd.Series, faulty: Any, problem: str, more: str = "") -> None:
    """Refuse the faulty cells of a column, if it has any."""
    if faulty.any():
        line, *others = cells.index[faulty]
        also = f" The same goes for {lines_called(others)}." if others else ""
        cell = to_text(cells[faulty].iloc[0])
        raise ValueError(f"Line {line}, column {cells.name or 1!r}: {cell!r} {problem}{also}{more}")


def refuse_size(size: int, unit: str) -> None:
    """Refuse more cells, or more bytes, than the limit."""
    limit = MAX_CELLS if unit == "cells" else MAX_BYTES
    if size > limit:
        raise ValueError(
            f"The file has {size:,} {unit}, and the limit is {limit:,}. Load the part that you "
            "need with pandas, and pass that DataFrame to the estimator."
        )


def lines_called(lines: Collection[int]) -> str:
    """Name some lines, for a message."""
    return f"{'lines' if len(lines) > 1 else 'line'} {listed(sorted(lines))}"
