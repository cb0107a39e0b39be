"""Turn what a caller passes into a table of numbers, or say exactly why it is not one."""

import os
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy.sparse import issparse

Table: TypeAlias = Any  # an array or a frame, samples × columns

MAX_SPARSE_CELLS = 100_000_000
MOST_NAMED = 200


def as_table(data: Table, name: str = "signals") -> pd.DataFrame:
    """Return the data as a DataFrame of floats with its labels, and NaN in its gaps."""
    table = as_frame(data, name)
    if not table.columns.is_unique:
        repeated = listed(table.columns[table.columns.duplicated()].unique())
        raise ValueError(f"The {name} have more than one column named {repeated}.")
    if isinstance(table.columns, pd.DatetimeIndex | pd.PeriodIndex):
        raise ValueError(f"The {name} have a column for each date. Pass their transpose, .T.")
    return pd.DataFrame(as_numbers(table, name), table.index, table.columns, copy=False)


def as_numbers(table: pd.DataFrame, name: str) -> np.ndarray:
    """Return the cells as floats, with NaN in the gaps."""
    kinds = {dtype.kind for dtype in set(table.dtypes.to_numpy())}
    if kinds & set("mMc"):
        unreal = listed(table.columns[[dtype.kind in "mMc" for dtype in table.dtypes]])
        raise ValueError(
            f"The {name} have times or complex numbers in {unreal}. Dates belong in the index."
        )
    numbers = table
    if kinds - set("biuf"):
        numbers = table.astype(object).apply(pd.to_numeric, errors="coerce")
        if (text := (numbers.isna() & table.notna()).to_numpy()).any():
            raise ValueError(
                f"The {name} have text where a number belongs: {table.to_numpy().T[text.T][0]!r} "
                f"in {locate(table, text)}."
            )
    values = numbers.to_numpy(dtype=float, na_value=np.nan)
    if (infinite := np.isinf(values)).any():
        raise ValueError(f"The {name} are infinite in {locate(table, infinite)}.")
    return values


def as_frame(data: Table, name: str) -> pd.DataFrame:
    """Return any container of rows and columns as a DataFrame, keeping the labels that it has."""
    if isinstance(data, str | os.PathLike):
        raise ValueError(f"The {name} must be a table, not a path. Use read_signals(path) first.")
    if issparse(data) and np.prod(data.shape, dtype=float) > MAX_SPARSE_CELLS:
        raise ValueError(f"A sparse matrix of {name} may have {MAX_SPARSE_CELLS:,} cells at most.")
    try:
        if issparse(data):
            data = data.toarray()
        elif hasattr(data, "get_columns"):  # Polars, whose own conversion needs pyarrow
            data = pd.DataFrame({column.name: column.to_numpy() for column in data.get_columns()})
            dates = list(data.select_dtypes("datetime"))
            data = data.set_index(dates) if dates else data
        elif hasattr(type(data), "to_pandas"):  # xarray and pyarrow
            data = data.to_pandas()
        if isinstance(data, dict) or np.ndim(data) in (1, 2):
            return pd.DataFrame(data, copy=False)
    except (TypeError, ValueError):
        pass
    raise ValueError(
        f"The {name} must be one table with a row for each sample and a column for each node; got "
        f"{type(data).__name__}{f' of shape {data.shape}' if hasattr(data, 'shape') else ''}. If "
        "it holds several, such as one for each subject, pass them one at a time."
    )


def listed(labels: Any, most: int = MOST_NAMED) -> str:
    """Name columns for a message: all of them, unless they are too many to read."""
    names = [repr(label) for label in pd.Index(labels, tupleize_cols=False).tolist()]
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def locate(table: pd.DataFrame, marked: np.ndarray) -> str:
    """Name a marked cell of a table, as "column 'a', row 3", and every other column with one."""
    columns = np.flatnonzero(marked.any(axis=0))
    labels, row = table.columns[columns], table.index[int(marked[:, columns[0]].argmax())]
    others = f", and also in {listed(labels[1:])}" if len(labels) > 1 else ""
    return f"column {listed(labels[:1])}, row {str(row).removesuffix(' 00:00:00')}{others}"
