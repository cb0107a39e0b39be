"""The model answers, run so that they show their figures, and without the hidden tests."""

from pathlib import Path

from nbformat import NotebookNode
from nbgrader.preprocessors import ClearHiddenTests

from classroom.course import Course, read_notebook, write_notebook
from classroom.execution import run_contained
from classroom.questions import without_markers

SECONDS_FOR_A_CELL = 600


def model_answers(course: Course, assignment: str) -> NotebookNode:
    """They are run once, and again whenever the assignment changes."""
    notebook = read_notebook(course.notebook("source", assignment))
    ClearHiddenTests().preprocess(notebook, {})
    for cell in notebook.cells:
        cell.source = without_markers(cell.source)
    path = course.notebook("solved", assignment)
    stored = read_notebook(path) if path.exists() else NotebookNode(cells=[])
    if [cell.source for cell in stored.cells] == [cell.source for cell in notebook.cells]:
        return stored
    run_contained(notebook, SECONDS_FOR_A_CELL, sandbox=None)  # the teacher's own code
    write_notebook(notebook, path)
    return notebook


def write_answers(course: Course, wanted: str) -> list[Path]:
    if not (assignments := course.select(wanted)):
        raise ValueError("Name the assignments whose answers you want, as in REVEAL=1,2.")
    paths = [course.answers / f"{name}-answers.ipynb" for name in assignments]
    for name, path in zip(assignments, paths, strict=True):
        write_notebook(model_answers(course, name), path)
    return paths
