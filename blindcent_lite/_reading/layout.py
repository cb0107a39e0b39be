"""Find the table among a file's titles and units, from a sample of its rows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

from . import dates, ids, numbers

Rows = dict[int, list[str]]  # by line number

_ALIKE = bytes.maketrans(b"23456789", b"11111111")
# Days and months that pass for numbers: 20240131, 202401, 2024.01 and 01.2024.
_NUMERIC_DATE = re.compile(
    r"(19|20)\d\d(\.?(0[1-9]|1[0-2])|(0[1-9]|1[0-2])[0-3]\d)|(0?[1-9]|1[0-2])\.(19|20)\d\d"
)


@dataclass
class Layout:
    """Where the table starts, and what its columns hold."""

    heads: list[list[str]]  # the names, and the lines of groups or units around them
    top: int  # the line of names
    start: int  # the first line of data
    kinds: list[str]
    typical: list[list[str]]  # a few rows of data
    titles: set[int]  # the other lines above the data
    mark: str | None = None  # the decimal mark, if the typical rows show it


def kind_of(cell: str) -> str:
    """Say whether a cell looks like a "gap", a "number", a "date" or "text"."""
    return _kind_of_shape(cell.encode().translate(_ALIKE).decode())


@lru_cache(4096)
def _kind_of_shape(shape: str) -> str:
    if numbers.marks_of(shape):
        return "gap" if shape.lower() in numbers.GAPS else "number"
    starts_as_date = re.match(r"\d{1,4}([-/.] ?)\d\d?\1\d+(\b|T)", shape)
    return "date" if starts_as_date or ("1" in shape and dates.spellings_of(shape)) else "text"


def usual_kind(cells: Sequence[str]) -> str:
    """Return the commonest kind among the cells that are not gaps."""
    dated = len(cells) > 1 and all(map(_NUMERIC_DATE.fullmatch, cells))
    # Among 1.2019, 1.2020 and 1.2018 the month never changes, so they are exchange rates.
    if dated and {cell[:2] for cell in cells} != {cells[0][0] + "."}:
        return "date"
    found = [kind for kind in map(kind_of, cells) if kind != "gap"]
    return max(["gap", "date", "number", "text"], key=found.count)


def are_times(names: Sequence[str]) -> list[bool]:
    """Say which column names are dates or years, if the dates run across the top."""
    year_or_date = re.compile(rf"(18|19|20)\d\d|{_NUMERIC_DATE.pattern}")
    times = [kind_of(name) == "date" or bool(year_or_date.fullmatch(name)) for name in names]
    return times if sum(times) > max(2, len(times) / 2) else []


def _sample(rows: Iterable[tuple[int, list[str]]], header: int) -> Rows:
    """Take enough rows to get past the titles: 200, or fewer if they are wide."""
    taken: Rows = {}
    for line, row in rows:
        if any(row):
            taken[line] = row
        if min(len(taken), line - header) > max(16, 2000 // max(len(row), 10)):
            break
    return taken


def find_layout(lines: Iterable[tuple[int, list[str]]], header: int | None) -> Layout:
    """Tell the names from the titles above them and the data below."""
    rows = _sample(lines, header or 0)
    typical = _typical([row for line, row in rows.items() if line > (header or 0)])
    usual = [usual_kind(cells) for cells in zip(*typical, strict=True)]
    if "number" not in usual:
        raise ValueError(
            "Found no rows of numbers in the file. If it has some, pass the character between "
            "them as separator=, or the number of the line with their names as header=."
        )
    rows |= _padded_header(rows, usual, typical)
    top = _header_line(rows, usual) if header is None else header
    start = next((n for n in rows if n > top and (not top or _holds_data(rows[n], usual))), 0)
    if not start or (top is not False and top not in rows):
        raise ValueError(
            f"Found no names above rows of numbers with header={top}. Pass the number of the line "
            "with the names, counting from 1, or header=False if there is none."
        )
    heads = {line: row for line, row in rows.items() if top <= line < start}
    names = heads.setdefault(top, [str(place) for place in range(len(usual))])
    named = len(names) - names.count("")
    # A title with commas in it can pass for a header, and so can a row of units.
    rivals = [line for line, row in heads.items() if len({*row} - {""}) >= max(named, 3)]
    if header is None and len(rivals) > 1:
        raise ValueError(
            f"Lines {', '.join(map(str, rivals))} could each hold the column names. Pass the right "
            "one as header=."
        )
    groups = rows.get(top - 1, [])
    if len({*names} - {""}) < named and len({*groups} - {""}) > 1:
        # Repeated names belong to groups, and a merged cell names only its first column.
        heads = {top - 1: list(accumulate(groups, lambda left, name: str(name or left))), **heads}
    width = max(place for place, name in enumerate(names, 1) if name)
    if width > len(usual) or "number" not in usual[:width]:
        raise ValueError(
            f"Line {top} names {width} columns, but most rows have {len(usual)} cells. Look for a "
            "missing or extra separator. If the names are on another line, pass it as header=."
        )
    levels = [(row + [""] * width)[:width] for row in heads.values()]
    titles = {line for line in rows if line < start} - {top}
    return Layout(levels, top, start, usual[:width], [rows[start], *typical], titles)


def _typical(rows: list[list[str]]) -> list[list[str]]:
    """Return a few of the later rows of the commonest length, which are clear of titles."""
    counts = Counter(map(len, rows))
    length = max(counts, key=lambda length: counts[length] * length, default=0)
    rows = [row for row in rows if len(row) == length]
    wanted = min(24, 4 + 2000 // (length + 1))  # fewer, if they are wide
    return rows[len(rows) // 2 :: len(rows) // wanted + 1]


def _holds_data(row: list[str], usual: list[str]) -> bool:
    """Say whether a row has a number or a date where the table has them."""
    pairs = zip(usual, map(kind_of, row), strict=False)
    return any(pair in [("number", "number"), ("date", "date")] for pair in pairs)


def _padded_header(rows: Rows, usual: list[str], typical: list[list[str]]) -> Rows:
    """R and pandas' ``to_string`` give the row labels no name, so their header is short."""
    first = next(line for line in rows if len(rows[line]) >= len(usual))
    above = max((line for line in rows if line < first and len(rows[line]) > 1), default=first)
    short = len(usual) - len(rows[above])
    counts = [int(row[0]) for row in typical if row[0].isdecimal()]
    counted = short == 1 and counts and counts == sorted({*counts})
    is_data = all(kind_of(cell) in (u, "gap") for cell, u in zip(rows[first], usual, strict=False))
    labelled = is_data and usual[-1] != "gap" and (counted or "number" not in usual[:short])
    # Under a name such as Date, it is the last column that lacks one.
    named = ids.LABEL_NAME.fullmatch(rows[above][0]) and rows[first][0] not in ("0", "1")
    return {above: [""] * short + rows[above]} if labelled and not named else {}


def _header_line(rows: Rows, usual: list[str]) -> int:
    """Find the first line that spans the table, and make sure that it holds names."""
    first = next(i for i, kind in enumerate(usual) if kind != "gap")
    needed = [i for i, kind in enumerate(usual) if kind in ("number", "date")]
    needed = [i for i in needed if i != first] or needed  # row labels often have no name
    for line, row in rows.items():
        spans = all(i < len(row) and row[i] for i in needed)
        kinds, names = set(zip(usual, map(kind_of, row), strict=False)), list(filter(None, row))
        # Names may be whole numbers, so long as one is a word where data would be.
        worded = any(u not in (k, "text") and k in ("text", "date") for u, k in kinds)
        measured = any(not name.isdigit() and kind_of(name) == "number" for name in names)
        counted = names == list(map(str, range(len(names))))  # as pandas writes them
        dated = ("date", "date") in kinds
        if spans and (counted or (worded and not measured and not dated) or are_times(names)):
            return line
        if spans or (dated and len(row) >= len(usual)):
            break
    raise ValueError(
        f"Found no line that names every column: line {line} looks like data. Pass the number of "
        "the line with the names as header=, or header=False if there is none. If the cells were "
        "split wrongly, pass separator=."
    )
