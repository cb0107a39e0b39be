"""From a download of submissions to grades and feedback."""

import re
from dataclasses import replace
from pathlib import Path

from more_itertools import map_reduce

from classroom.autograding import autograde
from classroom.course import SOURCES, Course, read_notebook
from classroom.feedback import write_feedback
from classroom.handouts import check_cells
from classroom.marking import write_marking_pages
from classroom.marks import load_marks, read_workbook
from classroom.migration import upgrade
from classroom.records import Record, load_records, take_in
from classroom.repair import Handout
from classroom.results import Result, load_result
from classroom.rosters import Roster, load_rosters, read_roster
from classroom.sandbox import Sandbox
from classroom.sheets import write_grades, write_marks
from classroom.sorting import sort_files
from classroom.students import check_senders, find_record, match_students, missing
from classroom.submissions import UNKNOWN, Submission, read_download
from classroom.uploads import write_upload


def grade(
    course: Course,
    download: Path | None,
    *,
    assignment: str,
    roster: Path | None,
    column: str,
    late_penalty: float | None,
    reveal: str,
    rollback: bool,
    sandbox: bool,
    time_limit: int,
) -> list[Result]:
    """Grade what is new in a folder or zip, take in the teacher's marks, and write every report.

    `python -m classroom grade --help` explains the options.
    """
    # Everything is opened first, so that bad input stops the run before any work is taken in.
    revealed, wanted = course.select(reveal), course.select(assignment, "ASSIGNMENT=2")
    _check(course, download, time_limit, late_penalty or 0)
    private = [SOURCES.parents[1], course.folder, *([download.resolve()] if download else [])]
    confinement = Sandbox(private) if sandbox else None
    upgrade(course)
    records, marks, rosters = load_records(course), load_marks(course), load_rosters(course)
    handouts = {name: Handout(course, name) for name in course.assignments()}
    files = read_download(download, handouts) if download else []
    submissions = sort_files(files, records, set(wanted))
    if not submissions and not records:
        raise ValueError("There is nothing to grade. Name a folder or zip with SUBMISSIONS=.")
    if late_penalty is not None:
        marks.late_penalties[_one_assignment(submissions, "LATE_PENALTY")] = late_penalty
    if roster:
        _add_roster(roster, column, submissions, rosters, marks.roster_dates)
    check_senders(files, records, rosters)

    for name, kept in rosters.items():
        kept.write(course.rosters / f"{name}.csv", kept.rows)
    marks.save(course)
    remarks = _take_in(course, submissions, records, rosters, rollback)
    for record in filter(lambda record: record.readable, records):
        autograde(course, record, handouts[record.assignment], time_limit, confinement)

    # Read last, so that marks saved while the notebooks were running are not overwritten.
    read_workbook(course, marks)
    results = [load_result(course, record, marks) for record in records]
    match_students(results, rosters)
    for result in results:
        result.private_notes += [note for one, note in remarks if one is result.record]
        _apply_worksheet(course, result)
    results += missing(results, rosters)
    if nameless := [note for one in submissions if one.student == UNKNOWN for note in one.notes]:
        results.append(Result(UNKNOWN, Record(UNKNOWN, ""), "other file", nameless))
    results = [result for result in results if result.assignment or result.notes]
    results.sort(key=lambda result: (result.student.casefold(), result.student, result.assignment))

    write_marks(course, results, marks)
    for name, kept in rosters.items():
        write_upload(course, name, kept, results, revealed)
    write_grades(course, results)
    write_feedback(course, results, revealed)
    write_marking_pages(course, results)
    return results


def _check(course: Course, download: Path | None, time_limit: int, percent: float) -> None:
    if download and not download.exists():
        raise ValueError(f"{download} does not exist. Name a folder or zip with SUBMISSIONS=.")
    if download and course.folder.is_relative_to(download.resolve()):
        raise ValueError(f"{download} contains the course folder. Keep submissions in their own.")
    if time_limit < 1:
        raise ValueError(f"The time limit must be at least 1 second, not {time_limit}.")
    if not 0 <= percent <= 100:
        raise ValueError(f"The late penalty is a percentage from 0 to 100, not {percent:g}.")
    for name in course.assignments():
        check_cells(course, name, read_notebook(course.notebook("source", name)))


def _one_assignment(submissions: list[Submission], option: str) -> str:
    if len(names := {one.assignment for one in submissions} - {""}) == 1:
        return names.pop()
    raise ValueError(
        f"{option} is for one assignment. Name its download with SUBMISSIONS= and, if that holds "
        "several, add its number, as in ASSIGNMENT=2."
    )


def _add_roster(
    path: Path,
    column: str,
    submissions: list[Submission],
    rosters: dict[str, Roster],
    dates: dict[str, float],
) -> None:
    """Put a roster in `rosters`, with its date, unless a later one of these students is there."""
    assignment = _one_assignment(submissions, "ROSTER")
    roster, date = read_roster(path, assignment, column), path.stat().st_mtime
    if not any(roster.find(one.sender) for one in submissions if one.assignment == assignment):
        raise ValueError(
            f"Nobody who sent {assignment} is in {path}. It may be for another class "
            "or, if it is Moodle's, for another assignment."
        )
    before = rosters.get(assignment, roster)
    numbers = {person.student: person.number for person in before.people}
    if any(numbers.get(one.student, one.number) != one.number for one in roster.people):
        raise ValueError(
            f"{path} is for another of Moodle's assignments than the last worksheet for "
            f"{assignment}. Add the right number, as in ASSIGNMENT=2. If the last was the wrong "
            f"one, remove {assignment}.csv from the course's folder rosters."
        )
    lead = roster.resubmissions_since(before) or date - dates.get(assignment, 0)
    if lead >= 0 or before is roster or not any(one.student in numbers for one in roster.people):
        rosters[assignment], dates[assignment] = roster, date
    else:
        print(f"{path} is older than the last roster for {assignment}, and was passed over.")


def _take_in(
    course: Course,
    submissions: list[Submission],
    records: list[Record],
    rosters: dict[str, Roster],
    rollback: bool,
) -> list[tuple[Record, str]]:
    """Bring the records up to date. Return notes on which files counted, for each record."""
    remarks = []
    for one in filter(lambda one: one.assignment, submissions):
        record = find_record(one, records, rosters)
        remarks += [(record, note) for note in take_in(course, record, one, rollback)]

    # Students with stray files or an empty folder stay on the sheet after the download has gone.
    named = [one for one in submissions if one.student != UNKNOWN]
    for files in map_reduce(named, lambda one: one.student).values():
        record = find_record(replace(files[0], assignment=""), records, rosters)
        record.sent_as = files[0].sent_as
        record.notes = [note for one in files if not one.assignment for note in one.notes]
        record.save(course)
    return remarks


def _apply_worksheet(course: Course, result: Result) -> None:
    """Moodle's worksheet says whether a student's last file was submitted, and in time."""
    record = result.record
    status = result.person.status if result.person and not record.rolled_back else ""
    if status.startswith("Submitted"):
        record.late = bool(re.search(r" late\b", status))
        record.save(course)
    elif status.startswith(("Draft", "No submission")) and record.from_platform:
        result.status = "not graded"
        result.notes.append(f"Moodle's worksheet says '{status}'.")
