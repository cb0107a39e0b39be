"""The roster's rows that have a mark, and the zip of feedback, as the platform takes them back.

The names follow `infer_comment_context_from_filename` in Canvas's Assignment model, and Moodle's
mod/assign/feedback/file/importziplib.php.
"""

import io
import re
from zipfile import ZIP_DEFLATED, ZipFile

import nbformat
from nbformat.v4 import new_code_cell, new_notebook, new_output

from classroom.course import Course
from classroom.feedback import feedback
from classroom.pages import page
from classroom.platforms import CANVAS, MOODLE
from classroom.results import Result
from classroom.rosters import Person, Roster, as_number


def write_upload(
    course: Course, assignment: str, roster: Roster, results: list[Result], reveal: list[str]
) -> None:
    folder = course.upload / assignment
    matches = [(one.person, one) for one in results if one.person and one.assignment == assignment]
    # Canvas takes a blank for a change, and would erase whatever was entered since the export.
    rows = [row for row in roster.rows if all(row is not one.row for one in roster.people)]
    for person, result in matches:
        if mark := _mark(roster, person, result):
            rows.append([*person.row[: roster.column], mark, *person.row[roster.column + 1 :]])
    roster.write(folder / "grades.csv", rows)
    with ZipFile(folder / "feedback.zip", "w", ZIP_DEFLATED) as archive:
        for person, result in matches:
            body = feedback(course, result, reveal).encode(errors="replace").decode()
            if roster.platform == MOODLE:
                name = re.sub(r"[_/\\]", " ", person.name)
                theirs = f"{name}_{person.number}_assignsubmission_file_"
                archive.writestr(f"{theirs}/{assignment}.html", page(assignment, body))
            elif packed := _for_canvas(result, body):
                archive.writestr(result.record.sent_as, packed)
            else:
                result.private_notes.append("Canvas has no notebook or zip to attach feedback to.")


def _mark(roster: Roster, person: Person, result: Result) -> str:
    """On the platform's scale. Empty if there is none to upload."""
    exported = person.row[roster.column].strip()
    if result.status != "complete" or result.total is None or not result.out_of:
        return ""
    if exported.upper() in ("EX", "N/A"):
        result.private_notes.append(f"The roster says {exported}, which is kept.")
        return ""
    mark = round(result.total * roster.out_of / result.out_of, 2)
    if exported and as_number(exported) != mark:
        result.private_notes.append(f"The upload changes {exported} to {mark:g}.")
    return f"{mark:.2f}"


def _for_canvas(result: Result, body: str) -> bytes | str:
    """Canvas hands feedback back under the name of the student's own file, so it must be one."""
    name = result.record.sent_as.lower() if result.record.sender.platform == CANVAS else ""
    if name.endswith(".ipynb"):
        # The formulas are black, whatever Jupyter's theme.
        paper = f'<div style="background-color: white; color: black; padding: 1em">{body}</div>'
        shown = new_output("display_data", {"text/html": paper})
        cell = new_code_cell("# Your feedback. Running this cell clears it.", outputs=[shown])
        kernel = {"name": "python3", "display_name": "Python 3"}
        return str(nbformat.writes(new_notebook(cells=[cell], metadata={"kernelspec": kernel})))
    if name.endswith(".zip"):
        with ZipFile(packed := io.BytesIO(), "w") as archive:
            archive.writestr(f"{result.assignment}.html", page(result.assignment, body))
        return packed.getvalue()
    return ""
