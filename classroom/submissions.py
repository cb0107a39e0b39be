"""Work out whose work each file is, and for which assignment."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from classroom.course import cell_name, digest
from classroom.downloads import File, list_files
from classroom.platforms import Sender, sender

UNKNOWN = "(unknown)"


@dataclass
class Submission:
    """One student's work on one assignment. With no `cells`, `notes` says why it is unusable."""

    sender: Sender
    sent_as: str  # the name that a platform gave the file or its folder, if one did
    download: tuple[str, ...]  # where that name was found
    file: str
    date: float
    checksum: str
    assignment: str = ""  # empty for a file that belongs to no assignment
    cells: list[NotebookNode] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    chosen_from: list["Submission"] = field(default_factory=list, repr=False, compare=False)

    @property
    def order(self) -> tuple[int, float]:
        return self.sender.file_number, self.date


def find_submissions(folder: Path, handouts: dict[str, NotebookNode]) -> list[Submission]:
    """Return a submission for each download, student and assignment, with the earliest first.

    One that has neither an assignment nor a note stands for a student's empty folder.
    """
    downloads = defaultdict(list)
    for file in list_files(folder):
        one = _read(file, handouts)
        downloads[one.download].append(one)

    submissions = []
    for files in downloads.values():
        _settle_assignments(files)
        groups = defaultdict(list)
        for one in files:
            groups[one.sender.student, one.assignment].append(one)
        for (_, assignment), group in groups.items():
            if assignment:
                submissions.append(replace(_choose(group, handouts[assignment]), chosen_from=group))
            else:
                submissions += group
    return sorted(submissions, key=lambda one: one.order)


def main_assignment(submissions: list[Submission]) -> str:
    """The assignment that a download is for: one at least twice as common as any other."""
    counts = Counter(one.assignment for one in submissions if one.cells).most_common(2)
    (name, most), (_, next_most) = [*counts, ("", 0), ("", 0)][:2]
    return name if most >= 2 * next_most else ""


def _settle_assignments(files: list[Submission]) -> None:
    """Give the download's assignment to students who sent something else in its place."""
    main = main_assignment(files)
    sent_it = {one.sender.lasting_name for one in files if one.assignment == main}
    sent_work = {one.sender.student for one in files if one.cells or one.assignment == main}
    for one in files:
        if not main or one.sender.student == UNKNOWN:
            continue
        if one.assignment and one.sender.platform and one.sender.lasting_name not in sent_it:
            # Otherwise last week's notebook, sent again by mistake, would replace last week's.
            note = f"The file {Path(one.file).name} holds {one.assignment}, not {main}."
            one.assignment, one.cells, one.notes = main, [], [note]
        elif not one.assignment and one.notes and one.sender.student not in sent_work:
            one.assignment = main


def _origin(file: File, assignments: list[str]) -> tuple[Sender, str, tuple[str, ...]]:
    """The sender, the name that a platform gave, and the folder that holds that name."""
    for place, part in enumerate(file.parts):
        if found := sender(part):
            return found, part, file.parts[:place]
    is_folder = file.content is None and not file.problem
    student = ""
    for place, part in enumerate(file.parts, start=1):
        if re.search(r"\.(ipynb|zip$)", part, re.IGNORECASE):
            stem = re.sub("|".join(map(re.escape, assignments)), "", Path(part).stem)
            student = re.sub(r"\(\d+\)$", "", stem).strip(" _-")
        elif part not in assignments and (is_folder or place < len(file.parts)):
            student = part
        if student:
            break
    return Sender(student or UNKNOWN, student), "", ()


def _read(file: File, handouts: dict[str, NotebookNode]) -> Submission:
    checksum = hashlib.sha256(file.content or file.problem.encode()).hexdigest()[:12]
    one = Submission(*_origin(file, list(handouts)), "/".join(file.parts), file.date, checksum)
    name = file.parts[-1]
    if file.content is None and not file.problem:
        return one
    if one.sender.student == UNKNOWN:
        one.notes = [f"The file {name} does not say whose it is. Move it to that student's folder."]
        return one
    one.assignment = next((assignment for assignment in handouts if assignment in name), "")
    try:
        stored = json.loads(file.content or b"")["cells"]
        cells = [_cell(cell) for cell in stored]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        one.notes = [f"The file {name} {file.problem or 'is not a readable notebook'}."]
        return one

    # The cells tell which assignment this is, whatever the file is called.
    names = {cell_name(cell) for cell in cells} - {""}
    shared = {
        assignment: len(names & {cell_name(cell) for cell in handout.cells})
        for assignment, handout in handouts.items()
    }
    assignment = max(shared, key=lambda assignment: shared[assignment])
    if not shared[assignment]:
        one.notes = [f"The file {name} has none of a handout's cells, so it cannot be tested."]
        return one
    one.assignment, one.cells = assignment, cells
    if assignment not in name or not name.endswith(".ipynb"):
        one.notes.append(f"The file {name} is misnamed; it holds {assignment}.")
    if any(cell.get("attachments") for cell in stored):
        one.notes.append(f"Pictures are pasted into {name}, and show only in that file.")
    return one


def _cell(stored: dict) -> NotebookNode:
    """Keep a cell's text, type and name. Outputs, tags and claimed points are not trusted."""
    new_cell = new_code_cell if stored["cell_type"] == "code" else new_markdown_cell
    cell = new_cell("".join(stored["source"]).encode(errors="replace").decode())
    # Some editors drop nbgrader's metadata, so each cell's id repeats its name.
    name = stored.get("metadata", {}).get("nbgrader", {}).get("grade_id") or stored.get("id", "")
    cell.metadata["nbgrader"] = {"grade_id": name}
    return cell


def _choose(files: list[Submission], handout: NotebookNode) -> Submission:
    """Pick the one file that holds work. Between versions sent together, never guess."""

    def text(cells: list[NotebookNode]) -> tuple[str, ...]:
        return tuple(cell.source for cell in cells)

    if len(files) == 1:
        return files[0]
    readable = [one for one in files if one.cells]
    worked = [one for one in readable if text(one.cells) != text(handout.cells)]
    # A damaged notebook may be the real work, so it counts as a version. A PDF of it does not.
    damaged = [one for one in files if not one.cells and one.file.endswith(".ipynb")]
    names = ", ".join(one.file for one in files)
    if len({text(one.cells) for one in worked}) + len(damaged) > 1:
        first = min(files, key=lambda one: one.order)
        first.checksum = digest(" ".join(one.checksum for one in files))
        first.cells, first.notes = [], [f"Several different files ({names}). Only one can count."]
        return first
    chosen = (worked or damaged or readable or files)[0]
    chosen.notes.append(f"Several files ({names}); {Path(chosen.file).name} was used.")
    return chosen
