"""One page of feedback for each submission.

nbgrader's own pages print the hidden tests, show unmarked answers as zero, and run any script
in a student's output.
"""

from dataclasses import replace
from html import escape

from nbformat import NotebookNode
from nbgrader.utils import is_locked

from classroom.course import Course, cell_name, student_id, write_whole
from classroom.mystery import class_answer
from classroom.pages import page, show_text, show_work
from classroom.prose import typeset
from classroom.results import Answer, Result

VISIBLE_PASSED = "Visible checks passed."  # every test cell prints this before its hidden part


def write_feedback(course: Course, results: list[Result], reveal: list[str]) -> None:
    for stale in course.feedback.glob("*/*.html"):
        stale.unlink()
    for result in results:
        if result.assignment and result.status != "missing":
            path = course.feedback / student_id(result.student) / f"{result.assignment}.html"
            write_whole(path, page(result.assignment, feedback(course, result, reveal)))


def feedback(course: Course, result: Result, reveal: list[str]) -> str:
    """The body of a page. It shows the hidden tests if its assignment is in `reveal`."""
    if result.status == "not graded":
        result = replace(result, answers=[], notebook=None)
    revealed = result.assignment in reveal
    title = result.assignment
    cells = list(result.notebook.cells) if result.notebook else []
    if cells and is_locked(cells[0]) and cells[0].source.startswith("# "):
        title = cells.pop(0).source.splitlines()[0].removeprefix("# ")
    rows = [f"<tr><td>{escape(a.question.title)}<td>{_score(a)}" for a in result.answers]
    parts = [
        f"<h1>{escape(title)}</h1><p>Feedback for {escape(result.student)}</p>",
        f"<p><strong>{_summary(result)}</strong></p>",
        *(f"<p>Note: {escape(note)}</p>" for note in result.notes),
        f"<table>{''.join(rows)}</table>",
    ]
    answers = {answer.question.name: answer for answer in result.answers}
    for cell in cells:
        if not is_locked(cell):
            parts.append(show_work(cell))
        elif cell.cell_type == "markdown":
            parts.append(typeset(cell.source))
        if answer := answers.get(cell_name(cell)):
            parts.append(_verdict(cell, answer, revealed))
    if revealed and any("least_rank_correlation" in cell.metadata for cell in cells):
        parts.append(f"<h2>The true centrality</h2>{show_text(class_answer(course.mystery))}")
    return "\n".join(parts)


def _summary(result: Result) -> str:
    if not result.answers:
        return "This submission could not be graded. That is not a score of zero."
    if result.status != "complete":
        return "The total is pending: some answers have not been marked yet."
    late = f", after {result.penalty:g} off for late work" if result.penalty else ""
    return f"Total: {result.total:g} of {result.out_of:g}{late}."


def _score(answer: Answer) -> str:
    score = "pending, out" if answer.score is None or answer.changed else f"{answer.score:g}"
    return f"{score} of {answer.question.points:g}"


def _verdict(cell: NotebookNode, answer: Answer, revealed: bool) -> str:
    parts = [f"<p><strong>{escape(answer.question.title)}: {_score(answer)}</strong></p>"]
    if not answer.question.by_hand:
        parts.append(_test(cell, answer, revealed))
    if answer.mark.comment and not answer.changed:
        parts.append(f'<div class="comment">{typeset(f"Comment: {answer.mark.comment}")}</div>')
    return "".join(parts)


def _test(cell: NotebookNode, answer: Answer, revealed: bool) -> str:
    """Say how a test went. What it printed is left out, for that may show hidden inputs."""
    errors = [output for output in cell.outputs if output.output_type == "error"]
    in_hidden_part = any(VISIBLE_PASSED in output.get("text", "") for output in cell.outputs)
    parts = [f"<pre>{escape(cell.source)}</pre>"] if revealed else []
    if errors and in_hidden_part:
        hint = f" Hint: {answer.question.hint}" if answer.question.hint else ""
        verdict = f"The visible checks passed, but a hidden test failed.{hint}"
        parts.append(f'<div class="verdict">{typeset(verdict)}</div>')
    if errors and (revealed or not in_hidden_part):
        parts.append(show_text(f"{errors[0].ename}: {errors[0].evalue}"))
    if answer.mark.points is not None and not answer.changed:
        parts.append("<p>Your teacher set this score by hand.</p>")
    return "".join(parts)
