"""From a download of submissions to grades and feedback."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from classroom.autograding import autograde
from classroom.course import SOURCES, Course, read_notebook
from classroom.feedback import write_feedback
from classroom.marking import write_marking_pages
from classroom.migration import upgrade
from classroom.platforms import CANVAS, MOODLE
from classroom.records import Record, find_record, load_records, take_in
from classroom.results import Result, load_result
from classroom.rosters import Roster, load_rosters, read_roster
from classroom.sandbox import Sandbox
from classroom.sheets import load_marked_answers, read_marks, write_grades, write_marks
from classroom.stored import LATE_PENALTIES, read_stored, write_stored
from classroom.submissions import UNKNOWN, Submission, find_submissions, main_assignment
from classroom.uploads import match_roster, write_upload

OLDER = "An older version is in this download, and was passed over. ROLLBACK=yes makes it count."
RENAME = "give each a plain name, in a folder of its student's own, and grade again"


@dataclass
class Options:
    """What a teacher can set. `python -m classroom grade --help` explains each."""

    roster: Path | None = None
    column: str = ""
    late_penalty: float | None = None
    reveal: str = ""
    rollback: bool = False
    sandbox: bool = True
    time_limit: int = 60


def grade(course: Course, download: Path | None, options: Options) -> list[Result]:
    """Grade what is new in a folder or zip, take in the teacher's marks, and write every report."""
    # Everything is opened first, so that bad input stops the run before any work is taken in.
    reveal = course.select(options.reveal)
    _check(course, download, options)
    submissions = _submissions(course, download) if download else []
    rosters = load_rosters(course) | _new_roster(submissions, options)
    penalties = _penalties(course, submissions, options.late_penalty)
    private = [SOURCES.parents[1], course.folder, *([download.resolve()] if download else [])]
    sandbox = Sandbox(private) if options.sandbox else None
    if sandbox:
        sandbox.check()
    load_marked_answers(course)
    course.gradebook().close()
    upgrade(course)
    records = load_records(course)
    if not submissions and not records:
        raise ValueError("There is nothing to grade. Name a folder or zip with SUBMISSIONS=.")
    _check_senders(submissions, records, rosters)

    for assignment, roster in rosters.items():
        roster.write(course.rosters / f"{assignment}.csv")
    write_stored(course.late_penalties, penalties)
    remarks = _take_in(course, submissions, records, rosters, options.rollback)
    for record in records:
        autograde(course, record, options.time_limit, sandbox)

    # Read last, so that marks saved while the notebooks were running are not overwritten.
    with course.gradebook() as gradebook:
        marked = read_marks(course, gradebook, load_marked_answers(course))
        results = [load_result(course, gradebook, record, marked) for record in records]
    for result in results:
        result.late_percent = penalties.get(result.assignment, 0)
        result.private_notes += dict.fromkeys(note for one, note in remarks if one is result.record)
    results = [result for result in results if result.assignment or result.notes]
    nameless = [one for one in submissions if one.sender.student == UNKNOWN and one.notes]
    results += [Result(UNKNOWN, "", "other file", one.notes) for one in nameless]
    results += _missing(records, rosters)
    results.sort(key=lambda result: (result.student.casefold(), result.student, result.assignment))
    _write_reports(course, results, rosters, reveal)
    return results


def _check(course: Course, download: Path | None, options: Options) -> None:
    if download and not download.exists():
        raise ValueError(f"{download} does not exist. Name a folder or zip with SUBMISSIONS=.")
    if download and course.folder.is_relative_to(download.resolve()):
        raise ValueError(f"{download} contains the course folder. Keep submissions in their own.")
    if options.time_limit < 1:
        raise ValueError(f"The time limit must be at least 1 second, not {options.time_limit}.")


def _submissions(course: Course, download: Path) -> list[Submission]:
    names = course.assignments()
    return find_submissions(
        download, {name: read_notebook(course.notebook("release", name)) for name in names}
    )


def _one_assignment(submissions: list[Submission], option: str) -> str:
    if assignment := main_assignment(submissions):
        return assignment
    raise ValueError(
        f"{option} is for one assignment. With SUBMISSIONS=, name a download that holds at least "
        "twice as many notebooks for it as for any other."
    )


def _new_roster(submissions: list[Submission], options: Options) -> dict[str, Roster]:
    if not options.roster:
        return {}
    assignment = _one_assignment(submissions, "ROSTER")
    roster = read_roster(options.roster, assignment, options.column)
    if not any(roster.find(one.sender) for one in submissions if one.assignment == assignment):
        raise ValueError(
            f"Nobody who sent {assignment} is in {options.roster}. It may be for another class "
            "or, if it is Moodle's, for another assignment."
        )
    # Lateness goes with the version, so that an old worksheet cannot excuse a late resubmission.
    for one in submissions:
        if (person := roster.find(one.sender)) and person.late is not None:
            one.sender = replace(one.sender, late=person.late)
    return {assignment: roster}


def _penalties(
    course: Course, submissions: list[Submission], percent: float | None
) -> dict[str, float]:
    path = course.late_penalties
    penalties = read_stored(path, LATE_PENALTIES) if path.exists() else {}
    if percent is not None:
        if not 0 <= percent <= 100:
            raise ValueError(f"The late penalty is a percentage from 0 to 100, not {percent:g}.")
        penalties[_one_assignment(submissions, "LATE_PENALTY")] = percent
    return penalties


def _check_senders(
    submissions: list[Submission], records: list[Record], rosters: dict[str, Roster]
) -> None:
    """Stop if what reads as one Canvas student may be a prefix that several students share.

    Nothing in hw_2_1234_name.ipynb tells which it is. A roster does, and so does a classmate with
    another name and number.
    """
    sent = [file for one in submissions for file in one.chosen_from]
    known: list[Submission | Record] = [*records, *sent]
    known = [one for one in known if one.assignment and one.sender.platform == CANVAS]
    for student, who in {one.sender.student: one.sender for one in sent}.items():
        theirs = [one for one in known if one.sender.student == student]
        assignments = {one.assignment for one in theirs}
        has_classmate = any(
            one.sender.name != who.name and one.sender.number != who.number
            for one in known
            if one.assignment in assignments
        )
        if has_classmate or any(roster.find(who) for roster in rosters.values()):
            continue
        # What the student called the file, without the assignment or the count on a second copy.
        added = r"^.+?_\d+_\d+_|(-\d| ?\(\d\))?\.\w+$"
        if len({re.sub(added, "", one.sent_as).replace(one.assignment, "") for one in theirs}) > 1:
            raise ValueError(
                f"{', '.join(sorted({one.file for one in theirs}))} read as Canvas's names for one "
                f"student, {student}, but may be several students' files. Nothing was graded. "
                f"If they are from Canvas, add ROSTER=. If not, {RENAME}."
            )


def _take_in(
    course: Course,
    submissions: list[Submission],
    records: list[Record],
    rosters: dict[str, Roster],
    rollback: bool,
) -> list[tuple[Record, str]]:
    """Bring the records up to date. Return notes for the teacher on which files counted."""
    remarks, by_student = [], defaultdict(list)
    for one in submissions:
        if one.assignment:
            record = find_record(one, records, rosters)
            listed = any(roster.find(one.sender) for roster in rosters.values())
            names = {record.file, *(file.file for file in one.chosen_from)}
            notebooks = sorted(name for name in names if ".ipynb" in name.lower())
            if len(notebooks) > 1 and one.sender.platform in ("", CANVAS) and not listed:
                merged = f"{', '.join(notebooks)} were taken as one student's."
                remarks.append((record, f"{merged} If they are not, {RENAME}."))
            if not take_in(course, record, one, rollback=rollback):
                remarks.append((record, OLDER))
        if one.sender.student != UNKNOWN:
            by_student[one.sender.student].append(one)

    # Students with stray files or an empty folder stay on the sheet after the download has gone.
    for files in by_student.values():
        others = [one for one in files if not one.assignment]
        record = find_record(replace(files[0], assignment=""), records, rosters)
        record.sent_as, record.notes = files[0].sent_as, [n for one in others for n in one.notes]
        if others:
            record.save(course)
        else:
            record.path(course).unlink(missing_ok=True)
            records.remove(record)
    return remarks


def _missing(records: list[Record], rosters: dict[str, Roster]) -> list[Result]:
    """A line for each assignment that somebody handed in and this student did not."""

    def identity(record: Record) -> str:
        """Moodle numbers its students afresh for each assignment, so only a name carries over."""
        return record.sender.name if record.sender.platform == MOODLE else record.student

    lines = []
    for assignment in {record.assignment for record in records} - {""}:
        sent = [record for record in records if record.assignment == assignment]
        if roster := rosters.get(assignment):
            absent = {person.number: person.student for person in roster.people}
            for record in records:
                if (person := roster.find(record.sender)) and person.number in absent:
                    absent[person.number] = record.student
                    if record.assignment == assignment:
                        del absent[person.number]
        else:
            absent = {identity(record): record.student for record in records}
            for record in sent:
                absent.pop(identity(record), None)
        lines += [Result(student, assignment, "missing") for student in absent.values()]
    return lines


def _write_reports(
    course: Course, results: list[Result], rosters: dict[str, Roster], reveal: list[str]
) -> None:
    matches = {name: match_roster(roster, name, results) for name, roster in rosters.items()}
    write_marks(course, results)
    for name, roster in rosters.items():
        write_upload(course, name, roster, matches[name], reveal)
    write_grades(course, results)
    write_feedback(course, results, reveal)
    write_marking_pages(course, results)
