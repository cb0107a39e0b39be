"""Run the version of a student's work that counts, with the hidden tests in place."""

import json

from nbformat import NotebookNode
from nbgrader.utils import determine_grade, is_grade, is_locked

from classroom.course import Course, cell_name, digest, read_notebook, write_notebook
from classroom.execution import MOST_STOPS, run_contained
from classroom.mystery import score_ranking
from classroom.records import Record
from classroom.repair import Handout, helpers
from classroom.sandbox import Sandbox

# Errors that need not mean a wrong answer.
CAUSES = {
    **dict.fromkeys(["SyntaxError", "IndentationError", "TabError"], "has a syntax error"),
    "ModuleNotFoundError": "needs a module that is not here: {!r:.200}",
    "FileNotFoundError": "needs a file that is not here: {!r:.200}",
    "StdinNotImplementedError": "calls input(), and nobody is there to answer",
}


def autograde(
    course: Course, record: Record, handout: Handout, time_limit: int, sandbox: Sandbox | None
) -> None:
    """Run the work, unless neither it nor its tests have changed since the last time."""
    submitted = read_notebook(record.notebook(course, "submitted"))
    notebook, _ = handout.repair(submitted.cells)
    notebook.metadata.files = dict(helpers(submitted))
    source = course.notebook("source", record.assignment)
    work = [(cell_name(cell), cell.cell_type, cell.source) for cell in notebook.cells]
    work += helpers(notebook)
    fingerprint = digest(source.read_bytes() + json.dumps(work).encode())
    more_time = time_limit > (record.stopped_at_limit or time_limit)
    lost = record.graded and not record.notebook(course, "autograded").exists()
    if record.fingerprint.startswith(fingerprint) and not more_time and not lost:
        return

    print(f"Running {record.assignment} for {record.student}", flush=True)
    # Saved now, so that a run cut short by Ctrl-C is repeated, not mistaken for a finished one.
    record.graded, record.fingerprint = False, ""
    record.save(course)
    ours = {cell_name(cell): cell for cell in read_notebook(source).cells}
    for cell in notebook.cells:
        if is_locked(cell) and cell.cell_type == "code":
            cell.source, cell.metadata = (
                ours[cell_name(cell)].source,
                ours[cell_name(cell)].metadata,
            )
    try:
        stopped = run_contained(notebook, time_limit, sandbox)
        score_ranking(notebook, course.mystery)
        for test in filter(is_grade, notebook.cells):
            determine_grade(test)  # it refuses a test that gives itself more than its points
        write_notebook(notebook, record.notebook(course, "autograded"))
        record.graded, record.fingerprint = len(stopped) < MOST_STOPS, fingerprint
        record.run_notes = _notes(notebook, stopped)
        record.stopped_at_limit = time_limit if stopped else None
    except Exception as error:  # the rest of the class is still graded, and this is tried again
        record.run_notes = [f"The notebook could not be run: {error}."]
    record.save(course)


def _notes(notebook: NotebookNode, stopped: dict[int, str]) -> list[str]:
    causes = {place: f"{cause}, and was skipped" for place, cause in stopped.items()} | {
        place: CAUSES[output.ename].format(output.evalue)
        for place, cell in enumerate(notebook.cells)
        for output in cell.get("outputs", [])
        if output.get("ename") in CAUSES
    }
    return [
        f"Cell {cell_name(notebook.cells[place]) or f'number {place + 1}'} {cause}."
        for place, cause in causes.items()
    ]
