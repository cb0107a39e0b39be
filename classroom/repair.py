"""Put a student's cells back into the handout's frame, with every test, and all their own work.

nbgrader restores edited tests itself, but drops what was typed into them, and fails on many
notebooks with deleted cells or altered metadata.
"""

import json
from copy import deepcopy

from nbformat import NotebookNode
from nbgrader.utils import is_locked, is_solution

from classroom.course import Course, cell_name, digest, read_notebook


def version_of(notebook: NotebookNode, *, code_only: bool = False) -> str:
    """A digest of what the student wrote, which a teacher's corrections leave alone."""
    cells = [cell for cell in notebook.cells if cell.cell_type == "code" or not code_only]
    return digest(json.dumps([c.source for c in cells if not is_locked(c)] + helpers(notebook)))


def helpers(notebook: NotebookNode) -> list:
    """The path, and the content in base 64, of each file that the notebook's code needs."""
    return sorted(notebook.metadata.get("files", {}).items())


class Handout:
    """An assignment as it is given out today, and the text of every cell that ever was."""

    def __init__(self, course: Course, assignment: str) -> None:
        self.notebook = read_notebook(course.notebook("release", assignment))
        self.cells = {cell_name(cell): cell for cell in self.notebook.cells if cell_name(cell)}
        editions = map(read_notebook, (course.editions / assignment).glob("*.ipynb"))
        self.issued = [cell.source.split() for edition in editions for cell in edition.cells]

    def is_untouched(self, repaired: NotebookNode) -> bool:
        return all(cell.source.split() in ([], *self.issued) for cell in repaired.cells)

    def repair(self, cells: list[NotebookNode]) -> tuple[NotebookNode, list[str]]:
        """Return the notebook to grade, and a note on each kind of repair that it needed.

        A cell from an earlier edition was changed by the teacher, so it is updated with no note.
        """
        # A copied cell keeps its name. The last copy counts, or the last intact one if it is ours.
        counts = {cell_name(cell): cell for cell in sorted(cells, key=self._is_intact)}
        repaired, edited = [], []
        for cell in cells:
            name, own = cell_name(cell), deepcopy(cell)
            own.metadata = {}
            if name not in self.cells or cell is not counts[name]:
                repaired.append(own)
                continue
            restored = deepcopy(self.cells[name])
            repaired.append(restored)
            if is_solution(restored):
                restored.source = cell.source
            elif not self._is_intact(cell):
                edited.append(name)
                repaired.insert(len(repaired) - _goes_first(own, restored), own)

        # A deleted cell goes back as late as it can, after any cells written in its place.
        deleted = [name for name in self.cells if name not in counts]
        position = len(repaired)
        for name in reversed(self.cells):
            if name in deleted:
                restored = deepcopy(self.cells[name])
                if is_solution(restored) and not restored.metadata.nbgrader.grade:
                    restored.source = ""  # the stub would overwrite a function defined elsewhere
                repaired.insert(position, restored)
            else:
                position = [cell_name(cell) for cell in repaired].index(name)

        notes = [
            f"{what} cells were restored: {', '.join(names)}."
            for what, names in (("Edited", edited), ("Deleted", deleted))
            if names
        ]
        notebook = deepcopy(self.notebook)
        notebook.cells = repaired
        return notebook, notes

    def _is_intact(self, cell: NotebookNode) -> bool:
        original = self.cells.get(cell_name(cell))
        return bool(original and not is_solution(original) and cell.source.split() in self.issued)


def _goes_first(own: NotebookNode, ours: NotebookNode) -> bool:
    """A student's version of our code runs before a test, and before data that it would alter.

    If it only adds lines to a cell that sets things up, it runs last, so that those lines hold.
    """
    only_adds = set(ours.source.splitlines()) <= set(own.source.splitlines())
    return ours.cell_type == "code" and (ours.metadata.nbgrader.grade or not only_adds)
