"""Read a file as people save it, in these steps.

1. `text` or `workbooks` opens it. `layout` finds the table in its first rows, and `rows` keeps the
   rows that are samples.
2. `columns` tells labels from nodes, and `reshaping` gives each node a column.
3. `numbers` reads the nodes' cells. `labels` reads the samples' labels, with the help of `dates`.
4. `summaries` and `ids` find the rows and columns that only pass for data.
"""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Literal

import pandas as pd

from . import cells, ids, labels, numbers, reshaping, summaries, text, workbooks
from .columns import Table, choose_nodes, sort_columns

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_LOAD = "Load it with {}, and pass the estimator its table of samples by nodes."
_OTHER_FILES = {
    "folder": "Pass one file of the folder, or read each and join them with pandas.concat.",
    **dict.fromkeys([".gz", ".zip", ".bz2", ".xz", ".7z", ".tar"], "Unpack it, and pass its file."),
    **dict.fromkeys([".npy", ".npz"], _LOAD.format("numpy.load")),
    ".mat": _LOAD.format("scipy.io.loadmat"),
    ".h5": _LOAD.format("h5py"),
    ".json": _LOAD.format("pandas.read_json"),
    ".parquet": _LOAD.format("pandas.read_parquet"),
    ".feather": _LOAD.format("pandas.read_feather"),
    ".dta": _LOAD.format("pandas.read_stata"),
}


def read_signals(
    path: str | os.PathLike[str],
    *,
    sheet: str | None = None,
    header: int | Literal[False] | None = None,
    index: str | Literal[False] | None = None,
    columns: Collection[str] | None = None,
    drop: Collection[str] = (),
    long: tuple[str, str, str] | None = None,
    missing: Collection[str | float] = (),
    decimal: Literal[".", ","] | None = None,
    dayfirst: bool | None = None,
    date_format: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a text file or a workbook as a table with one column for each node.

    Most files need no options. Titles, units, footers, summary rows, repeated headers and columns
    of words are left out. Numbers may carry thousands separators, currency signs and percent signs
    (5% is 0.05), or end in K, M or B (5K is 5,000). TRUE is 1, Google Trends' ``<1`` is 0.5, and
    ``.``, ``-`` and ``n/a`` are gaps. Days, weeks, months and quarters may label the rows or run
    across the top, and may be split over columns such as Year and Month. Where a file could mean
    two things, the error names the option that settles it.

    Parameters
    ----------
    path : str or Path
        Text such as CSV or TSV, or an xlsx, xls or ods workbook. At most 250 MB (unpacked, for a
        workbook) and 20 million cells.
    sheet : str, optional
        The sheet to read, if several hold numbers.
    header : int or False, optional
        The line with the column names, counting from 1, or False if there is none.
    index : str or False, optional
        The column that labels the samples, or False to number them. By default the dates, or a
        first column of names, of evenly spaced numbers, or of whole or ordered numbers under a name
        such as "Year" or "Time (s)".
    columns, drop : list of str, optional
        The only columns to read, or the columns to leave out. A yfinance file of several tickers
        gives their closing prices, unless you ask for something else: ``columns=["Volume"]``.
    long : (str, str, str), optional
        For a file with one row to a measurement, the columns that hold the sample, the node and
        the value: ``long=("Date", "City", "Sales")``. `columns` and `drop` then name nodes.
    missing : list of str or float, optional
        Further cells that mark a gap, such as -9999.
    decimal : {".", ","}, optional
        The decimal mark, if the file cannot tell, as in 1.234.
    dayfirst : bool, optional
        Whether 01/02/2024 is in February, if the file cannot tell.
    date_format : str, optional
        A ``strptime`` format, for dates in an unusual spelling.
    separator : str, optional
        The character between cells, if not a comma, semicolon, tab, bar or space.
    encoding : str, optional
        The encoding of the text, if not UTF-8, UTF-16 or Windows' cp1252.

    Returns
    -------
    DataFrame, shape (samples, nodes)
        Floats, with NaN in the gaps, and oldest first if dated. ``.attrs["notes"]`` lists what was
        left out, and what may not be a node.

    Raises
    ------
    ValueError
        If the file is ambiguous, malformed or too large. The message names the line and column.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "sales.csv")
    ...     _ = path.write_text("Sales\\n\\nDay;North;South\\n31.01.2024;1,5;2\\n30.01.2024;3;.")
    ...     read_signals(path)  # doctest: +NORMALIZE_WHITESPACE
                North  South
    Day
    2024-01-30    3.0    NaN
    2024-01-31    1.5    2.0
    """
    options = cells.Options(**locals())
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ','; got {decimal!r}.")
    if long is not None and not (isinstance(long, tuple | list) and len({*long}) == len(long) == 3):
        raise ValueError(f"long must name three columns, (sample, node, value); got {long!r}.")
    if separator is not None and len(separator.encode()) != 1:
        raise ValueError(f"separator must be one ASCII character; got {separator!r}.")
    options.missing = [*map(str, [missing] if isinstance(missing, str | int | float) else missing)]

    path = Path(path).expanduser()
    if advice := _OTHER_FILES.get("folder" if path.is_dir() else path.suffix.lower()):
        raise ValueError(f"{path.name} is not a text file or a workbook. {advice}")
    cells.refuse_size(path.stat().st_size, "bytes")
    notes: list[str] = []
    source = workbooks if path.suffix.lower() in _WORKBOOKS else text
    layout, body = source.read(path, options, notes)
    table = sort_columns(layout, body, options)
    wide = reshaping.widen(table, options, notes)
    signals = _read_cells(wide, options, notes)
    if table.others:
        notes.append(f"Columns not read as nodes: {cells.listed([*table.others.values()])}.")
    if wide is table:  # in a reshaped table, every column is a node
        ids.query_columns(signals, table.role, options, notes)
    signals.attrs["notes"] = notes
    return signals


def _read_cells(table: Table, options: cells.Options, notes: list[str]) -> pd.DataFrame:
    """Return the nodes' numbers under the samples' labels, oldest first and without summaries."""
    names = choose_nodes(table, options, notes)
    values = numbers.to_numbers(table.body, names, table.layout.mark, options)
    index: pd.Index = pd.RangeIndex(len(values))
    if table.labels:
        index = labels.read_labels(table.labels, table.role, options)
    kept = summaries.between_summaries(
        values, index, table.labels.get("main"), table.body.index, notes
    )
    values, index = values[kept], index[kept]
    if index.hasnans:
        labels.refuse_unread(table.labels, kept, index)
    order = labels.oldest_first(index, notes)
    if (index.dtype.kind == "M" or len(names) <= 2) and index.has_duplicates:
        index = reshaping.settle_repeats(table, table.body.iloc[kept], index)
    return pd.DataFrame(values[order], index[order], list(names.values()), copy=False)
