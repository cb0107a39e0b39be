"""Work out whose work each file is, and for which assignment. Files are only ever read."""

import hashlib
import json
import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from classroom.course import ASSIGNMENTS, cell_name

UNKNOWN = "(unknown)"

# How learning platforms name a download. The group is the student.
PLATFORM_NAMES = (
    re.compile(r"(.+)_\d+_assignsubmission_.*"),  # Moodle
    re.compile(r".*?_(.+)_attempt_\d{4}(?:-\d\d){5}.*"),  # Blackboard
    re.compile(r"([^_]+)(?:_(?:LATE|late))?(_\d+)_\d{4,}_.+"),  # Canvas: name and user number
)


@dataclass
class Submission:
    """One student's work on one assignment. With no `cells`, `notes` says why it is unusable."""

    student: str
    assignment: str  # empty for a file that belongs to no assignment
    file: Path
    cells: list[NotebookNode] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def student_id(student: str) -> str:
    """A name that is safe in paths and glob patterns, and differs whenever the students do."""
    letters = "-".join(re.findall(r"[^\W_]+", student.lower()))[:40] or "student"
    return f"{letters}-{hashlib.sha256(student.encode()).hexdigest()[:6]}"


def find_submissions(
    folder: Path, handouts: dict[str, NotebookNode]
) -> tuple[list[Submission], set[str]]:
    """Return one submission for each student and assignment, and the students with no files."""
    found: dict[tuple[str, str], list[Submission]] = {}
    for path in sorted(folder.rglob("*")):
        if not path.is_dir() and not _is_clutter(path.relative_to(folder)):
            one = _read(path, _student(path.relative_to(folder)), handouts)
            found.setdefault((one.student, one.assignment), []).append(one)

    submissions = []
    for (_, assignment), files in found.items():
        submissions += [_choose(files, handouts[assignment])] if assignment else files
    empty = {
        _student(Path(path.name, "nothing"))
        for path in folder.iterdir()
        if path.is_dir() and path.name not in ASSIGNMENTS and not _is_clutter(Path(path.name))
        if all(_is_clutter(Path(inside.name)) for inside in path.iterdir())
    }
    return submissions, empty


def _is_clutter(path: Path) -> bool:
    return any(part.startswith((".", "__MACOSX", "__pycache__")) for part in path.parts)


def _student(path: Path) -> str:
    # Bytes that are not UTF-8, as in names from old zip files, are kept as visible escapes.
    parts = [part.encode(errors="backslashreplace").decode() for part in path.parts]
    # A workbook cannot hold control characters, and its names must match ours.
    parts = [re.sub(r"[\x00-\x1f]", "", unicodedata.normalize("NFC", part)) for part in parts]
    for part in parts:
        for pattern in PLATFORM_NAMES:
            if match := pattern.fullmatch(part):
                return "".join(match.groups())
    for part in parts[:-1]:
        if part not in ASSIGNMENTS:
            return part
    if ".ipynb" not in parts[-1]:
        return ""
    stem = re.sub("|".join(ASSIGNMENTS), "", Path(parts[-1]).stem)
    return re.sub(r"\(\d+\)$", "", stem).strip(" _-")


def _read(path: Path, student: str, handouts: dict[str, NotebookNode]) -> Submission:
    named = next((name for name in handouts if name in path.name), "")
    if not student:
        note = f"The file {path.name} does not say whose it is. Move it to that student's folder."
        return Submission(UNKNOWN, "", path, notes=[note])
    try:
        stored = json.loads(path.read_bytes())["cells"]
        cells = [_cell(cell) for cell in stored]
    except (ValueError, LookupError, TypeError, AttributeError, OSError, RecursionError):
        return Submission(
            student, named, path, notes=[f"The file {path.name} is not a readable notebook."]
        )

    # The cells tell which assignment this is, whatever the file is called.
    names = {cell_name(cell) for cell in cells} - {""}
    shared = {
        name: len(names & {cell_name(cell) for cell in handout.cells})
        for name, handout in handouts.items()
    }
    assignment = max(shared, key=lambda name: shared[name])
    if not shared[assignment]:
        note = f"The file {path.name} has none of a handout's cells, so it cannot be tested."
        return Submission(student, named, path, notes=[note])
    well_named = assignment in path.name and path.suffix == ".ipynb"
    notes = [] if well_named else [f"The file {path.name} is misnamed; it holds {assignment}."]
    if any(cell.get("attachments") for cell in stored):
        notes.append(f"Pictures are pasted into {path.name}, and show only in that file.")
    return Submission(student, assignment, path, cells, notes)


def _cell(stored: dict) -> NotebookNode:
    """Keep a cell's text, type and name. Outputs, tags and claimed points are not trusted."""
    new_cell = new_code_cell if stored["cell_type"] == "code" else new_markdown_cell
    cell = new_cell("".join(stored["source"]).encode(errors="replace").decode())
    # Some editors drop nbgrader's metadata, so each cell's id repeats its name.
    name = stored.get("metadata", {}).get("nbgrader", {}).get("grade_id") or stored.get("id", "")
    cell.metadata["nbgrader"] = {"grade_id": name}
    return cell


def _choose(files: list[Submission], handout: NotebookNode) -> Submission:
    """Pick the one file that holds work. Dates do not survive downloads, so never guess by them."""

    def text(cells: list[NotebookNode]) -> tuple[str, ...]:
        return tuple(cell.source for cell in cells)

    if len(files) == 1:
        return files[0]
    readable = [one for one in files if one.cells]
    worked = [one for one in readable if text(one.cells) != text(handout.cells)]
    # A damaged notebook may be the real work, so it counts as a version. A PDF of it does not.
    damaged = [one for one in files if not one.cells and one.file.suffix == ".ipynb"]
    chosen = (worked or damaged or readable or files)[0]
    names = ", ".join(f"{one.file.parent.name}/{one.file.name}" for one in files)
    if len({text(one.cells) for one in worked}) + len(damaged) > 1:
        note = (
            f"Several different files ({names}). Leave only the one that counts or, if they are "
            "different students', give each student a folder at the top of the submissions."
        )
        return Submission(chosen.student, chosen.assignment, chosen.file, notes=[note])
    chosen.notes.append(f"Several files ({names}); {chosen.file.name} was used.")
    return chosen
