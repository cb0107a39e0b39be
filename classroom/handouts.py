"""Turn the source notebooks into handouts, without solutions or hidden tests."""

from copy import deepcopy
from pathlib import Path

from nbformat import NotebookNode
from nbgrader import preprocessors

from classroom.course import (
    ASSIGNMENTS,
    SOURCES,
    Course,
    cell_name,
    digest,
    read_notebook,
    write_notebook,
)
from classroom.mystery import class_mystery, draw_mystery

STEPS = (
    preprocessors.LockCells,
    preprocessors.ClearSolutions,
    preprocessors.ClearOutput,
    preprocessors.CheckCellMetadata,
    preprocessors.ClearHiddenTests,
    preprocessors.ClearMarkScheme,
    preprocessors.ComputeChecksums,
)


def make_handouts(course: Course, *, seed: str | None = None) -> list[Path]:
    """Write a class's handouts. Running it again keeps the capstone's answer and every mark.

    A class keeps the edition of each assignment that it began with, for its students may have it.
    """
    course.folder.mkdir(parents=True, exist_ok=True)
    if set(course.folder.iterdir()) <= {course.mystery}:
        (course.folder / ".gitignore").write_text("*\n")  # whatever the folder is called
    if course.nbgrader.exists() and not course.mystery.exists():
        raise ValueError(
            f"{course.mystery} is missing, and a new one would change the capstone's answer. "
            "Restore it from a backup, or start a new class with COURSE=another-folder."
        )
    sources = _sources(class_mystery(course.mystery, seed))
    for path in sorted(course.nbgrader.glob("source/*/*.ipynb")):
        own, book = read_notebook(path), sources.get(path.stem)
        if book and own.metadata.get("edition") != book.metadata.get("edition"):
            print(f"{path.stem} stays in this class's own edition. To mend it, edit {path}.")
            sources[path.stem] = own
    for name, source in sources.items():
        if any(course.records.glob(f"*/{name}.json")):
            check_cells(course, name, source)
    for name, handout in _without_solutions(sources).items():
        edition = course.editions / name / f"{digest(str(handout))}.ipynb"
        write_notebook(sources[name], course.notebook("source", name))
        for path in (edition, course.notebook("release", name), course.handouts / f"{name}.ipynb"):
            write_notebook(handout, path)
    return [course.handouts / f"{name}.ipynb" for name in sources]


def site_handouts(folder: Path) -> list[Path]:
    """Write the public handouts to `folder`. Their capstone is a practice network, for all."""
    for name, handout in _without_solutions(_sources(draw_mystery("practice"))).items():
        write_notebook(handout, folder / f"{name}.ipynb")
    return [folder / f"{name}.ipynb" for name in ASSIGNMENTS]


def _sources(mystery: dict[str, str]) -> dict[str, NotebookNode]:
    sources = {name: read_notebook(SOURCES / f"{name}.ipynb") for name in ASSIGNMENTS}
    for notebook in sources.values():
        for cell in notebook.cells:
            for placeholder, text in mystery.items():
                cell.source = cell.source.replace(placeholder, text)
    return sources


def check_cells(course: Course, assignment: str, source: NotebookNode) -> None:
    """Marks belong to named cells, so the names are fixed once any work is graded."""
    old = {cell_name(cell) for cell in read_notebook(course.notebook("release", assignment)).cells}
    if changed := (old ^ {cell_name(cell) for cell in source.cells}) - {""}:
        raise ValueError(
            f"{assignment} no longer has the cells of its handout ({', '.join(sorted(changed))}). "
            "If it has graded work, they cannot be added, removed or renamed. If not, run "
            "`make assignments`. Nothing was changed."
        )


def _without_solutions(sources: dict[str, NotebookNode]) -> dict[str, NotebookNode]:
    handouts = deepcopy(sources)
    for name, notebook in handouts.items():
        try:
            for step in STEPS:
                step().preprocess(notebook, {})
        except Exception as error:  # each step raises its own kind
            raise ValueError(f"nbgrader failed on {name}: {error}") from error
    return handouts
