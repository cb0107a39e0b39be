"""What is known about each student's work: nbgrader's scores, and our notes on the files."""

from dataclasses import asdict, dataclass, field
from itertools import takewhile
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.api import Gradebook
from nbgrader.utils import is_grade, is_solution

from classroom.course import Course, cell_name, read_notebook
from classroom.stored import RECORD, read_stored, write_stored
from classroom.submissions import student_id


@dataclass
class Record:
    """How the latest attempt to grade a submission went. Kept between runs."""

    student: str
    assignment: str
    file: str
    notes: list[str]
    graded: bool = False
    run_notes: list[str] = field(default_factory=list)
    fingerprint: str = ""
    stopped_at_limit: int | None = None  # the time limit in force, if any cell was stopped

    def save(self, course: Course) -> None:
        path = course.records / student_id(self.student) / f"{self.assignment}.json"
        write_stored(path, asdict(self))


def load_records(course: Course) -> dict[tuple[str, str], Record]:
    records = [Record(**read_stored(path, RECORD)) for path in course.records.glob("*/*.json")]
    return {(record.student, record.assignment): record for record in records}


@dataclass
class Question:
    """A cell that carries points. Its `score` is None until the teacher has marked it."""

    name: str
    by_hand: bool
    out_of: float
    automatic: float | None
    mark: float | None
    comment: str
    answer: str

    @property
    def score(self) -> float | None:
        return self.automatic if self.mark is None else self.mark


@dataclass
class Result:
    """One line of the grade sheet."""

    student: str
    assignment: str
    status: str  # complete, pending, not graded, missing or other file
    notes: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    notebook: NotebookNode | None = None

    def points(self, *, by_hand: bool) -> float | None:
        """Points for the tests or for the marked answers; None while any of them is unknown."""
        scores = [question.score for question in self.questions if question.by_hand == by_hand]
        if not self.questions or None in scores:
            return None
        return sum(score or 0 for score in scores)

    @property
    def total(self) -> float | None:
        tests, answers = self.points(by_hand=False), self.points(by_hand=True)
        return None if tests is None or answers is None else tests + answers

    @property
    def out_of(self) -> float | None:
        return sum(question.out_of for question in self.questions) or None


def load_result(course: Course, gradebook: Gradebook, record: Record) -> Result:
    notes = record.notes + record.run_notes
    if not Path(record.file).exists():
        notes.append(f"From an earlier run: {Path(record.file).name} has since been moved.")
    if not record.graded:
        return Result(record.student, record.assignment, "not graded", notes)

    who, name = student_id(record.student), record.assignment
    notebook = read_notebook(course.notebook("autograded", name, who))
    submitted = gradebook.find_submission_notebook(name, name, who)
    grades = {grade.name: grade for grade in submitted.grades}
    comments = {comment.name: comment.manual_comment for comment in submitted.comments}
    # nbgrader gives an untouched answer zero, but the answer may be in a cell the student added.
    added_cells = any(cell.source.strip() and not cell_name(cell) for cell in notebook.cells)

    questions = []
    for index, cell in enumerate(notebook.cells):
        if is_grade(cell):
            grade, by_hand = grades[cell_name(cell)], is_solution(cell)
            questions.append(
                Question(
                    name=grade.name,
                    by_hand=by_hand,
                    out_of=grade.max_score,
                    automatic=None if by_hand and added_cells else grade.auto_score,
                    mark=grade.manual_score,
                    comment=comments.get(grade.name) or "",
                    answer=_with_added_neighbours(notebook.cells, index) if by_hand else "",
                )
            )
    status = "pending" if any(question.score is None for question in questions) else "complete"
    return Result(record.student, name, status, notes, questions, notebook)


def _with_added_neighbours(cells: list[NotebookNode], index: int) -> str:
    before = list(takewhile(lambda cell: not cell_name(cell), reversed(cells[:index])))
    after = list(takewhile(lambda cell: not cell_name(cell), cells[index + 1 :]))
    return "\n\n".join(cell.source for cell in [*before[::-1], cells[index], *after]).strip()
