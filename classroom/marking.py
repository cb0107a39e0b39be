"""A page for each question that is marked by hand: the class's answers, beside the model's.

The workbook links to an answer by the question's name and the student's id.
"""

from html import escape

from more_itertools import map_reduce
from nbformat import NotebookNode

from classroom.answers import model_answers
from classroom.course import Course, cell_name, student_id, write_whole
from classroom.pages import page, show_outputs, show_work
from classroom.prose import typeset
from classroom.results import Answer, Result


def write_marking_pages(course: Course, results: list[Result]) -> None:
    pairs = [(one, answer) for one in results for answer in one.answers if answer.question.by_hand]
    models = {name: model_answers(course, name) for name in {one.assignment for one, _ in pairs}}
    by_question = map_reduce(pairs, lambda pair: (pair[0].assignment, pair[1].question.name))
    for (assignment, name), answers in by_question.items():
        question = answers[0][1].question
        model = next(cell for cell in models[assignment].cells if cell_name(cell) == name)
        body = (
            f"<h1>{escape(name)}: {escape(question.title)}</h1>"
            f'<div class="beside"><aside>{typeset(question.text)}'
            f"<h3>Model answer</h3>{_show(model)}</aside>"
            f"<main>{''.join(_section(*pair) for pair in answers)}</main></div>"
        )
        write_whole(course.marking / f"{name}.html", page(name, body))


def _section(result: Result, answer: Answer) -> str:
    """One student's answer, under any figure of theirs that it may refer to."""
    figures = [
        show_outputs(cell)
        for earlier in result.answers[: result.answers.index(answer)]
        if earlier.question.section == answer.question.section
        for cell in earlier.cells
    ]
    work = "".join([*figures, *map(_show, answer.cells)])
    return (
        f'<section id="{student_id(result.student)}">'
        f"<h3>{escape(result.student)}</h3>{work}</section>\n"
    )


def _show(cell: NotebookNode) -> str:
    if cell.cell_type != "code":
        return show_work(cell)
    code = f"<details><summary>Code</summary><pre>{escape(cell.source)}</pre></details>"
    return show_outputs(cell) + code
