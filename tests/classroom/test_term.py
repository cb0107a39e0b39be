"""A term of grading in any order, against a plain model of what each mark should be."""

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from openpyxl import load_workbook

from tests.classroom.conftest import Class
from tests.classroom.platform_files import (
    DRAFT,
    LATE,
    NAMES,
    NOTHING,
    STUDENTS,
    SUBMITTED,
    Canvas,
    Moodle,
    save,
    zipped,
)

PENALTY = 10
assignments = st.sampled_from([1, 2])


@dataclass
class Upload:
    time: int
    status: str
    work: tuple | None  # whether the code is right, and the written answer
    name: str
    content: object


class Term(RuleBasedStateMachine):
    template = None

    @initialize(platform=st.sampled_from([Canvas(), Moodle()]))
    def begin(self, platform):
        self.platform, self.time = platform, 0
        self.school = Class(Path(tempfile.mkdtemp()), self.template)
        self.on_platform = {1: {}, 2: {}}
        self.exports = []
        self.open_workbook = None
        # The model: all that grading has been told, in no order.
        self.seen, self.worksheets, self.marks = {}, {}, {}
        self.points = {1: 4, 2: 4}
        for assignment in NAMES:
            self.submit(3, assignment, (True, "Plain."), "notebook", SUBMITTED)
        self.submit(1, 1, (False, "Plain."), "notebook", SUBMITTED)
        self.grade(0, 0)

    def teardown(self):
        if hasattr(self, "school"):
            shutil.rmtree(self.school.folder)

    def notebook(self, assignment, work):
        if not work:
            return self.school.handout(assignment)
        code = f"def double(x): return {'2 * x' if work[0] else '2'}"
        return self.school.solved(
            assignment, {f"{assignment}-code": code, f"{assignment}-why": work[1]}
        )

    @rule(
        student=st.sampled_from([1, 2]),
        assignment=assignments,
        work=st.tuples(st.booleans(), st.sampled_from(["Plain.", "Better."])),
        form=st.sampled_from(["notebook", "folder", "untouched", "last week's"]),
        status=st.sampled_from([SUBMITTED, LATE, DRAFT]),
        graded_with=st.sampled_from([0, 1, None]),
    )
    def submit(self, student, assignment, work, form, status, graded_with=None):
        """A student sends something, and the teacher downloads the assignment and its roster."""
        self.time += 1
        first = self.on_platform[1].get(student)
        last_week = self.notebook(1, first and first.work)
        work = None if form == "untouched" else work
        name, content = f"{NAMES[assignment]}.ipynb", self.notebook(assignment, work)
        if form == "folder":
            folder = {f"{NAMES[1]}.ipynb": last_week, f"{NAMES[2]}.ipynb": self.notebook(2, None)}
            name, content = "handouts.zip", zipped(folder | {name: content})
        elif (form, student, assignment) == ("last week's", 1, 2):
            name, content, work = f"{NAMES[1]}.ipynb", last_week, None
        if isinstance(self.platform, Canvas) and status == DRAFT:
            status = SUBMITTED
        self.on_platform[assignment][student] = Upload(self.time, status, work, name, content)

        sent = dict(self.on_platform[assignment])
        files = {
            self.platform.file(who, assignment, one.name, one.time, one.status): one.content
            for who, one in sent.items()
        }
        roster = self.platform.roster(assignment, {w: (u.time, u.status) for w, u in sent.items()})
        stem = self.school.folder / str(self.time)
        save(stem.with_suffix(".zip"), zipped(files, time=self.time))
        save(stem.with_suffix(".csv"), roster, self.time)
        self.exports.insert(0, (self.time, assignment, sent, stem))
        if graded_with is not None:  # the new roster, or the one before
            self.grade(0, graded_with)

    @rule(download=st.integers(0, 3), roster=st.integers(0, 3))
    def grade(self, download, roster):
        """Grade a download, new or old, with any of that assignment's rosters."""
        _, assignment, sent, stem = self.exports[download % len(self.exports)]
        rosters = [export for export in self.exports if export[1] == assignment]
        time, _, listed, sheet = rosters[roster % len(rosters)]
        options = [f"{stem}.zip", f"--roster={sheet}.csv", f"--late-penalty={PENALTY}"]
        try:
            self.run(*options)
        except SystemExit as refusal:
            assert "ASSIGNMENT=" in str(refusal)
            assert len(sent) == 2, "two of three students show which assignment it is"
            self.run(*options, f"--assignment={assignment}")
        for student, upload in sent.items():
            self.seen.setdefault((student, assignment), []).append(upload)
        self.worksheets.setdefault(assignment, {})[time] = listed

    @rule(assignment=assignments, points=st.sampled_from([1, 4]))
    def change_points(self, assignment, points):
        self.school.set_points(f"{assignment}-why", points)
        self.points[assignment] = points
        self.run()

    @precondition(lambda self: self.open_workbook)
    @rule()
    def close_workbook(self):
        self.open_workbook = None

    @rule(data=st.data(), sheet=st.sampled_from(["Answers", "Answers", "Tests"]))
    def type_save_and_grade(self, data, sheet):
        """The workbook stays open, so it goes on showing the work as it was."""
        if not self.open_workbook:
            self.open_workbook = load_workbook(self.school.course.marks)
            self.shown = {key: self.counts(*key).work for key in self.seen}
        headings, *rows = self.open_workbook[sheet].rows
        rows = [{h.value: cell for h, cell in zip(headings, row, strict=True)} for row in rows]
        rows = {(row["student"].value, int(row["question"].value[0])): row for row in rows}
        key = data.draw(st.sampled_from(sorted(key for key in self.shown if self.shown[key])))
        row = rows[self.platform.shown(key[0]), key[1]]
        for mark in data.draw(st.lists(st.sampled_from([None, 0, 1, 2]), min_size=1, max_size=3)):
            if mark != row["mark"].value and (mark or 0) <= row["out of"].value:
                row["mark"].value = mark
                self.marks[*key, sheet] = mark, self.shown[key]
                self.open_workbook.save(self.school.course.marks)
                self.run()
                self.only_right_marks_are_uploaded()

    def run(self, *options):
        self.school.grade(*options, "--no-sandbox")

    def counts(self, student, assignment):
        return max(self.seen[student, assignment], key=lambda one: (bool(one.work), one.time))

    def status(self, student, assignment):
        if isinstance(self.platform, Canvas):
            return self.counts(student, assignment).status
        listed = self.worksheets[assignment][max(self.worksheets[assignment])]
        return listed[student].status if student in listed else NOTHING

    def expected(self, student, assignment):
        if (student, assignment) not in self.seen:
            return None
        upload, status = self.counts(student, assignment), self.status(student, assignment)
        mark, marked = self.marks.get((student, assignment, "Answers"), (None, None))
        overruled, tested = self.marks.get((student, assignment, "Tests"), (None, None))
        if not upload.work or status in (DRAFT, NOTHING) or mark is None:
            return None
        right, answer = upload.work
        if marked[1] != answer or mark > self.points[assignment]:
            return None
        if overruled is not None and tested[0] != right:
            return None
        points = mark + (6 * right if overruled is None else overruled)
        percent = 100 * points / (6 + self.points[assignment]) - PENALTY * (status == LATE)
        return round(max(percent, 0), 2)

    @invariant()
    def only_right_marks_are_uploaded(self):
        for assignment in self.worksheets:
            marks = {student: self.expected(student, assignment) for student in STUDENTS}
            finished = {student: mark for student, mark in marks.items() if mark is not None}
            assert self.platform.uploaded(self.school.course, assignment) == finished

    @invariant()
    def each_student_has_one_line_for_each_assignment_graded(self):
        lines = [line for line in self.school.lines() if line["assignment"]]
        assert sorted((n["student"], n["assignment"], n["status"] == "missing") for n in lines) == [
            (self.platform.shown(student), NAMES[number], (student, number) not in self.seen)
            for student in STUDENTS
            for number in sorted(self.worksheets)
        ]

    @invariant()
    def the_latest_work_is_what_the_teacher_sees(self):
        answers = self.school.workbook()
        for student, assignment in self.seen:
            work, status = self.counts(student, assignment).work, self.status(student, assignment)
            line = self.school.grades(str(assignment))[self.platform.shown(student)]
            assert (line["status"] == "not graded") == (not work or status in (DRAFT, NOTHING))
            if line["status"] != "not graded":
                assert answers[line["student"], f"{assignment}-why"]["answer"] == work[1]
                assert bool(line["late"]) == (status == LATE)

    @invariant()
    def every_mark_typed_is_in_the_workbook(self):
        sheets = {sheet: self.school.workbook(sheet) for sheet in {key[2] for key in self.marks}}
        for (student, assignment, sheet), (mark, _) in self.marks.items():
            question = f"{assignment}-{'why' if sheet == 'Answers' else 'test'}"
            assert sheets[sheet][self.platform.shown(student), question]["mark"] == mark


def test_no_mark_is_lost_changed_or_made_up_in_a_term(small_course, no_kernel):
    options = settings(
        max_examples=30,
        stateful_step_count=25,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    with patch.object(Term, "template", small_course):
        run_state_machine_as_test(seed(0)(Term), settings=options)
