"""Read the numbers that pandas could not, the way people spell them."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import compress

import numpy as np
import pandas as pd

from .cells import Options, listed, refuse_cells, shapes_of

GAPS = {"", *". .. ... : - -- – — ? na n/a n.a. #n/a <na> nan null none".split()}  # noqa: SIM905
_WORDS = {
    **dict.fromkeys(GAPS, np.nan),
    **dict.fromkeys(["true", "wahr", "vrai"], 1.0),
    **dict.fromkeys(["false", "falsch", "faux"], 0.0),
    **dict.fromkeys(["<1", "< 1"], 0.5),
    **dict.fromkeys(["inf", "-inf"], np.inf),
}
_CURRENCY = re.compile(r"[A-Z]{0,2}\$|[€£¥₹₩₽₺₪]|\b(?:USD|EUR|GBP|CHF|JPY)\b")
_NUMBER = {
    mark: re.compile(
        rf"(?:[-+−]|(\())?\s*(?=[{mark}]?\d)"  # an accountant's minus sign is a pair of brackets
        rf"(?:[1-9]\d{{0,2}}(?:[{group}\s'’]\d{{2,3}})*[{group}\s'’]\d{{3}}|\d*)(?:[{mark}]\d*)?"
        r"(?:[eE][-+−]?\d+|\s*%|[KkMB])?(?(1)\s*\))"  # 290 K is a temperature
    )
    for mark, group in [(".", ","), (",", ".")]
}
_MEANINGS = {"(": "-", "−": "-", "%": "e-2", "K": "e3", "k": "e3", "M": "e6", "B": "e9"}


@lru_cache(4096)
def marks_of(shape: str) -> str:
    """Return the decimal marks with which a cell is a number or a gap: both, one or neither."""
    bare = _CURRENCY.sub("", shape).strip()
    return "".join(m for m in ".," if shape.strip().lower() in _WORDS or _NUMBER[m].fullmatch(bare))


def decimal_mark(cells: Iterable[str], separator: str | None = None) -> str | None:
    """Count the cells, such as 1,5 or 0.125, that only one decimal mark can explain."""
    codes, shapes = shapes_of(cells)
    votes = np.bincount(codes) @ [{".": 1, ",": -1}.get(marks_of(shape), 0) for shape in shapes]
    numbers = "".join(shape for shape in shapes if marks_of(shape) and shape not in GAPS)
    # Where commas separate the cells, a lone point is a decimal point.
    if votes > 0 or (separator == "," and "." in numbers and "," not in numbers):
        return "."
    return "," if votes < 0 else None


def to_numbers(
    body: pd.DataFrame, names: dict[int, str], mark: str | None, options: Options
) -> np.ndarray:
    """Read the named columns as floats, with one decimal mark, which may still be unknown."""
    table = body.reindex(columns=list(names))
    texts = [i for i, dtype in zip(names, table.dtypes, strict=True) if dtype.kind == "O"]
    if texts and not mark:
        mark = decimal_mark(cell for i in texts for cell in body[i].tolist() if type(cell) is str)
    for i in texts:
        table[i] = _read_text(body[i].rename(names[i]), mark, certain=bool(options.decimal))
    values = table.to_numpy(float, copy=True)
    if options.missing:
        values[np.isin(values, pd.to_numeric(options.missing, errors="coerce"))] = np.nan
    if faulty := list(compress(names, np.isinf(values).any(axis=0))):
        also = f" These columns all have such cells: {listed([names[i] for i in faulty])}."
        refuse_cells(
            body[faulty[0]].rename(names[faulty[0]]),
            np.isinf(table[faulty[0]]),
            f"is not a number with decimal={mark or '.'!r}. Correct it, list it in missing=[...] "
            "if it marks a gap, or name its column in drop=[...].",
            also if len(faulty) > 1 else "",
        )
    return values


def _read_text(cells: pd.Series, mark: str | None, certain: bool) -> np.ndarray:
    """Read a column of text, perhaps among numbers. What is not a number becomes infinite."""
    point, group = (",", ".") if mark == "," else (".", ",")
    column = cells.to_numpy(object, copy=True)
    unread = np.array([type(cell) is str for cell in column])
    codes, shapes = shapes_of(np.where(unread, column, "0").tolist())

    def where(test: Callable[[str], object]) -> np.ndarray:
        return np.array([bool(test(shape)) for shape in shapes])[codes]

    spelt = unread & where(lambda shape: point in marks_of(shape) and re.search(r"^[^<]*\d", shape))
    worded = unread & ~spelt
    column[worded] = [_WORDS.get(cell.strip().lower(), np.inf) for cell in column[worded]]
    currencies = sorted(set(_CURRENCY.findall("\0".join(shapes))))
    if len(currencies) > 1:
        raise ValueError(f"Column {cells.name!r} mixes currencies, {currencies}. Keep to one.")
    idle = [*currencies, group, *set(re.findall(r"[\s'’)]", "".join(shapes)))]
    text = "\0".join(column[spelt])
    for old, new in {**dict.fromkeys(idle, ""), point: ".", **_MEANINGS}.items():
        text = text.replace(old, new)
    column[spelt] = text.split("\0")
    values = column.astype(float)

    doubtful = spelt & where(lambda shape: marks_of(shape) == ".," and re.search("[.,]", shape))
    if mark:  # 1,234 is safely thousands beside 567 or 1,234.5. Beside 5.67, it may be a slip.
        grouped = spelt & where(lambda shape: group in shape)
        slip = doubtful[grouped].all() and np.sum(values > np.floor(values)) > grouped.sum()
        doubtful = grouped & (slip and not certain)
    refuse_cells(
        cells,
        doubtful,
        "is ambiguous: its mark could separate thousands or decimals, and no other cell tells "
        "which. Pass decimal='.' or decimal=',' if the whole file has that decimal mark.",
    )
    percent = spelt & where(lambda shape: "%" in shape)
    refuse_cells(
        cells,
        percent.any() & ~percent & np.isfinite(values) & (values != 0),
        "has no percent sign, unlike others in its column. Give it one, to make its scale clear.",
    )
    return values
