"""Read dates, weeks, months and quarters in the spellings that people use.

Dates of one shape, such as 11.11.1111, have their fields in the same places. So a pattern finds the
fields once for each shape, and NumPy reads their digits. ``strptime`` is several times slower, and
knows neither quarters nor foreign months.
"""

import re
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from .cells import refuse_cells, shapes_of

_MONTH_NAMES = [
    "january januar janvier jänner enero gennaio",
    "february februar février fevrier febrero",
    "march märz maerz mrz mars marzo",
    "april avril abril",
    "may mai mayo maggio",
    "june juni juin junio giugno",
    "july juli juillet julio luglio",
    "august août aout agosto",
    "september septembre septiembre settembre",
    "october oktober octobre octubre ottobre",
    "november novembre noviembre",
    "december dezember décembre decembre diciembre",
]
MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, None)
}
_WORDS = {
    **MONTHS,
    **{"i": 1, "ii": 2, "iii": 3, "iv": 4},  # quarters
    **{"am": 1, "pm": 2},
    **{"+": 1, "-": -1, "z": 1, "utc": 1},  # the sign of an offset
}
_FIELDS = {  # the parts of a spelling such as "D Mon YYYY", longest first
    "YYYY": r"(?P<year>\d{4})",
    "NEXT": r"(?P<next_year>\d\d(?:\d\d)?)",  # of a financial year, 2019/20
    "Mon": r"(?P<month>[^\W\d_]{3,})",
    "YY": r"(?P<year>\d\d)",
    "MM": r"(?P<month>\d\d)",
    "DD": r"(?P<day>\d\d)",
    "Mn": r"m(?P<month>\d\d?)",
    "Wn": r"(?:k?w|wk|week)\W*(?P<week>\d\d?)",
    "Qn": r"(?:[qtk]|qtr|quarter|quartal)(?:[^\w:]+|_)?(?P<quarter>\d)",
    "nQ": r"(?P<quarter>\d)\W*(?:[qtk]|qtr|quarter|quartal)",
    "IV": r"(?P<quarter>i{1,3}|iv)",
    "Hn": r"[hs](?P<half>\d)",
    "M": r"(?P<month>\d\d?)",
    "D": r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?",
    " ": r"(?:[^\w:]+|_|(?<=\d{4}):|(?<!\d)|(?!\d))",  # anything that parts two numbers
}
_WEEKDAY = r"(?:(?:mon|tues?|wed(?:s|nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\W+)?"
_CLOCK = (
    r"(?:(?:[ ,_]+|t)(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::(?P<second>\d\d)"
    r"(?:[.,](?P<fraction>\d+))?)?)? ?(?P<noon>[ap]m)? ?"
    r"(?:(?P<sign>z|utc|[-+])(?P<zone_hour>\d\d)?:?(?P<zone_minute>\d\d)?)?)?"
)
_DAY_FIRST, _MONTH_FIRST = ["D M YYYY", "D M YY"], ["M D YYYY", "M D YY"]
_MONTH_OR_DAY = ["Mon YY", "YY Mon", "MM/YY"]
_SPELLINGS = {
    spelling: re.compile(
        rf"{_WEEKDAY}(?:fy ?)?{re.sub('|'.join(_FIELDS), lambda f: _FIELDS[f[0]], spelling)}\.?"
        + (_CLOCK if "D" in spelling else "")
    )
    for spelling in [
        *["YYYY M D", "YYYYMMDD", *_DAY_FIRST, *_MONTH_FIRST, "YY M D"],
        *["D Mon YYYY", "D Mon YY", "Mon D YYYY", "Mon D YY", "YYYY Mon D"],
        *["YYYY M", "M YYYY", "YYYYMM", "YYYY Mn", "Mn YYYY", "Mon YYYY", "YYYY Mon"],
        *["YYYY Qn", "Qn YYYY", "Qn YY", "YY Qn", "nQ YYYY", "nQ YY", "YYYY IV", "IV YYYY"],
        *["YYYY Wn", "Wn YYYY", "YYYY Hn", "Hn YYYY", "YYYY", "YYYY NEXT", *_MONTH_OR_DAY],
    ]
}


def spellings_of(shape: str) -> dict[str, re.Match[str]]:
    """Return the spellings that a shape fits, and where each finds the fields."""
    matches = {name: pattern.fullmatch(shape.lower()) for name, pattern in _SPELLINGS.items()}
    return {s: m for s, m in matches.items() if m and ("Mon" not in s or m["month"] in MONTHS)}


def to_dates(cells: pd.Series, dayfirst: bool | None, date_format: str | None) -> pd.DatetimeIndex:
    """Read a column of text as dates in one spelling, with NaT for the cells that are not.

    Whole days keep their local date. Times of day that carry an offset are converted to UTC.
    """
    if date_format:
        dates = pd.to_datetime(cells, format=date_format, errors="coerce", utc="%z" in date_format)
        return pd.DatetimeIndex(dates).as_unit("us")
    fields = _read_fields(cells.tolist())
    unwanted = {None: [], True: _MONTH_FIRST, False: _DAY_FIRST}[dayfirst]
    # In 24-01-31 the year may lead, if the first field changes more slowly than the last.
    lead = fields.get("YY M D")
    if lead and (unwanted or len(set(lead["year"])) >= len(set(lead["day"]))):
        del fields["YY M D"]
    readings = {name: assemble(**found) for name, found in fields.items() if name not in unwanted}
    return _best_reading(readings, cells) if readings else pd.DatetimeIndex([pd.NaT] * len(cells))


def _read_fields(cells: list[str]) -> dict[str, dict[str, np.ndarray]]:
    """Return each spelling's years, months and so on, with zeros where a cell does not fit it."""
    codes, shapes = shapes_of(cells, zero=b"1")
    text = np.frombuffer("\0".join(["", *cells]).encode("ascii", "replace"), np.uint8)
    starts = np.flatnonzero(text == 0) + 1
    fields: dict = defaultdict(lambda: defaultdict(lambda: np.zeros(len(cells), np.int32)))
    for code, shape in enumerate(shapes):
        rows = np.flatnonzero(codes == code)
        for spelling, match in spellings_of(shape).items():
            for name in filter(match.group, match.groupdict()):
                number = _WORDS.get(match[name]) or _number(name, match, text, starts[rows])
                fields[spelling][name][rows] = number
    return fields


def _number(name: str, match: re.Match[str], text: np.ndarray, starts: np.ndarray) -> Any:
    """Read the digits of one field, in the cells that begin at these places in the text."""
    first, end = match.span(name)
    point = first + 6 if name == "fraction" else end  # in microseconds
    number = sum(
        (text[starts + place].astype(np.int32) - ord("0")) * 10 ** (point - place - 1)
        for place in range(first, min(end, point))
    )
    short_year = name == "year" and end - first == 2
    return (number + 31) % 100 + 1969 if short_year else number  # as strptime does


def assemble(**fields: Any) -> pd.DatetimeIndex:
    """Build dates from arrays of whole years, months and so on, with NaT where there is none."""
    year, field = fields["year"], defaultdict(int, fields)
    quarter = fields.get("quarter", 2 * fields.get("half", 1) - 1)
    month = fields.get("month", 3 * quarter - 2)
    months = (12 * (year - 1970) + month - 1).astype("M8[M]")
    days = months.astype("M8[D]") + (fields.get("day", 1) - 1)
    real = (year > 0) & (month >= 1) & (month <= 12)
    real &= (days.astype("M8[M]") == months) | ("month" not in fields)  # or a day of the year
    real &= (fields.get("next_year", year + 1) - year) % 100 == 1
    for name, most in [("week", 53), ("hour", 24), ("minute", 59), ("second", 60)]:
        real &= (field[name] >= 0) & (field[name] <= most)
    if "week" in fields:  # ISO weeks start on Monday, and the first holds 4 January
        days += 7 * field["week"] - 4 - (days.astype(int) + 6) % 7
    hour = np.where(field["noon"], field["hour"] % 12 + 12 * (field["noon"] - 1), field["hour"])
    seconds = 3600 * hour + 60 * field["minute"] + field["second"]
    if zoned := "sign" in fields and seconds.any():
        seconds -= field["sign"] * (3600 * field["zone_hour"] + 60 * field["zone_minute"])
        real &= field["sign"] != 0
    dates = days + (seconds * np.int64(10**6) + field["fraction"]).astype("m8[us]")
    return pd.DatetimeIndex(
        np.where(real, dates, np.datetime64("NaT", "us")), tz="UTC" if zoned else None
    )


def _best_reading(readings: dict[str, pd.DatetimeIndex], cells: pd.Series) -> pd.DatetimeIndex:
    """Use the spelling that reads the most cells, unless another reads them differently."""
    spelling = max(readings, key=lambda spelling: len(readings[spelling].dropna()))
    best = readings.pop(spelling)
    for other in readings.values():
        differ = (other != best) & best.notna() & other.notna()
        if differ.any() and len(best.dropna()) == len(other.dropna()):
            refuse_cells(
                cells,
                differ & (differ.cumsum() == 1),
                f"is ambiguous: it could be {best[differ][0]:%d %B %Y} or "
                f"{other[differ][0]:%d %B %Y}, and no other date tells which. Pass dayfirst=True "
                "or dayfirst=False, or else date_format=.",
            )
    if spelling in _MONTH_OR_DAY:  # days taken for years jump about, or stay within a few months
        months = best.dropna().unique()
        ordered = months.is_monotonic_increasing or months.is_monotonic_decreasing
        refuse_cells(
            cells,
            np.array(best.notna())
            & (not ordered or months.year.nunique() > months.month.nunique() < 4),
            "could hold a day or a year. Pass date_format='%b-%d' if Jan-20 is a day, or "
            "'%b-%y' if a month. For 01/20, write %m/ in place of %b-.",
        )
    if "YYYY" not in spelling:  # 68 is 2068 and 69 is 1969, which would shuffle a long record
        refuse_cells(
            cells,
            best.year >= 2050,
            "could be in either century. Save the years with four digits, or pass date_format= to "
            "read 00 to 68 as 2000 to 2068.",
        )
    return best
