"""Have calamine read a sheet of a workbook."""

import re
import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile, is_zipfile

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from .cells import Options, refuse_size, to_text
from .layout import Layout, find_layout, kind_of
from .rows import keep_samples


def read(path: Path, options: Options, notes: list[str]) -> tuple[Layout, pd.DataFrame]:
    """Return the layout and samples of the named sheet, or of the only one with a table."""
    try:
        formulas = _inspect(path) if is_zipfile(path) else {}
        with CalamineWorkbook.from_path(path) as book:
            names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            if not names or options.sheet not in (None, *names):
                raise ValueError(f"{path.name} has no sheet {options.sheet!r}. It has {names}.")
            sheets: dict[str, list] = {
                name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                    skip_empty_area=False, preserve_errors=True
                )
                for name in ([options.sheet] if options.sheet else names)
            }
    except (BadZipFile, zlib.error, CalamineError, RuntimeError, EOFError, OSError) as error:
        raise ValueError(
            f"{path.name} is empty, damaged, locked by a password or not an {path.suffix[1:]} "
            "workbook. Save it again from a spreadsheet program. If it is text, rename it to .csv."
        ) from error
    tables = [
        name for name, rows in sheets.items() if _has_numbers(rows[: (options.header or 0) + 200])
    ]
    if len(tables) > 1:
        raise ValueError(f"{path.name} has several sheets, {tables}. Choose one with sheet=.")
    sheet = [*tables, *sheets][0]
    if line := formulas.get(f"xl/worksheets/sheet{names.index(sheet) + 1}.xml"):
        raise ValueError(
            f"Line {line} has a formula whose value was never worked out. Open {path.name} in a "
            "spreadsheet program and save it again, as xlsx or CSV."
        )
    texts = {line: list(map(to_text, row)) for line, row in enumerate(sheets[sheet], 1)}
    layout = find_layout(texts.items(), options.header)
    texts = {line: row for line, row in texts.items() if line >= layout.start}
    body = pd.DataFrame(sheets[sheet][layout.start - 1 :], list(texts))
    for i in body.select_dtypes(exclude=[float, int]):  # dates become text, as in a text file
        body[i] = body[i].map(lambda cell: cell if isinstance(cell, float | int) else to_text(cell))
    return layout, keep_samples(body, texts, layout, options, notes)


def _has_numbers(rows: list[list]) -> bool:
    return sum("number" in map(kind_of, map(to_text, row)) for row in rows) > 1


def _inspect(path: Path) -> dict[str, int]:
    """Refuse a workbook that is too large, and find each sheet's first formula with no value."""
    formulas = {}
    with ZipFile(path) as archive:
        refuse_size(sum(part.file_size for part in archive.infolist()), "bytes unpacked")
        parts = {part: archive.read(part) for part in archive.namelist()}  # tests the checksums
    # A program that writes formulas saves blanks or zeros for them, and sets this flag.
    stale = b'fullCalcOnLoad="1"' in parts.get("xl/workbook.xml", b"")
    for part, xml in parts.items():
        if last := re.match(rb'.*<c r="[A-Z]+(\d+)"[^>/]*>', xml, re.DOTALL):
            # calamine fills the whole rectangle, even around one far cell.
            columns = {match[1] for match in re.finditer(rb'<c r="([A-Z]+)\d+"[^>/]*>', xml)}
            width = max(sum((c - 64) * 26**i for i, c in enumerate(n[::-1])) for n in columns)
            refuse_size(int(last[1]) * width, "cells")
        if stale and (formula := re.search(rb'<c r="[A-Z]+(\d+)"[^>]*><f[ >]', xml)):
            formulas[part] = int(formula[1])
    return formulas
