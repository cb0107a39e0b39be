"""From a folder of submissions to grades and feedback."""

import hashlib
import json
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.converters import Autograde
from nbgrader.preprocessors import CheckCellMetadata, LimitOutput, SaveAutoGrades

from classroom.course import (
    ASSIGNMENTS,
    Course,
    cell_name,
    read_notebook,
    run_nbgrader,
    write_notebook,
)
from classroom.execution import ContainedRun
from classroom.feedback import write_feedback
from classroom.repair import repair
from classroom.results import Record, Result, load_records, load_result
from classroom.sheets import load_marked_answers, read_marks, write_grades, write_marks
from classroom.submissions import UNKNOWN, Submission, find_submissions, student_id

TIME_LIMIT = 60


def grade(
    course: Course, folder: Path, *, time_limit: int = TIME_LIMIT, reveal: bool = False
) -> list[Result]:
    """Grade what is new in `folder`, take in the teacher's marks, and write every report.

    Parameters
    ----------
    time_limit
        Seconds that one cell may run.
    reveal
        Whether feedback shows the hidden tests, the capstone's answer among them.
    """
    folder = Path(folder).resolve()
    _check(course, folder, time_limit)
    # Opened first, so that a damaged or newer file stops the run before anything is written.
    records, marked_answers = load_records(course), load_marked_answers(course)
    course.gradebook().close()
    handouts = {
        name: read_notebook(course.notebook("release", name))
        for name in ASSIGNMENTS
        if course.notebook("release", name).exists()
    }
    submissions, students = find_submissions(folder, handouts)
    if not submissions and not records:
        raise ValueError(f"{folder} holds no submissions.")

    strays = []
    for one in submissions:
        if not one.assignment:
            status = "not graded" if one.file.suffix == ".ipynb" else "other file"
            strays.append(Result(one.student, "", status, one.notes))
            continue
        key = one.student, one.assignment
        records[key] = _grade_one(
            course, one, handouts[one.assignment], records.get(key), time_limit
        )
        records[key].save(course)

    # Read last, so that marks saved while the notebooks were running are not overwritten.
    with course.gradebook() as gradebook:
        marked_answers = read_marks(course, gradebook, marked_answers)
        results = [load_result(course, gradebook, record) for record in records.values()]
    results += strays + _missing(results, students)
    results.sort(key=lambda result: (result.student.casefold(), result.student, result.assignment))

    write_marks(course, results, marked_answers)
    write_grades(course, results)
    write_feedback(course, results, reveal=reveal)
    return results


def _check(course: Course, folder: Path, time_limit: int) -> None:
    if not course.editions.exists():
        raise ValueError(f"{course.folder} holds no class yet. Run `make assignments` first.")
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder. Name yours with SUBMISSIONS=, unzipped.")
    if course.folder.is_relative_to(folder):
        raise ValueError(f"{folder} contains the course folder. Keep submissions in their own.")
    if time_limit < 1:
        raise ValueError(f"The time limit must be at least 1 second, not {time_limit}.")


def _grade_one(
    course: Course, one: Submission, handout: NotebookNode, earlier: Record | None, time_limit: int
) -> Record:
    record = Record(one.student, one.assignment, str(one.file), one.notes)
    if not one.cells:
        return record
    editions = map(read_notebook, (course.editions / one.assignment).glob("*.ipynb"))
    notebook, repairs = repair(one.cells, handout, editions)
    record.notes += repairs

    source = course.notebook("source", one.assignment).read_bytes()
    work = json.dumps([(cell_name(cell), cell.cell_type, cell.source) for cell in notebook.cells])
    record.fingerprint = hashlib.sha256(source + work.encode()).hexdigest()
    who = student_id(one.student)
    autograded = course.notebook("autograded", one.assignment, who)
    if earlier and earlier.graded and earlier.fingerprint == record.fingerprint:
        more_time = time_limit > (earlier.stopped_at_limit or time_limit)
        if autograded.exists() and not more_time:
            earlier.file, earlier.notes = record.file, record.notes
            return earlier

    print(f"Running {one.assignment} for {one.student}", flush=True)
    # Saved now, so that a run cut short by Ctrl-C is repeated, not mistaken for a finished one.
    Record(one.student, one.assignment, record.file, ["Grading was interrupted."]).save(course)
    write_notebook(notebook, course.notebook("submitted", one.assignment, who))
    run = ContainedRun(time_limit)
    steps = [run, LimitOutput, SaveAutoGrades, CheckCellMetadata]
    try:
        directory = course.directory(one.assignment, who)
        run_nbgrader(Autograde(directory, force=True, autograde_preprocessors=steps))
    except ValueError as error:
        record.run_notes = [*run.notes, f"{error}."]
        return record
    record.graded = True
    record.run_notes = run.notes + _syntax_errors(read_notebook(autograded))
    record.stopped_at_limit = time_limit if run.stopped else None
    return record


def _syntax_errors(notebook: NotebookNode) -> list[str]:
    return [
        f"Cell {cell_name(cell) or f'number {number}'} has a syntax error."
        for number, cell in enumerate(notebook.cells, start=1)
        for output in cell.get("outputs", [])
        if output.get("ename") in ("SyntaxError", "IndentationError", "TabError")
    ]


def _missing(results: list[Result], students: set[str]) -> list[Result]:
    """A line for each assignment that somebody handed in and this student did not."""
    handed_in = {(result.student, result.assignment) for result in results}
    return [
        Result(student, assignment, "missing")
        for student in students | {result.student for result in results}
        for assignment in {result.assignment for result in results}
        if student != UNKNOWN and (student, assignment) not in handed_in
    ]
