"""Read each file in a download: whose it is, which assignment it holds, and what it imports."""

import json
import re
from base64 import b64encode
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from more_itertools import map_reduce
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader.utils import is_locked

from classroom.course import cell_name, digest
from classroom.downloads import ZIP_ERRORS, File, list_files
from classroom.platforms import Sender, own_name, sender
from classroom.repair import Handout, version_of

UNKNOWN = "(unknown)"


@dataclass(eq=False)
class Submission:
    """A file from a student. With no `notebook`, `notes` says why it is unusable.

    One that has neither an assignment nor a note stands for a student's empty folder.
    """

    sender: Sender
    sent_as: str  # the name that a platform gave the file or its folder, if one did
    download: tuple[str, ...]  # where that name was found
    file: File
    checksum: str = ""
    version: str = ""  # of the work in it or, if that cannot be read, its checksum
    assignment: str = ""  # empty for a file that belongs to no assignment
    notebook: NotebookNode | None = None
    no_work: bool = False  # an untouched handout, or another assignment's notebook
    notes: list[str] = field(default_factory=list)

    @property
    def path(self) -> str:
        return "/".join(self.file.parts)

    @property
    def student(self) -> str:
        return self.sender.student

    @property
    def order(self) -> tuple[int, float]:
        return self.sender.file_number, self.file.date


def read_download(download: Path, handouts: dict[str, Handout]) -> list[Submission]:
    """Every notebook, and each other file that neither serves one nor is zipped with one."""
    files = [Submission(*_origin(file, list(handouts)), file) for file in list_files(download)]
    submissions = []
    for theirs in map_reduce(files, lambda one: (one.download, one.student)).values():
        kept = theirs
        if any(one.file.is_notebook for one in theirs):
            kept = [one for one in theirs if one.file.is_notebook or not _in_own_zip(one)]
        helpers = [file for one in kept for file in _read(one, handouts, theirs)]
        submissions += [one for one in kept if one.file not in helpers]
    return submissions


def _in_own_zip(one: Submission) -> bool:
    return any(part.lower().endswith(".zip") for part in one.file.parts[len(one.download) : -1])


def _origin(file: File, assignments: list[str]) -> tuple[Sender, str, tuple[str, ...]]:
    """The sender, the name that a platform gave, and the folder that holds that name."""
    for place, part in enumerate(file.parts):
        if found := sender(part):
            return found, part, file.parts[:place]
    student = ""
    for place, part in enumerate(file.parts, start=1):
        if re.search(r"\.(ipynb|zip$)", part, re.IGNORECASE):
            stem = re.sub("|".join(map(re.escape, assignments)), "", Path(part).stem)
            student = re.sub(r"\(\d+\)$", "", stem).strip(" _-")
        elif part not in assignments and (not file.read or place < len(file.parts)):
            student = part
        if student:
            break
    return Sender(student or UNKNOWN, student), "", ()


def _read(one: Submission, handouts: dict[str, Handout], theirs: list[Submission]) -> list[File]:
    """Fill in what a file holds. Return those of the student's other files that it needs."""
    name, problem = one.file.parts[-1], "is not a readable notebook"
    if not one.file.read:
        return []
    if one.student == UNKNOWN:
        one.notes = [f"The file {name} does not say whose it is. Move it to that student's folder."]
        return []
    one.assignment = next((assignment for assignment in handouts if assignment in name), "")
    try:
        content = one.file.read()
    except ZIP_ERRORS as error:
        content, problem = b"", f"cannot be read ({error})"
    one.version = one.checksum = digest(content or problem)
    try:
        stored = json.loads(content)["cells"]
        cells = [_cell(cell) for cell in stored]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        one.notes = [f"The file {name} {problem}."]
        return []

    # The cells tell which assignment this is, whatever the file is called.
    names = {cell_name(cell) for cell in cells}
    assignment = max(handouts, key=lambda key: len(names & handouts[key].cells.keys()))
    if names.isdisjoint(handouts[assignment].cells):
        one.notes = [f"The file {name} has none of a handout's cells, so it cannot be tested."]
        return []
    if assignment not in name or not name.endswith(".ipynb"):
        one.notes.append(f"The file {name} is misnamed; it holds {assignment}.")
    if any(cell.get("attachments") for cell in stored):
        one.notes.append(f"Pictures are pasted into {name}, and show only in that file.")
    one.notebook, repairs = handouts[assignment].repair(cells)
    one.assignment, one.no_work = assignment, handouts[assignment].is_untouched(one.notebook)
    helpers = _attach_helpers(
        one.notebook, one.file.parts[:-1], [o for o in theirs if o is not one]
    )
    one.notes, one.version = one.notes + repairs, version_of(one.notebook)
    return helpers


def _cell(stored: dict) -> NotebookNode:
    """Keep a cell's text, type and name. Outputs, tags and claimed points are not trusted."""
    new_cell = new_code_cell if stored["cell_type"] == "code" else new_markdown_cell
    cell = new_cell("".join(stored["source"]).encode(errors="replace").decode())
    # Some editors drop nbgrader's metadata, so each cell's id repeats its name.
    name = stored.get("metadata", {}).get("nbgrader", {}).get("grade_id") or stored.get("id", "")
    cell.metadata["nbgrader"] = {"grade_id": name}
    return cell


def _attach_helpers(
    notebook: NotebookNode, folder: tuple[str, ...], theirs: list[Submission]
) -> list[File]:
    """Store in a notebook the files beside it that its code, or theirs, names. Return them.

    The rest stay out, so that next week's files in the same folder are no change to this work.
    """
    helpers = []
    beside = {
        own_name("/".join(other.file.parts[len(folder) :])): other.file
        for other in theirs
        if other.file.parts[:-1][: len(folder)] == folder and not other.file.is_notebook
    }
    texts = [c.source for c in notebook.cells if c.cell_type == "code" and not is_locked(c)]
    for text in texts:  # which grows as helpers are found
        for path, file in list(beside.items()):
            word = re.escape(path.split("/")[0].removesuffix(".py"))
            if file.read and re.search(rf"(?<!\w){word}(?!\w)", text):
                helpers.append(beside.pop(path))
                with suppress(*ZIP_ERRORS):  # the run then notes what is missing
                    content = file.read()
                    notebook.metadata.setdefault("files", {})[path] = b64encode(content).decode()
                    texts.append(content.decode() if path.endswith(".py") else "")
    return helpers
