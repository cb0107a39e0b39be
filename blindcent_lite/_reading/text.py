"""Have pandas parse a text file. Python splits only its first lines, and those in doubt."""

import csv
import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import compress, islice
from pathlib import Path
from types import SimpleNamespace
from typing import TextIO

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes

from . import cells, numbers, rows
from .layout import Layout, find_layout

# Against a comma's 1. Commas also occur inside numbers, and spaces inside names and dates.
_WEIGHTS = {"\t": 2.2, ";": 2.1, "|": 2.01, " ": 0.5}
_SPACED = re.compile(r" [-+]?[\d.]+,\d+ |( +[-+]?\d[\d.]*(,\d+)?){2} *$")
# pandas pads a short row and cuts a long one, so every line gets this last cell to show its end.
_END = "2e+97"


def read(path: Path, options: cells.Options, notes: list[str]) -> tuple[Layout, pd.DataFrame]:
    """Return the layout of the file, and its samples by line number."""
    try:
        with path.open(encoding=options.encoding or _encoding(path.read_bytes())) as file:
            return _read(file, options, notes)
    except UnicodeError as error:
        raise ValueError(
            f"{path.name} is not text in {options.encoding or 'one encoding that Excel writes'}. "
            "Save it as UTF-8 CSV or as xlsx, or pass encoding=, such as 'cp1250' or 'shift_jis'."
        ) from error


def _encoding(data: bytes) -> str:
    # Among digits and signs, accents look garbled in any encoding. So the library gets only the
    # first ones, among plain spaces, and may reject no encoding for its looks.
    accents = b"" if data.isascii() else re.findall(rb"^[\0-\x7f]*+([\x80-\xff]+)", data)[0]
    excel = ["utf_8", "utf_16", "cp1252"]
    found = from_bytes(accents.ljust(2000), cp_isolation=excel, threshold=np.inf).best()
    return found.encoding if found else "utf_8"


def _read(file: TextIO, options: cells.Options, notes: list[str]) -> tuple[Layout, pd.DataFrame]:
    count = sum(block.count("\n") for block in _blocks(file, 1))
    separator = options.separator or _separator(_from_line(file, options.header or 1).read(30_000))
    if separator != " ":  # rows may be so wide that even a sample of them would take long
        widths = [line.count(separator) for line in islice(_from_line(file, 1), 3)]
        cells.refuse_size(count * min(widths, default=0), "cells")
    layout = find_layout(_split(_from_line(file, 1), separator, 1), options.header)
    cells.refuse_size(count * len(layout.kinds), "cells")

    body = _parse(file, separator, layout, options)
    body.index += layout.start
    *unnamed, ends = (body[i].to_numpy() for i in body.columns[len(layout.kinds) :])
    misfits = ((ends != _END) & (ends != float(_END))) | pd.notna(np.array(unnamed)).any(axis=0)
    doubtful = doubtful_lines = misfits | rows.in_doubt(body, layout)
    if body.index[-1] < count:  # some quoted cells run over several lines
        heights = _heights(body, separator, count - layout.start + 1)
        body.index = pd.Index(layout.start + heights.cumsum() - heights)
        doubtful |= heights > 1
        doubtful_lines = doubtful.repeat(heights)
    lines = compress(_from_line(file, layout.start), doubtful_lines.tobytes())
    split = dict(next(_split(lines, separator, line)) for line in body.index[doubtful])
    return layout, rows.keep_samples(body, split, layout, options, notes)


def _heights(body: pd.DataFrame, separator: str, lines: int) -> np.ndarray:
    """Count each row's lines, and take the mark of a line's end out of cells that span several."""
    heights = np.ones(len(body), int)
    for i in body.select_dtypes(exclude=["number", "bool"]):
        heights += [str(cell).count("\n") for cell in body[i].tolist()]
        body[i] = body[i].replace(re.escape(separator + _END), "", regex=True)
    if heights.sum() != lines:
        raise ValueError("A quoted cell beyond the last column runs over several lines. Delete it.")
    return heights


def _from_line(file: TextIO, line: int) -> TextIO:
    file.seek(0)
    list(islice(file, max(line - 1, 0)))
    return file


def _blocks(file: TextIO, line: int) -> Iterator[str]:
    """Yield whole lines from this one on, a few at a time to spare memory."""
    _from_line(file, line)
    while block := file.read(1 << 16) + file.readline():
        yield block if block.endswith("\n") else block + "\n"


def _separator(start: str) -> str:
    """Return the mark that most of the first lines have, outside quotes and decimal commas."""
    lines = list(filter(None, re.sub('"[^"]*"', "0", start).split("\n")[:200]))
    commas = sum("," in line and not (" " in line and _SPACED.search(line[-60:])) for line in lines)
    scores = {",": max(commas, len(lines) / 4)}  # a single column has no separator
    for mark, weight in _WEIGHTS.items():
        scores[mark] = weight * sum(mark in line for line in lines)
    return max(scores, key=scores.__getitem__)


def _split(lines: Iterable[str], separator: str, first: int) -> Iterator[tuple[int, list[str]]]:
    """Split lines into cells, and number each row by the line on which it starts."""
    lines = (line.removeprefix("\ufeff") for line in lines)  # a byte-order mark
    if separator == " ":  # numpy.savetxt puts a # before the names
        lines = (re.sub("^# | +$" if first == 1 else " +$", "", line) for line in lines)
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), first
    try:
        for row in reader:
            text = "".join(row)
            if "\0" in text:
                raise ValueError(
                    f"Line {line} holds a NUL byte, so the file is damaged or is not text. Save it "
                    "as UTF-8 CSV, or pass encoding=, such as 'utf-16-le'."
                )
            # A cell may run over lines, but one that swallows a row was opened by mistake.
            tall = "".join(cell for cell in row if "\n" in cell) if "\n" in text else ""
            if tall.count(separator) >= len(row) - 1 and re.search(r"\d[^\w.]", tall):
                raise csv.Error
            yield line, list(map(str.strip, row))
            line = first + reader.line_num
    except csv.Error as error:
        raise ValueError(f"A quotation mark on line {line} is never closed.") from error


def _parse(file: TextIO, separator: str, layout: Layout, options: cells.Options) -> pd.DataFrame:
    """Parse every line of data. What is not a plain number or a gap stays text."""
    columns = range(len(layout.typical[-1]) + 1)
    # Labels stay as they are written: 01.2020 is a month, NA may be Namibia, and a float would
    # round a long id.
    labels = {i for i, kind in enumerate(layout.kinds) if kind in ("date", "text")}
    labels |= {i for i, cell in enumerate(layout.typical[-1]) if len(cell) > 15 and cell.isdigit()}
    values: list = [i for i in columns if i not in labels]
    seen = [row[i] for row in layout.typical for i in values if i < len(row)]
    layout.mark = options.decimal or numbers.decimal_mark(seen, separator)
    gaps = ["", "NA", *options.missing, *{cell for cell in {*seen} if cell.lower() in numbers.GAPS}]
    thousands = _thousands(file, separator, layout, " ".join(seen))
    ended = (  # a NUL is made visible, because pandas would take it for the end of a number
        block.replace("\n", f"{separator}{_END}\n").replace("\0", "␀")
        for block in _blocks(file, layout.start)
    )
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                SimpleNamespace(read=lambda size: next(ended, ""), __iter__=None),
                sep=separator,
                names=columns,
                usecols=columns,
                skipinitialspace=True,
                dtype=dict.fromkeys(labels, object) or None,
                keep_default_na=False,
                na_values=dict.fromkeys(values, gaps) if "text" in layout.kinds else gaps,
                decimal=layout.mark or "\1",  # while it is unknown, cells with a mark stay text
                thousands=thousands,
            )
    except pd.errors.ParserError as error:
        line = max(line for line, _ in _split(_from_line(file, 1), separator, 1))
        raise ValueError(f"A quotation mark on line {line} is never closed.") from error


def _thousands(file: TextIO, separator: str, layout: Layout, seen: str) -> str | None:
    """Return the thousands mark if it is never out of place, since pandas would take 2,5 for 25."""
    mark = "." if layout.mark == "," else ","
    if not (layout.mark and re.search(rf"[{mark}]\d{{3}}[.,]", seen)):
        return None
    start = '"' if mark == separator else separator  # of a cell that could hold the mark
    grouped = rf'"?-?[1-9][0-9]{{0,2}}+(?:[{mark}][0-9][0-9][0-9])++(?![0-9{mark}])'
    stray = re.compile(
        rf'{re.escape(start)}(?=[-+" 0-9])(?!{grouped})[-+" 0-9]*+(?<=[0-9])[{mark}]'
    )
    blocks = _blocks(file, layout.start)
    place = layout.kinds.index("date") if "date" in layout.kinds else None
    if mark != separator and place:  # 31.01.2024 is harmless in the column of dates
        date = re.compile(rf"(\n(?:[^{start}\n]*+[{start}]){{{place}}})[^{start}\n]*")
        blocks = (date.sub(r"\1", "\n" + block) for block in blocks)
    if mark != separator and place != 0:  # then a line may start with a number
        blocks = (start + block.replace("\n", start) for block in blocks)
    return None if any(map(stray.search, blocks)) else mark
