import csv
import shutil
from unittest.mock import patch

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from nbgrader.utils import is_solution
from openpyxl import load_workbook

from classroom.__main__ import main
from classroom.course import Course, cell_name, read_notebook, write_notebook
from classroom.handouts import make_handouts
from classroom.repair import Handout


class Class:
    """A course folder, with ways to act as its students and its teacher."""

    def __init__(self, folder, template=None):
        self.folder, self.template = folder, template
        self.course = Course(folder / "course")
        self.submissions = folder / "submissions"
        if template:
            shutil.copytree(template, self.course.folder)
            self.submissions.mkdir()

    def handout(self, number):
        return read_notebook(*self.course.handouts.glob(f"{number}-*.ipynb"))

    def frame(self, number):
        return Handout(self.course, *self.course.select(str(number)))

    def another_class(self):
        return Class(self.folder / "other", self.template)

    def set_points(self, name, points):
        """Edit the book's copy of an assignment, and make the handouts again."""
        (path,) = self.course.nbgrader.glob(f"source/{name[0]}-*/*.ipynb")
        source = read_notebook(path)
        next(cell for cell in source.cells if cell.id == name).metadata.nbgrader.points = points
        write_notebook(source, self.folder / path.name)
        with patch.multiple("classroom.handouts", SOURCES=self.folder, ASSIGNMENTS=[path.stem]):
            make_handouts(self.course)

    def solved(self, number, changes=None):
        """The handout with the model answers. A change is a cell's new text, or (old, new)."""
        notebook = self.handout(number)
        source = read_notebook(*self.course.nbgrader.glob(f"source/{number}-*/*.ipynb"))
        for cell, model in zip(notebook.cells, source.cells, strict=True):
            if is_solution(cell):
                cell.source = model.source
        cells = {cell_name(cell): cell for cell in notebook.cells}
        for name, change in (changes or {}).items():
            if isinstance(change, tuple):
                assert change[0] in cells[name].source, f"{name} no longer holds {change[0]}"
                change = cells[name].source.replace(*change)
            cells[name].source = change
        return notebook

    def hand_in(self, path, notebook):
        path = self.submissions / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(nbformat.writes(notebook), encoding="utf-8")
        return path

    def grade(self, *arguments, assignment="1"):
        """Run the command line, and return one assignment's lines of grades.csv by student."""
        main(["grade", *map(str, arguments), "--course", str(self.course.folder)])
        return self.grades(assignment)

    def lines(self):
        with self.course.grades.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def grades(self, assignment="1"):
        return {row["student"]: row for row in self.lines() if row["assignment"][:1] == assignment}

    def workbook(self, sheet="Answers"):
        headings, *rows = load_workbook(self.course.marks)[sheet].values
        return {row[:2]: dict(zip(headings, row, strict=True)) for row in rows}

    def enter(self, student, values, sheet="Answers", column="mark"):
        workbook = load_workbook(self.course.marks)
        headings, *rows = workbook[sheet].rows
        place = [cell.value for cell in headings].index(column)
        theirs = {row[1].value: row for row in rows if row[0].value == student}
        for question, value in values.items():
            theirs[question][place].value = value
        workbook.save(self.course.marks)

    def page(self, student, number=1):
        (path,) = self.course.feedback.glob(f"{student}-??????/{number}-*.html")
        return path.read_text(encoding="utf-8")

    def contents(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}


def small_assignment(number):
    """Six points for code and four for a written answer, in a notebook that runs in a moment."""
    test = """assert double(1) == 2
print("Visible checks passed.")
# BEGIN HIDDEN TESTS
# Hint: Try other numbers.
assert double(21) == 42
# END HIDDEN TESTS"""
    solution = "def double(x):\n    # BEGIN SOLUTION\n    return 2 * x\n    # END SOLUTION"
    text = "## Doubling (10 points)\n\nWhy is $2x$ even?\n\n*Rubric: 4 points for a reason.*"
    cells = {
        "text": (new_markdown_cell(text), {"locked": True}),
        "code": (new_code_cell(solution), {"solution": True}),
        "test": (new_code_cell(test), {"locked": True, "grade": True, "points": 6}),
        "why": (
            new_markdown_cell("By definition."),
            {"solution": True, "grade": True, "points": 4},
        ),
    }
    for name, (cell, kind) in cells.items():
        cell.id = f"{number}-{name}"
        plain = {"locked": False, "solution": False, "grade": False, "schema_version": 3}
        cell.metadata.nbgrader = {**plain, **kind, "grade_id": cell.id}
    kernel = {"name": "python3", "display_name": "Python 3"}
    return new_notebook(cells=[cell for cell, _ in cells.values()], metadata={"kernelspec": kernel})


@pytest.fixture(scope="session")
def book_course(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("book") / "course")
    with patch("secrets.token_hex", return_value="0"):  # the same capstone on every run
        make_handouts(course, seed="1")
    return course.folder


@pytest.fixture(scope="session")
def small_course(tmp_path_factory):
    folder, names = tmp_path_factory.mktemp("small"), ("1-even-numbers", "2-odd-numbers")
    for name in names:
        write_notebook(small_assignment(name[0]), folder / f"{name}.ipynb")
    with patch.multiple("classroom.handouts", SOURCES=folder, ASSIGNMENTS=names):
        make_handouts(Course(folder / "course"))
    main(["answers", "--reveal=1,2", f"--course={folder / 'course'}"])  # run once for all copies
    return folder / "course"


@pytest.fixture(scope="module")
def school(tmp_path_factory, book_course):
    """A class with the book's five assignments."""
    return Class(tmp_path_factory.mktemp("class"), book_course)


@pytest.fixture
def small(tmp_path, small_course):
    """A class with two small assignments."""
    return Class(tmp_path, small_course)


@pytest.fixture
def no_kernel(monkeypatch):
    """Run the tests' own notebooks in this process, which is all that differs from grading."""

    def run(notebook, *_):
        names = {"print": lambda *_: None}
        for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
            try:
                exec(cell.source, names)
            except Exception as error:
                cell.outputs = [new_output("error", ename=type(error).__name__, traceback=[])]
        return {}

    monkeypatch.setattr("classroom.autograding.run_contained", run)


@pytest.fixture
def no_class(tmp_path):
    return Class(tmp_path)
