"""One page of feedback for each submission.

nbgrader's own pages print the hidden tests, show unmarked answers as zero, and run any script
in a student's output. These hold only text, formulas and figures, and need no network.
"""

from base64 import b64encode
from html import escape

from nbformat import NotebookNode
from nbgrader.utils import is_locked

from classroom.course import Course, cell_name
from classroom.prose import typeset
from classroom.results import Question, Result
from classroom.submissions import student_id

VISIBLE_PASSED = "Visible checks passed."  # every test cell prints this before its hidden part
LONGEST_OUTPUT = 3000
FIGURE_TYPES = ("image/png", "image/jpeg", "image/svg+xml")
STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 50rem; margin: 2rem auto; padding: 0 1rem }
pre { background: #f4f4f4; padding: .7rem; white-space: pre-wrap; overflow-wrap: anywhere }
pre { font-size: .85rem }
pre.output { background: none; border-left: 3px solid #ccc }
.answer, .comment { border-left: 3px solid #0072b2; padding-left: .7rem; overflow: auto hidden }
.comment, code { white-space: pre-wrap }
.comment { border-color: #e69f00 } img { max-width: 100% } td { padding-right: 2rem }
"""


def write_feedback(course: Course, results: list[Result], *, reveal: bool) -> None:
    for stale in course.feedback.glob("*/*.html"):
        stale.unlink()
    for result in results:
        if result.assignment and result.status != "missing":
            path = course.feedback / student_id(result.student) / f"{result.assignment}.html"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(_page(result, reveal), encoding="utf-8", errors="replace")


def _page(result: Result, reveal: bool) -> str:
    title = escape(f"{result.assignment}: {result.student}")
    if result.total is not None:
        summary = f"Total: {result.total:g} of {result.out_of:g}."
    elif result.questions:
        summary = "The total is pending: some answers have not been marked yet."
    else:
        summary = "This submission could not be graded. That is not a score of zero."
    rows = [f"<tr><td>{escape(q.name)}<td>{_score(q)}" for q in result.questions]
    parts = [
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>',
        f'<meta name="viewport" content="width=device-width"><style>{STYLE}</style>',
        f"<h1>{title}</h1><p><strong>{summary}</strong></p>",
        *(f"<p>Note: {escape(note)}</p>" for note in result.notes),
        f"<table>{''.join(rows)}</table>",
    ]
    questions = {question.name: question for question in result.questions}
    for cell in result.notebook.cells if result.notebook else []:
        question = questions.get(cell_name(cell))
        if question:
            parts.append(f"<p><strong>{escape(question.name)}: {_score(question)}</strong></p>")
        if not is_locked(cell):
            parts.append(_work(cell))
        elif question:
            parts.append(_test(cell, reveal))
        elif cell.cell_type == "markdown" and cell.source.startswith("## "):
            parts.append(f"<h2>{escape(cell.source.splitlines()[0].removeprefix('## '))}</h2>")
        if question and question.comment:
            parts.append(f'<p class="comment">Comment: {escape(question.comment)}</p>')
    return "\n".join(parts)


def _score(question: Question) -> str:
    score = "pending, out" if question.score is None else f"{question.score:g}"
    return f"{score} of {question.out_of:g}"


def _work(cell: NotebookNode) -> str:
    if cell.cell_type != "code":
        return f'<div class="answer">{typeset(cell.source)}</div>'
    parts = [f"<pre>{escape(cell.source)}</pre>"]
    for output in cell.outputs:
        data = output.get("data", {})
        if kind := next((kind for kind in FIGURE_TYPES if kind in data), None):
            parts.append(_figure(kind, data[kind]))
        elif output.output_type == "error":
            parts.append(_output(f"{output.ename}: {output.evalue}"))
        else:
            parts.append(_output(output.get("text") or data.get("text/plain", "")))
    return "".join(parts)


def _figure(kind: str, image: str) -> str:
    if kind == "image/svg+xml":  # inside <img>, an SVG runs no script and fetches nothing
        image = b64encode(image.encode(errors="replace")).decode()
    return f'<img alt="Your figure" src="data:{kind};base64,{escape(image)}">'


def _test(cell: NotebookNode, reveal: bool) -> str:
    """Say how a test went. What it printed is left out, for that may show hidden inputs."""
    errors = [output for output in cell.outputs if output.output_type == "error"]
    in_hidden_part = any(VISIBLE_PASSED in output.get("text", "") for output in cell.outputs)
    if not errors:
        verdict = "All tests passed."
    elif in_hidden_part and not reveal:
        verdict = "The visible checks passed, but a hidden test failed."
    else:
        verdict = f"{errors[0].ename}: {errors[0].evalue}"
    return (f"<pre>{escape(cell.source)}</pre>" if reveal else "") + _output(verdict)


def _output(text: str) -> str:
    ending = " ..." if len(text) > LONGEST_OUTPUT else ""
    return f'<pre class="output">{escape(text[:LONGEST_OUTPUT])}{ending}</pre>'
