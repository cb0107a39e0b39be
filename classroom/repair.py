"""Put a student's cells back into the handout's frame, so that nbgrader finds every test.

nbgrader restores edited tests itself, but says so only in its log, and fails on many notebooks
with deleted cells or altered metadata.
"""

from collections.abc import Iterable
from copy import deepcopy

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from nbgrader.utils import is_solution

from classroom.course import cell_name


def repair(
    cells: list[NotebookNode], handout: NotebookNode, editions: Iterable[NotebookNode] = ()
) -> tuple[NotebookNode, list[str]]:
    """Return the notebook to grade, and a note on each kind of repair that it needed.

    A cell that matches one of the handout's earlier `editions` was changed by the teacher, so it is
    brought up to date without a note.
    """
    issued = [
        (cell_name(cell), cell.source.split())
        for edition in (handout, *editions)
        for cell in edition.cells
    ]
    originals = {cell_name(cell): cell for cell in handout.cells if cell_name(cell)}
    # A copied cell keeps its name. As in nbgrader, the last copy counts.
    last = {cell_name(cell): cell for cell in cells}
    repaired, edited = [], []
    for cell in cells:
        name = cell_name(cell)
        if name not in originals or cell is not last[name]:
            own = deepcopy(cell)
            own.metadata = {}
            repaired.append(own)
            continue
        restored = deepcopy(originals[name])
        if is_solution(restored):
            restored.source = cell.source
        elif (name, cell.source.split()) not in issued:
            edited.append(name)
        repaired.append(restored)
        if name in edited and restored.cell_type == "markdown":
            repaired.append(new_markdown_cell(cell.source))  # it may hold their answer

    # A deleted cell goes back as late as it can, after any cells that were written in its place.
    deleted = [name for name in originals if name not in last]
    position = len(repaired)
    for name in reversed(originals):
        if name in deleted:
            restored = deepcopy(originals[name])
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
    notebook = deepcopy(handout)
    notebook.cells = repaired
    return notebook, notes
