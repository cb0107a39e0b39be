"""The grade sheet, and the workbook in which a teacher enters marks.

Marks go in a workbook because spreadsheets rewrite a CSV when they save it, turning 007 into 7.
"""

import io
import json
import re
import textwrap
import time
from typing import Any

import pandas as pd
from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.worksheet import Worksheet

from classroom.course import Course, digest, student_id, write_whole
from classroom.marks import Marks
from classroom.results import Answer, Result

# Column headings, and their widths in the workbook.
GRADES = {
    "student": 24,
    "assignment": 22,
    "status": 12,
    "automatic": 12,
    "by_hand": 12,
    "total": 9,
    "out_of": 9,
    "notes": 70,
    "late": 9,
    "penalty": 10,
}
ANSWERS = {
    "student": 18,
    "question": 12,
    "answer": 56,
    "out of": 8,
    "mark": 8,
    "comment": 26,
    "check": 14,
    "typeset": 10,
    "rubric": 26,
    "model answer": 56,
    "key": 1,
}
TESTS = {
    "student": 24,
    "question": 28,
    "automatic": 12,
    "out of": 9,
    "mark": 9,
    "comment": 40,
    "check": 40,
    "key": 1,
}
TALLEST_ROW = 409  # that Excel allows
CHANGED = "The work changed after you marked it. Look again, then clear this cell."
TOO_HIGH = "The question now has fewer points than your mark. Enter a new mark."


def write_grades(course: Course, results: list[Result]) -> None:
    """Write the CSV. Points that are not known are left empty, never zero."""
    table = pd.DataFrame(map(_grade_row, results), columns=list(GRADES))
    table[["student", "notes"]] = table[["student", "notes"]].map(_as_text)
    table.to_csv(course.grades, index=False, encoding="utf-8-sig", lineterminator="\r\n")


def write_marks(course: Course, results: list[Result], marks: Marks) -> None:
    pairs = [(result, answer) for result in results for answer in result.answers]
    answers = [_row(course, *pair) for pair in pairs if pair[1].question.by_hand]
    tests = [_row(course, *pair) for pair in pairs if not pair[1].question.by_hand]
    workbook = Workbook()
    workbook.remove(workbook.worksheets[0])
    # One question at a time, across the class, is the quick and fair way to mark.
    _fill(workbook.create_sheet("Answers"), ANSWERS, sorted(answers, key=lambda row: row["order"]))
    _fill(workbook.create_sheet("Tests"), TESTS, tests)
    _fill(workbook.create_sheet("Grades"), GRADES, [_grade_row(result) for result in results])
    workbook.save(content := io.BytesIO())
    if course.marks.exists() and digest(course.marks.read_bytes()) != marks.workbook:
        raise ValueError(f"{course.marks} was saved just as it was being read. Grade again.")
    write_whole(course.marks, content.getvalue())
    marks.workbook = digest(content.getvalue())
    marks.save(course)


def _row(course: Course, result: Result, answer: Answer) -> dict[str, Any]:
    question, mark = answer.question, answer.mark
    key = [
        student_id(result.record.student),
        result.assignment,
        question.name,
        answer.digest,
        mark.points,
        mark.comment,
    ]
    unanswered = "(no answer: scores 0 unless you mark it)"
    return {
        "order": (result.assignment, result.answers.index(answer)),
        "student": result.student,
        "question": question.name,
        "answer": unanswered if answer.automatic == 0 else _short(answer.text, answer),
        "automatic": answer.automatic,
        "out of": question.points,
        "mark": mark.points,
        "comment": mark.comment or None,
        "check": TOO_HIGH if answer.too_high else CHANGED if answer.changed else None,
        "typeset": f"{course.marking.name}/{question.name}.html#{student_id(result.student)}",
        "rubric": question.rubric,
        "model answer": _short(question.model, answer),
        # The time tells this row from the same one in an earlier workbook.
        "key": json.dumps([*key, student_id(result.student), time.time_ns()]),
    }


def _short(text: str, answer: Answer) -> str:
    """A figure is marked by its picture, and its code would make the row too tall."""
    is_code = all(cell.cell_type == "code" for cell in answer.cells)
    return "(follow the link to see the output and the code)" if is_code else text


def _grade_row(result: Result) -> dict[str, Any]:
    points = {
        "automatic": result.points(by_hand=False),
        "by_hand": result.points(by_hand=True),
        "penalty": result.penalty or None,
        "total": result.total,
        "out_of": result.out_of,
    }
    return {
        "student": result.student,
        "assignment": result.assignment,
        "status": result.status,
        "notes": " ".join(result.notes + result.private_notes),
        "late": "late" if result.record.late else None,
    } | {name: None if value is None else round(value, 2) for name, value in points.items()}


def _as_text(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would read as a formula, number or date."""
    month = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ /.-]*\d[\d ,/.-]*"
    converted = not text[:1].isalpha() or re.fullmatch(f"true|false|{month}", text.lower())
    return f"'{text}" if text and converted else text


def _height(row: dict[str, Any], columns: dict[str, int]) -> int:
    """In points. Not every spreadsheet fits a row to its text on opening a file."""
    lines = [
        sum(len(textwrap.wrap(line, width)) or 1 for line in str(row[heading])[:3000].splitlines())
        for heading, width in columns.items()
        if heading not in ("key", "typeset")
    ]
    return min(15 * max(lines) + 5, TALLEST_ROW)


def _fill(sheet: Worksheet, columns: dict[str, int], rows: list[dict[str, Any]]) -> None:
    for number, row in enumerate([{heading: heading for heading in columns}, *rows], start=1):
        for place, heading in enumerate(columns, start=1):
            cell, value = sheet.cell(number, place), row[heading]
            if isinstance(value, str):
                cell.value = ILLEGAL_CHARACTERS_RE.sub("", value)
                cell.data_type = "s"  # text, even if it starts with "="
            else:
                cell.value = value
            cell.alignment = Alignment(wrap_text=heading != "key", vertical="top")
            if heading in ("student", "comment"):
                cell.number_format = "@"
            if number == 1:
                cell.font = Font(bold=True)
                sheet.column_dimensions[cell.column_letter].width = columns[heading]
                sheet.column_dimensions[cell.column_letter].hidden = heading == "key"
            elif heading in ("mark", "comment"):
                cell.fill = PatternFill("solid", fgColor="FFF8DC")
            elif heading == "typeset":
                page, anchor = value.split("#")
                cell.hyperlink = Hyperlink(cell.coordinate, target=page, location=anchor)
                cell.value = "open"
                cell.font = Font(color="0072B2", underline="single")
        sheet.row_dimensions[number].height = _height(row, columns)
    sheet.freeze_panes = "C2"
    sheet.auto_filter.ref = sheet.dimensions
