"""Bring a course folder from format 1 or 2 to format 3, after copying it.

Both kept the marks in nbgrader's gradebook. Format 1 also lacked who sent each file, which version
counts, and for which code a test or a figure was marked. These are worked out from what it kept.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from classroom.course import Course, digest, read_notebook
from classroom.marks import Mark, Marks, load_marks, read_workbook
from classroom.platforms import sender
from classroom.records import Record, load_records
from classroom.repair import Handout, version_of
from classroom.results import load_result
from classroom.sheets import write_marks
from classroom.stored import FORMAT, read_stored

MARKS_AND_COMMENTS = """
SELECT sent.student_id, assignment.name, cell.name, manual_score, coalesce(manual_comment, '')
FROM grade
JOIN base_cell AS cell ON cell.id = grade.cell_id
JOIN submitted_notebook AS notebook ON notebook.id = grade.notebook_id
JOIN submitted_assignment AS sent ON sent.id = notebook.assignment_id
JOIN assignment ON assignment.id = sent.assignment_id
LEFT JOIN comment ON comment.notebook_id = notebook.id
    AND comment.cell_id IN (SELECT id FROM base_cell WHERE name = cell.name)
"""


def upgrade(course: Course) -> None:
    """Do nothing to a current folder. An upgrade that is cut short can be repeated."""
    records = load_records(course)
    if not (old := [record for record in records if record.format < FORMAT]):
        return
    marks = load_marks(course) if course.stored_marks.exists() else _from_gradebook(course)
    _back_up(course, course.folder / f"backup-format-{old[0].format}")
    read_workbook(course, marks)
    for record in old:
        if record.format == 1:
            _complete_format_1(course, record, marks)
        record.format, record.set_aside, record.no_work = FORMAT, record.replaced, False
        if record.readable:
            notebook = read_notebook(record.notebook(course, "submitted"))
            record.version = version_of(notebook)
            record.no_work = Handout(course, record.assignment).is_untouched(notebook)
    marks.save(course)
    write_marks(course, [load_result(course, record, marks) for record in records], marks)
    for record in old:
        record.save(course)


def _from_gradebook(course: Course) -> Marks:
    path = course.nbgrader / "gradebook.db"
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as gradebook:
            rows = gradebook.execute(MARKS_AND_COMMENTS).fetchall()
    except sqlite3.Error as error:
        raise ValueError(
            f"{path} held the marks, and is lost or damaged ({error}). Restore it from a backup."
        ) from error
    digests = _optional(course.records / "marked-answers.json", dict[str, str])
    given = {
        f"{who}/{assignment}/{question}": Mark(
            points, comment, digests.get(f"{who}/{question}", "")
        )
        for who, assignment, question, points, comment in rows
    }
    penalties = _optional(course.records / "late-penalties.json", dict[str, float])
    return Marks(given, late_penalties=penalties)


def _optional(path: Path, shape: type) -> dict:
    return read_stored(path, shape) if path.exists() else {}


def _back_up(course: Course, backup: Path) -> None:
    print(f"Upgrading {course.folder}. It is copied to {backup} first.")
    if not backup.exists():
        draft = backup.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        shutil.copytree(course.folder, draft, ignore=shutil.ignore_patterns("backup-format-*"))
        draft.rename(backup)


def _complete_format_1(course: Course, record: Record, marks: Marks) -> None:
    file = Path(record.file)
    for part in file.parts:
        if (found := sender(part)) and record.student.startswith(found.name):
            record.sent_as, record.late = part, found.late
    record.date = file.stat().st_mtime if file.exists() else 0
    record.readable = bool(record.fingerprint)
    record.fingerprint = record.fingerprint if record.graded else ""  # so that it is run again
    for answer in load_result(course, record, marks).answers:
        if not answer.question.by_hand or answer.mark.work == digest(answer.text):
            answer.mark.work = answer.digest
