"""The grade sheet, and the workbook in which a teacher enters marks.

Marks live in nbgrader's gradebook. The workbook is a form for editing them: a hidden column
remembers what each row said when it was written, and only what the teacher changed is taken in.
It is a workbook because spreadsheets rewrite a CSV when they save it, turning 007 into 7.
"""

import csv
import hashlib
import json
import re
from typing import Any
from zipfile import BadZipFile

from nbgrader.api import Gradebook
from openpyxl import Workbook, load_workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.worksheet.worksheet import Worksheet

from classroom.course import Course
from classroom.results import Question, Result
from classroom.stored import MARKED_ANSWERS, read_stored, write_stored
from classroom.submissions import student_id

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
}
ANSWERS = {
    "student": 24,
    "question": 22,
    "answer": 80,
    "out of": 9,
    "mark": 9,
    "comment": 40,
    "check": 24,
    "key": 1,
}
TESTS = {"student": 24, "question": 28, "automatic": 12, "out of": 9, "mark": 9, "key": 1}
CHANGED = "The answer changed after you marked it. Look again, then clear this cell."
START_AFRESH = "move the workbook away to get a new one with the marks from the last run."

# "student id/question" -> digest of the answer that the teacher's mark was given for
MarkedAnswers = dict[str, str]


def write_grades(course: Course, results: list[Result]) -> None:
    """Write the CSV. Points that are not known are left empty, never zero."""
    with course.grades.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(GRADES)
        for result in results:
            student, *middle, notes = _grade_row(result)
            writer.writerow([_as_text(student), *middle, _as_text(notes)])


def load_marked_answers(course: Course) -> MarkedAnswers:
    path = course.marked_answers
    return read_stored(path, MARKED_ANSWERS) if path.exists() else {}


def read_marks(course: Course, gradebook: Gradebook, earlier: MarkedAnswers) -> MarkedAnswers:
    """Copy the teacher's edits to the gradebook: all of them, or none if one is invalid."""
    marked = dict(earlier)
    for where, row in _rows(course):
        who, assignment, question, digest, mark, comment = row["key"]
        if (student_id(str(row["student"])), row["question"]) != (who, question):
            raise ValueError(
                f"{where}: the student or question is not the one that this row was written for "
                f"({who}, {question}). Undo the edit, or a sort that left out the hidden column. "
                f"Or {START_AFRESH}"
            )
        if row["mark"] != mark:
            grade = gradebook.find_grade(question, assignment, assignment, who)
            grade.manual_score = _valid_mark(row["mark"], grade.max_score, where)
            grade.needs_manual_grade = grade.manual_score is None and grade.auto_score is None
        typed = "" if row.get("comment") is None else str(row["comment"])
        if typed != comment:
            gradebook.find_comment(question, assignment, assignment, who).manual_comment = typed
        if row["mark"] != mark or not row.get("check"):
            marked[f"{who}/{question}"] = digest
    gradebook.db.commit()
    write_stored(course.marked_answers, marked)
    return marked


def write_marks(course: Course, results: list[Result], marked: MarkedAnswers) -> None:
    """Write the workbook, and add a note to each result whose marked answer has since changed."""
    answers, tests = [], []
    for result in results:
        who = student_id(result.student)
        for question in result.questions:
            digest = hashlib.sha256(question.answer.encode()).hexdigest()[:12]
            marked_digest = marked.get(f"{who}/{question.name}", digest)
            changed = question.mark is not None and marked_digest != digest
            if changed:
                result.notes.append(f"Answer {question.name} changed after it was marked.")
            state = [digest, question.mark, question.comment]
            key = json.dumps([who, result.assignment, question.name, *state])
            row = [result.student, question.name, _shown(question), question.out_of, question.mark]
            if question.by_hand:
                answers.append([*row, question.comment or None, CHANGED if changed else None, key])
            else:
                tests.append([*row, key])

    workbook = Workbook()
    workbook.remove(workbook.worksheets[0])
    # One question at a time, across the class, is the quick and fair way to mark.
    _fill(workbook.create_sheet("Answers"), ANSWERS, sorted(answers, key=lambda row: str(row[1])))
    _fill(workbook.create_sheet("Tests"), TESTS, tests)
    _fill(workbook.create_sheet("Grades"), GRADES, [_grade_row(result) for result in results])
    draft = course.marks.with_suffix(".draft")
    workbook.save(draft)
    draft.replace(course.marks)


def _grade_row(result: Result) -> list[Any]:
    points = [result.points(by_hand=False), result.points(by_hand=True), result.total]
    rounded = [None if value is None else round(value, 2) for value in [*points, result.out_of]]
    return [result.student, result.assignment, result.status, *rounded, " ".join(result.notes)]


def _shown(question: Question) -> str | float | None:
    if not question.by_hand:
        return question.automatic
    return (
        "(no answer: scores 0 unless you mark it)" if question.automatic == 0 else question.answer
    )


def _as_text(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would read as a formula, number or date."""
    month = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ /.-]*\d[\d ,/.-]*"
    converted = not text[:1].isalpha() or re.fullmatch(f"true|false|{month}", text.lower())
    return f"'{text}" if text and converted else text


def _rows(course: Course) -> list[tuple[str, dict[Any, Any]]]:
    if not course.marks.exists():
        return []
    rows = []
    try:
        workbook = load_workbook(course.marks, data_only=True)
        for title, columns in (("Answers", ANSWERS), ("Tests", TESTS)):
            headings, *values = workbook[title].values
            for number, cells in enumerate(values, start=2):
                row = {name: dict(zip(headings, cells, strict=True))[name] for name in columns}
                if row["key"]:
                    row["key"] = json.loads(str(row["key"]))
                    rows.append((f"{course.marks}, sheet {title}, row {number}", row))
    except (BadZipFile, KeyError, ValueError) as error:
        raise ValueError(
            f"{course.marks} is damaged, or has lost a sheet or column ({error}). Mend it, or "
            f"{START_AFRESH}"
        ) from error
    return rows


def _valid_mark(mark: object, out_of: float, where: str) -> float | None:
    if mark is None:
        return None
    if isinstance(mark, bool) or not isinstance(mark, int | float) or not 0 <= mark <= out_of:
        raise ValueError(f"{where}: the mark must be a number from 0 to {out_of:g}, not {mark!r}.")
    return float(mark)


def _fill(sheet: Worksheet, columns: dict[str, int], rows: list[list[Any]]) -> None:
    for number, row in enumerate([list(columns), *rows], start=1):
        for place, (heading, value) in enumerate(zip(columns, row, strict=True), start=1):
            cell = sheet.cell(number, place)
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
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = sheet.dimensions
