"""Keep the rows that are samples, and refuse any that do not fit the columns."""

import numpy as np
import pandas as pd

from .cells import Options, lines_called, shapes_of, to_text
from .layout import Layout, Rows, kind_of
from .summaries import names_a_summary


def in_doubt(body: pd.DataFrame, layout: Layout) -> np.ndarray:
    """Quickly mark every row that could be empty, repeat the header or be called a summary."""
    numbers = [i for i, kind in enumerate(layout.kinds) if kind == "number"]
    doubtful = np.ones(len(body), bool)
    for i in numbers[:200]:
        if doubtful.any():
            doubtful &= pd.isna(body[i].to_numpy())
    for i in {*_label_places(layout), numbers[-1]}:
        if body[i].dtype.kind == "O":
            words = [cell if type(cell) is str else "" for cell in body[i].tolist()]
            codes, shapes = shapes_of(words, zero=b"1")
            names = {*shapes_of([row[i] for row in layout.heads], zero=b"1")[1]} - {""}
            suspects = [s.strip() in names or names_a_summary(s, layout.kinds[i]) for s in shapes]
            doubtful |= np.array(suspects)[codes]
    return doubtful


def keep_samples(
    body: pd.DataFrame, doubtful: Rows, layout: Layout, options: Options, notes: list[str]
) -> pd.DataFrame:
    """Judge the doubtful rows and the last ones, and note those left out that are not empty."""
    empty = {line for line, row in doubtful.items() if not any(row)}
    extra = {n for n, row in doubtful.items() if n in empty or not _is_sample(n, row, layout)}
    if options.missing:
        for i in body.select_dtypes(exclude=["number", "bool"]):
            body[i] = body[i].mask(body[i].map(to_text).isin(options.missing), "")
    for line in (line for line in reversed(body.index) if line not in extra):
        row = body.loc[line].tolist()[: len(layout.kinds)]
        if not _is_footer(list(map(to_text, row)), layout.kinds):
            break
        extra.add(line)
    if len(extra) == len(body):
        raise ValueError("Found no rows of data in the file.")
    if skipped := layout.titles | (extra - empty):
        notes.append(f"Not read as samples: {lines_called(skipped)}.")
    return body[~body.index.isin(extra)] if extra else body


def _label_places(layout: Layout) -> set[int]:
    """A row's label stands in the first column, or in place of a date."""
    first = next(i for i, kind in enumerate(layout.kinds) if kind != "gap")
    return {0, first, layout.kinds.index("date") if "date" in layout.kinds else first}


def _is_sample(line: int, row: list[str], layout: Layout) -> bool:
    kinds, width = layout.kinds, len(layout.kinds)
    summary = any(names_a_summary(row[i], kinds[i]) for i in _label_places(layout) if i < len(row))
    header = row[:width] in layout.heads and any(
        kind in ("number", "date") and kind_of(cell) not in (kind, "gap")
        for kind, cell in zip(kinds, row, strict=False)
    )
    misfit = len(row) < width or any(row[width:])
    if header or (summary and not _is_dated(row, kinds)) or (misfit and _is_footer(row, kinds)):
        return False
    if misfit:
        raise ValueError(
            f"Line {line} does not have one cell for each of the {width} columns. Look for a "
            "missing or extra separator, or a column with no name. If the names are not on line "
            f"{layout.top or 1}, pass their line as header=."
        )
    return True


def _is_dated(row: list[str], kinds: list[str]) -> bool:
    return any(k == "date" == kind_of(cell) for k, cell in zip(kinds, row, strict=False))


def _is_footer(row: list[str], kinds: list[str]) -> bool:
    """A footer starts with words and has no date. It may have one number, if no sample could."""
    found = [kind_of(cell) for cell in row if cell]
    allowed = ("date" in kinds or "text" not in kinds) and kinds.count("number") > 2
    return found[:1] == ["text"] and not _is_dated(row, kinds) and found.count("number") <= allowed
