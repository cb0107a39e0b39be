"""What is known about each student's work: its scores, and our notes on the files."""

from dataclasses import dataclass, field
from itertools import takewhile

from nbformat import NotebookNode
from nbgrader.utils import determine_grade

from classroom.course import Course, cell_name, digest, read_notebook, student_id
from classroom.marks import Mark, Marks
from classroom.questions import Question, load_questions
from classroom.records import Record
from classroom.repair import version_of
from classroom.rosters import Person


@dataclass
class Answer:
    """A student's answer to one question. Its `score` is None until the teacher has marked it."""

    question: Question
    automatic: float | None
    mark: Mark
    cells: list[NotebookNode]  # of an answer to be marked by hand
    digest: str = ""

    @property
    def changed(self) -> bool:
        """Whether the work has changed since the teacher marked it."""
        judged = self.mark.points is not None or bool(self.mark.comment)
        return judged and self.mark.work not in ("", self.digest)

    @property
    def too_high(self) -> bool:
        """Whether the question's points were lowered below its mark."""
        return (self.mark.points or 0) > self.question.points

    @property
    def score(self) -> float | None:
        score = self.automatic if self.mark.points is None else self.mark.points
        return None if self.too_high else score

    @property
    def text(self) -> str:
        return "\n\n".join(cell.source for cell in self.cells).strip()


@dataclass
class Result:
    """One line of the grade sheet."""

    student: str
    record: Record  # a blank one, if nothing was sent
    status: str  # complete, pending, recheck, not graded, missing or other file
    notes: list[str] = field(default_factory=list)
    private_notes: list[str] = field(default_factory=list)  # for the teacher alone
    answers: list[Answer] = field(default_factory=list)
    notebook: NotebookNode | None = None
    person: Person | None = None
    late_percent: float = 0

    @property
    def assignment(self) -> str:
        return self.record.assignment

    def points(self, *, by_hand: bool) -> float | None:
        """Points for the tests or for the marked answers; None while any of them is unknown."""
        scores = [answer.score for answer in self.answers if answer.question.by_hand == by_hand]
        if not self.answers or self.status == "not graded" or None in scores:
            return None
        return sum(score or 0.0 for score in scores)

    @property
    def penalty(self) -> float:
        return bool(self.record.late) * self.late_percent / 100 * (self.out_of or 0)

    @property
    def total(self) -> float | None:
        tests, answers = self.points(by_hand=False), self.points(by_hand=True)
        return (
            None if tests is None or answers is None else max(tests + answers - self.penalty, 0.0)
        )

    @property
    def out_of(self) -> float | None:
        return sum(answer.question.points for answer in self.answers) or None


def load_result(course: Course, record: Record, marks: Marks) -> Result:
    status = "not graded" if record.assignment else "other file"
    result = Result(
        record.student,
        record,
        status,
        record.notes + record.run_notes,
        late_percent=marks.late_penalties.get(record.assignment, 0),
    )
    if not record.graded:
        return result

    notebook = result.notebook = read_notebook(record.notebook(course, "autograded"))
    places = {cell_name(cell): place for place, cell in enumerate(notebook.cells)}
    # nbgrader gives an untouched answer zero, but the answer may be in a cell the student added.
    added_cells = any(cell.source.strip() and not cell_name(cell) for cell in notebook.cells)
    all_code = version_of(notebook, code_only=True)

    for name, question in load_questions(course, record.assignment).items():
        cell, by_hand = notebook.cells[places[name]], question.by_hand
        answer = Answer(
            question,
            automatic=None if by_hand and added_cells else determine_grade(cell)[0],
            mark=marks.given.get(
                f"{student_id(record.student)}/{record.assignment}/{name}", Mark()
            ),
            cells=_with_added_neighbours(notebook.cells, places[name]) if by_hand else [],
        )
        answer.digest = digest(answer.text) if by_hand else ""
        if cell.cell_type == "code":
            answer.digest += all_code  # a test or a figure depends on the other cells too
        if answer.changed:
            result.private_notes.append(f"The work for {name} changed after marking.")
        if answer.too_high:
            result.private_notes.append(f"The mark for {name} is more than its points.")
        result.answers.append(answer)

    if record.no_work and all(a.mark.points is None or a.changed for a in result.answers):
        result.notes.append("The notebook is the handout, untouched.")
    elif any(answer.score is None and not answer.too_high for answer in result.answers):
        result.status = "pending"
    else:
        result.status = (
            "recheck" if any(a.changed or a.too_high for a in result.answers) else "complete"
        )
    return result


def _with_added_neighbours(cells: list[NotebookNode], index: int) -> list[NotebookNode]:
    before = list(takewhile(lambda cell: not cell_name(cell), reversed(cells[:index])))
    after = list(takewhile(lambda cell: not cell_name(cell), cells[index + 1 :]))
    return [*before[::-1], cells[index], *after]
