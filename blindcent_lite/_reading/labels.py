"""Read the labels of the samples, from one column or several, and put the oldest first."""

import re
from typing import Any

import numpy as np
import pandas as pd

from .cells import Options, listed, refuse_cells, to_text
from .dates import MONTHS, assemble, to_dates

_PARTS = {
    name: names.split()[0]
    for names in [
        *["year yr jahr année annee año", "quarter qtr quartal trimestre"],
        *["month monat mois mes", "week woche kw semaine", "day tag jour día"],
        *["hour hr stunde heure hora time", "minute", "second"],
    ]
    for name in names.split()
}
_TIMELY = re.compile(
    rf"\b({'|'.join([*_PARTS, *MONTHS])}|date|period|q[1-4])(?![^\W\d])"
    r"|(?<!\d)((19|20)\d\d|\d\d?[-:/.]\d\d)(?!\d)",
    re.IGNORECASE,
)


def part_of_date(name: str) -> str | None:
    """Say which part of a date a column's name stands for, if any."""
    return _PARTS.get(re.sub(r"[ _]?(of[ _]?day|ending|beginning)$", "", name.lower()))


def are_years(name: str, cells: pd.Series) -> bool:
    """Say whether a column is called Year, and holds years."""
    called = part_of_date(name) == "year"
    return called and bool(pd.to_numeric(cells, errors="coerce").dropna().between(1000, 2200).all())


def date_columns(
    main: int, body: pd.DataFrame, roles: dict[int, str], names: list[str]
) -> dict[str, int]:
    """Find the columns that complete the main one, as Hour does Date, and Month does Year."""
    parts = {}
    for step in (1, -1):
        i = main + step
        while i in roles and (part := part_of_date(names[i])):
            parts[part] = i
            i += step
    clock = next(({"clock": i} for i in roles if roles[i] == "clock"), {})
    times = ["hour", "minute", "second"] if "hour" in parts and not clock else []
    period = [part for part in ("month", "week", "quarter") if part in parts][:1]
    if roles.get(main) == "date":
        wanted = times if times and not body[main].is_unique else []
    elif (period or "day" in parts) and are_years(names[main], body[main]):
        wanted = [*period, "day", *times]
    else:
        return {"main": main}
    return {"main": main, **{part: parts[part] for part in wanted if part in parts}, **clock}


def read_labels(parts: dict[str, pd.Series], role: str | None, options: Options) -> pd.Index:
    """Return dates if the labels are such, or else numbers or text. Misfits are NaT or NaN."""
    cells = parts["main"]
    if role == "date" or len(parts) > 1 or options.date_format:
        return _read_dates(parts, role, options).rename(cells.name)
    if role == "node":
        pointed = _text(cells).str.replace(",", ".") if cells.dtype.kind == "O" else cells
        numbers = pd.to_numeric(pointed, errors="coerce")
        called_date = re.search("date|datum|^(day|week|month)$", str(cells.name), re.IGNORECASE)
        if called_date and numbers.between(1e4, 8e4).mean() > 0.8:  # a spreadsheet's count of days
            days = pd.to_datetime(numbers, unit="D", origin="1899-12-30")
            return pd.Index(days.dt.round("s").dt.as_unit("us"))
        if numbers.isna().mean() <= 0.2:
            whole = ((numbers % 1 == 0) & (numbers.abs() < 2**53)).all()
            return pd.Index(numbers.astype(int) if whole else numbers)
    return pd.Index(_text(cells))


def _read_dates(parts: dict[str, pd.Series], role: str | None, options: Options) -> Any:
    """Read a column of dates or of years, with the parts that other columns hold."""
    cells, epoch = parts["main"], pd.Timestamp(0).as_unit("us")
    clock = _starts(parts["clock"]).rename(str(cells.name or "")) if "clock" in parts else None
    fields = {part: _whole_numbers(parts[part]) for part in parts.keys() - {"main", "clock"}}
    if "hour" in fields and fields["hour"].max() > 24:  # 1330
        fields["hour"], fields["minute"] = np.divmod(fields["hour"], 100)
    if role == "date" or options.date_format:
        text = _text(cells) if clock is None else _text(cells) + clock
        dates = to_dates(text, options.dayfirst, options.date_format)
        times = assemble(year=np.full(len(cells), 1970), **fields) if fields else epoch
    else:
        dates = assemble(year=_whole_numbers(cells), **fields)
        times = epoch if clock is None else to_dates("1970-01-01" + clock, None, None)
    return dates + (times - epoch)


def _text(cells: pd.Series) -> pd.Series:
    return pd.Series(list(map(to_text, cells.tolist())), cells.index, object, cells.name)


def _starts(clocks: pd.Series) -> pd.Series:
    """Spell times of day to follow a date. 09:00-10:00 is an hour, and not an offset from UTC."""
    span = re.compile(r"^(\d+:\d\d) ?[-–] ?\d+:\d\d$")
    starts = {clock: " " + span.sub(r"\1", to_text(clock)) for clock in clocks.unique()}
    return clocks.map(starts).astype(object)


def _whole_numbers(cells: pd.Series) -> np.ndarray:
    """Read 3, March, Q3 or H03 as 3, and anything else as -1."""
    places, distinct = pd.factorize(cells, use_na_sentinel=False)
    texts = [to_text(cell).lower().rstrip(".") for cell in distinct.tolist()]
    digits = [re.fullmatch(r"[a-z]* ?(\d{1,4})", str(MONTHS.get(text, text))) for text in texts]
    return np.array([int(found[1]) if found else -1 for found in digits])[places]


def refuse_unread(parts: dict[str, pd.Series], kept: slice, index: pd.Index) -> None:
    """Refuse the labels that could not be read like the others."""
    main, *rest = parts.values()
    together = f"with {listed([cells.name for cells in rest])} " if rest else ""
    refuse_cells(
        main.iloc[kept],
        index.isna(),
        f"{together}is not a {'date' if index.dtype.kind == 'M' else 'number'} spelt like the "
        "other labels. Correct it, or delete the line if it is not a sample. For dates in an "
        "unusual spelling, pass date_format=, such as '%d/%m/%Y'.",
    )


def oldest_first(labels: pd.Index, notes: list[str]) -> Any:
    """Return the order of the rows in time, so far as their labels tell."""
    kind, timely = labels.dtype.kind, _TIMELY.fullmatch(str(labels.name))
    if kind != "O" and labels.is_monotonic_increasing:
        return slice(None)
    # Months 1 to 12 of several years repeat, and then their numbers do not tell the order.
    if kind == "M" or (kind != "O" and not (timely and labels.has_duplicates)):
        if labels.is_monotonic_decreasing:
            return slice(None, None, -1)
        if kind == "M" or part_of_date(str(labels.name)) == "year":
            return labels.argsort(kind="stable")
    elif timely or all(map(_TIMELY.search, labels[:20])):
        notes.append(
            "The labels look like times, but their order is unknown. The rows run from "
            f"'{labels[0]}' to '{labels[-1]}', as in the file. If that is newest first, reverse "
            "the table with [::-1]."
        )
    return slice(None)
