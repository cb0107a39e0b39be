"""The teacher's marks and comments, and how they are read from the workbook.

The workbook is a form for editing them. A hidden key says what each row held when it was written,
and only what the teacher has changed is taken in. A workbook left open is saved again with its old
keys, so what was last read under each key is remembered too.
"""

import io
import json
from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

from openpyxl import load_workbook

from classroom.course import Course, digest, student_id, write_whole
from classroom.questions import load_questions
from classroom.stored import read_stored, write_stored

# The columns that every release has written, and needs to read back.
READ = {
    "Answers": ("student", "question", "out of", "mark", "comment", "check", "key"),
    "Tests": ("student", "question", "out of", "mark", "key"),
}
START_AFRESH = "move the workbook away to get a new one with the marks from the last run."


@dataclass
class Mark:
    points: float | None = None
    comment: str = ""
    work: str = ""  # a digest of the work that they were given for


@dataclass
class Marks:
    """All that the teacher has entered, in one file so that it changes all at once."""

    given: dict[str, Mark]  # by "student id/assignment/question"
    last_read: dict[str, list] = field(default_factory=dict)  # by key: when saved, mark, comment
    workbook: str = ""  # a digest of the file, as it was last written or read
    late_penalties: dict[str, float] = field(default_factory=dict)  # by assignment
    roster_dates: dict[str, float] = field(default_factory=dict)

    def save(self, course: Course) -> None:
        self.given = {
            name: m for name, m in self.given.items() if m.points is not None or m.comment
        }
        write_stored(course.stored_marks, asdict(self))


def load_marks(course: Course) -> Marks:
    if course.stored_marks.exists():
        return read_stored(course.stored_marks, Marks)
    if any(course.records.glob("*/*.json")):
        raise ValueError(
            f"{course.stored_marks} held the marks, and is lost. Restore it from a backup."
        )
    return Marks({})


def read_workbook(course: Course, marks: Marks) -> None:
    """Store the teacher's edits: all of them, or none if one is invalid. Then keep their file."""
    content = course.marks.read_bytes() if course.marks.exists() else None
    if content is None or digest(content) == marks.workbook:
        return
    saved, rows = _rows(course, content)
    copies, problems = Counter(row["key"] for row in rows.values()), []
    points = {
        (name, key): question.points
        for name in course.assignments()
        for key, question in load_questions(course, name).items()
    }
    for where, row in rows.items():
        try:
            if not row["key"] or copies[row["key"]] > 1:
                raise ValueError(
                    "its cell in the hidden column is empty, or is in another row too."
                )
            _read_row(row, saved, marks, points)
        except (ValueError, TypeError) as error:
            problems.append(f"\n  {where}: {error}")
    if problems:
        raise ValueError(
            f"Nothing was taken from {course.marks}.{''.join(problems)}\n"
            f"Mend these rows, or {START_AFRESH}"
        )
    marks.workbook = digest(content)
    copy = course.saved_workbooks / f"{saved}-{marks.workbook}.xlsx"
    write_whole(copy, content)
    marks.save(course)
    print(f"Your marks and comments are taken in. Anything else that you typed is kept in {copy}.")


def _read_row(
    row: dict[Any, Any], saved: str, marks: Marks, points: dict[tuple[str, str], float]
) -> None:
    who, assignment, question, work, mark, comment, *more = json.loads(row["key"])
    shown = more[0] if more else who
    if (student_id(str(row["student"])), row["question"]) != (shown, question):
        raise ValueError(
            f"it was written for ({shown}, {question}). "
            "Undo the edit, or a sort that left out the hidden column."
        )
    typed: list[Any] = [row["mark"], "" if row.get("comment") is None else str(row["comment"])]
    last_saved, *last = marks.last_read.get(digest(row["key"]), [saved, mark, comment])
    if typed == [mark, comment] and saved < last_saved:
        return  # this copy is from before the row was filled in
    given = marks.given.setdefault(f"{who}/{assignment}/{question}", Mark())
    if typed[0] != last[0]:
        if typed[0] is None and given.points is not None:
            print(f"Cleared the mark of {given.points:g} for {row['student']} on {question}.")
        # The points may have changed since the row was written.
        out_of = max(float(row["out of"] or 0), points.get((assignment, question), 0))
        if typed[0] is not None and not _is_mark(typed[0], out_of):
            raise ValueError(f"the mark must be a number from 0 to {out_of:g}, not {typed[0]!r}.")
        given.points = None if typed[0] is None else float(typed[0])
    if typed[1] != last[1]:
        given.comment = typed[1]
    if typed[0] != last[0] or not row.get("check"):
        given.work = work
    if typed != last:
        marks.last_read[digest(row["key"])] = [saved, *typed]


def _is_mark(value: Any, out_of: float) -> bool:
    return type(value) in (int, float) and 0 <= value <= out_of


def _rows(course: Course, content: bytes) -> tuple[str, dict[str, dict[Any, Any]]]:
    """When the workbook was saved, and its rows by their place."""
    rows = {}
    try:
        workbook = load_workbook(io.BytesIO(content), data_only=True)
        for title, columns in READ.items():
            headings, *values = workbook[title].values
            for column in columns:
                if headings.count(column) != 1:
                    raise ValueError(f"the sheet {title} needs one column called {column!r}")
            for number, cells in enumerate(values, start=2):
                row = dict(zip(headings, cells, strict=True))
                if row["key"] or row["question"]:
                    rows[f"sheet {title}, row {number}"] = row
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise ValueError(
            f"{course.marks} is damaged, or has lost a sheet or column ({error}). Mend it, or "
            f"{START_AFRESH}"
        ) from error
    return f"{workbook.properties.modified:%Y-%m-%d-%H%M%S}", rows
