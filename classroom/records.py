"""Which version of each student's work counts, and how the latest attempt to grade it went."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

from classroom.course import Course, student_id, write_notebook
from classroom.platforms import Sender, sender
from classroom.stored import FORMAT, read_stored, write_stored
from classroom.submissions import Submission


@dataclass
class Record:
    """Kept between runs. One with no assignment only remembers a student, and their stray files."""

    student: str  # the name that the work is filed under, which never changes
    assignment: str
    file: str = ""
    notes: list[str] = field(default_factory=list)
    readable: bool = False
    no_work: bool = True
    sent_as: str = ""  # the name that a platform gave the file or its folder
    date: float = 0
    late: bool | None = None  # None until a platform says
    version: str = ""
    replaced: list[str] = field(default_factory=list)  # the versions that no longer count
    set_aside: list[str] = field(default_factory=list)  # those of them that the teacher replaced
    rolled_back: bool = False
    graded: bool = False
    run_notes: list[str] = field(default_factory=list)
    fingerprint: str = ""  # of the work and the tests, when they were last run to the end
    stopped_at_limit: int | None = None  # the time limit in force, if any cell was stopped
    format: int = FORMAT  # an earlier one until it is upgraded

    @property
    def sender(self) -> Sender:
        return sender(self.sent_as) or Sender(self.student, self.student)

    @property
    def from_platform(self) -> bool:
        """False if the teacher has put a file of their own choosing in its place."""
        return bool(self.sent_as) and self.sent_as in self.file

    def notebook(self, course: Course, step: str) -> Path:
        return course.notebook(step, self.assignment, student_id(self.student))

    def path(self, course: Course) -> Path:
        return course.records / student_id(self.student) / f"{self.assignment or 'other'}.json"

    def save(self, course: Course) -> None:
        write_stored(self.path(course), asdict(self))


def load_records(course: Course) -> list[Record]:
    return [read_stored(path, Record) for path in sorted(course.records.glob("*/*.json"))]


def take_in(course: Course, record: Record, one: Submission, rollback: bool) -> list[str]:
    """Make a submission the version that counts, if it should. Return a note on any change.

    The later of two counts, except that work always outranks a file that holds none.
    """
    later, differs = _is_later(one, record), one.version != record.version
    other = record.file if record.file != one.path else "the file of that name"
    if not rollback and not (later if one.no_work == record.no_work else record.no_work):
        if one.sender.upload == record.sender.upload and not record.from_platform:
            record.late = record.late and one.sender.late  # an extension covers the teacher's copy
            record.save(course)
        why = (
            "It holds no work." if one.no_work else "An older version needs ROLLBACK=yes to count."
        )
        return [f"{one.path} was passed over for {other}. {why}"] if differs else []

    remarks = [f"{one.path} replaces {other}."] if differs and record.version else []
    if differs:
        old = [] if record.no_work else [record.version]
        by_teacher = old if rollback or not one.sent_as else []
        record.replaced = sorted({*record.replaced, *old} - {one.version})
        record.set_aside = sorted({*record.set_aside, *by_teacher} - {one.version})
        record.version, record.readable = one.version, bool(one.notebook)
        record.graded, record.run_notes, record.fingerprint = False, [], ""
        if one.notebook:
            write_notebook(one.notebook, record.notebook(course, "submitted"))
    if differs or (one.file.zipped and one.file.date > record.date):
        record.date, record.rolled_back = one.file.date, rollback and not later
    if one.sender.file_number or (one.sent_as and differs):
        record.late = one.sender.late
    record.file, record.notes, record.no_work = one.path, one.notes, one.no_work
    record.sent_as = one.sent_as or record.sent_as
    record.save(course)
    return remarks


def _is_later(one: Submission, record: Record) -> bool:
    new, old = one.sender.file_number, record.sender.file_number
    if one.version in record.set_aside:
        return False
    if new and old:  # an extension makes the same upload on time
        return (new, one.file.date, not one.sender.late) >= (old, record.date, not record.late)
    if one.version in record.replaced:  # it was sent again, unless copying gave it its date
        return one.file.zipped and one.file.date > record.date
    return one.file.date >= record.date
