from unittest.mock import patch

import nbformat
import pytest
from nbgrader.utils import is_solution

from classroom import Course, make_handouts
from classroom.course import ASSIGNMENTS, cell_name, read_notebook


class Class:
    """A course with its handouts made, and a way to write what its students hand in."""

    def __init__(self, folder):
        self.course = Course(folder / "course")
        self.submissions = folder / "submissions"
        self.submissions.mkdir()
        with patch("secrets.token_hex", return_value="0"):  # the same capstone on every run
            make_handouts(self.course, seed="1")

    def handout(self, number):
        return read_notebook(self.course.handouts / f"{ASSIGNMENTS[number - 1]}.ipynb")

    def solved(self, number, changes=None):
        """The handout with the model answers. A change is a cell's new text, or (old, new)."""
        notebook = self.handout(number)
        source = read_notebook(self.course.notebook("source", ASSIGNMENTS[number - 1]))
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


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    return Class(tmp_path_factory.mktemp("class"))
