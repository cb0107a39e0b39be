"""Where a class's files live, and how its notebooks are read and named."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode

SOURCES = Path(__file__).resolve().parent.parent / "book" / "assignments"
ASSIGNMENTS = tuple(path.stem for path in sorted(SOURCES.glob("*.ipynb")))


@dataclass
class Course:
    """One class: its secret, handouts, marks and feedback, all under one folder."""

    folder: Path

    def __post_init__(self) -> None:
        self.folder = Path(self.folder).resolve()
        self.mystery = self.folder / "mystery.json"
        self.handouts = self.folder / "handouts"
        self.grades = self.folder / "grades.csv"
        self.marks = self.folder / "marks.xlsx"
        self.saved_workbooks = self.folder / "saved-workbooks"
        self.feedback = self.folder / "feedback"
        self.marking = self.folder / "marking"
        self.answers = self.folder / "answers"
        self.upload = self.folder / "upload"
        self.rosters = self.folder / "rosters"
        self.records = self.folder / "records"
        self.stored_marks = self.records / "marks.json"
        self.nbgrader = self.folder / "nbgrader"
        self.editions = self.nbgrader / "editions"  # every handout ever made, by assignment

    def assignments(self) -> list[str]:
        """The assignments that this class was given, which need not be those in the book today."""
        if not self.editions.exists():
            raise ValueError(f"{self.folder} holds no class yet. Run `make assignments` first.")
        return sorted(path.stem for path in self.nbgrader.glob("release/*/*.ipynb"))

    def select(self, wanted: str, example: str = "REVEAL=1,2") -> list[str]:
        """The assignments in a list of numbers or names, such as "1,2"."""
        known = {key: name for name in self.assignments() for key in (name, name.split("-")[0])}
        keys = wanted.replace(",", " ").split()
        if unknown := [key for key in keys if key not in known]:
            raise ValueError(
                f"No assignment is called {', '.join(unknown)}. Give its number, as in "
                f"{example}. This class has {', '.join(self.assignments())}."
            )
        return [known[key] for key in keys]

    def notebook(self, step: str, assignment: str, student_id: str = ".") -> Path:
        """Path of a notebook at one of nbgrader's steps: source, release, submitted, autograded."""
        return self.nbgrader / step / student_id / assignment / f"{assignment}.ipynb"


def write_whole(path: Path, content: bytes) -> None:
    """Replace a file in one step, so that Ctrl-C or a full disk leaves the old one whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".draft").write_bytes(content)
    path.with_suffix(".draft").replace(path)


def read_notebook(path: Path) -> NotebookNode:
    return nbformat.reads(path.read_text(encoding="utf-8"), as_version=4)


def write_notebook(notebook: NotebookNode, path: Path) -> None:
    write_whole(path, f"{nbformat.writes(notebook)}\n".encode(errors="replace"))


def digest(data: str | bytes) -> str:
    return hashlib.sha256(data if isinstance(data, bytes) else data.encode()).hexdigest()[:12]


def student_id(student: str) -> str:
    """A name that is safe in paths and glob patterns, and differs whenever the students do."""
    letters = "-".join(re.findall(r"[^\W_]+", student.lower()))[:40] or "student"
    return f"{letters}-{digest(student)[:6]}"


def cell_name(cell: NotebookNode) -> str:
    """The name that nbgrader knows a cell by; empty for a cell that a student added."""
    return str(cell.metadata.get("nbgrader", {}).get("grade_id", ""))
