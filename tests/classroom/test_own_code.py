"""Code that works for the student works for the grader, in a real kernel."""

from copy import deepcopy

import pytest

from classroom.course import read_notebook, write_notebook
from tests.classroom.platform_files import Canvas, Moodle, save, zipped

FILE = "1-even-numbers.ipynb"
IMPORTS = {"1-code": "from helpers import double"}
HELPERS = {
    "helpers.py": "from tools.times import times\ndef double(x): return times(x)",
    "tools/times.py": "def times(x): return x * int(open('factor.txt').read())",
    "factor.txt": "2",
}


def cell(notebook, name):
    return next(one for one in notebook.cells if one.id == name)


def test_code_typed_into_our_cells_is_kept_and_our_tests_still_run(school):
    def work(changes):
        return school.solved(1, {"1-figure": "pass"} | changes)

    uses_scipy = {"1-warm": ("np.linalg.eigh(adjacency).eigenvectors", "eigh(adjacency)[1]")}
    added = "from scipy.linalg import eigh\n"
    students = {
        "adds": work(uses_scipy | {"1-setup": ("import numpy", f"{added}import numpy")}),
        "alters": work(uses_scipy | {"1-setup": added + "club = path = None"}),
        "copies": work(uses_scipy),
        "merges": work({}),
        "cheats": work(
            {"1-power": "def frequency_power(*_): pass", "1-power-test": "print('Fine.')"}
        ),
    }
    copy = deepcopy(cell(students["copies"], "1-setup"))
    copy.id, copy.source = "copy", added
    students["copies"].cells.insert(2, copy)
    answer, test = (cell(students["merges"], name) for name in ("1-fit", "1-fit-many-test"))
    test.source = f"{answer.source}\n{test.source}"
    students["merges"].cells.remove(answer)
    for student, notebook in students.items():
        school.hand_in(f"{student}/1-centrality-and-filters.ipynb", notebook)

    rows = school.grade(school.submissions)
    assert {student: row["automatic"] for student, row in rows.items()} == (
        dict.fromkeys(students, "12.0") | {"cheats": "10.0"}
    )


def test_lines_added_to_our_set_up_hold_and_its_data_cannot_be_swapped(school):
    def order(change):
        cells = school.solved(5, change).cells
        repaired, _ = school.frame(5).repair(cells)
        return [one.metadata.get("nbgrader", {}).get("grade_id") for one in repaired.cells[2:5]]

    assert order({"5-data": 'PACKED = "the website\'s"'}) == [None, "5-data", "5-load"]
    added = {"5-load": ("print(", "log -= log.mean(axis=0)\nprint(")}
    assert order(added) == ["5-data", "5-load", None]


def test_the_files_that_a_notebook_needs_go_with_it(small):
    work = {FILE: small.solved(1, IMPORTS)}
    flat = {"helpers-1.py": "def double(x): return 2 * x"}  # as Canvas renames a second upload
    canvas = {
        Canvas().file(1, 1, "a.zip"): zipped({f"a/{n}": c for n, c in (work | HELPERS).items()})
    }
    canvas |= {Canvas().file(3, 1, name, n): c for n, (name, c) in enumerate((work | flat).items())}
    save(small.submissions / "canvas.zip", zipped(canvas))
    moodle = {Moodle().file(1, 1, name): content for name, content in (work | HELPERS).items()}
    save(small.submissions / "moodle.zip", zipped(moodle))
    save(small.submissions / "one.zip", zipped(work | HELPERS))
    small.grade(small.submissions)
    assert [(line["automatic"], line["notes"]) for line in small.lines()] == [("6.0", "")] * 4

    small.set_points("1-test", 5)  # which runs them again, with the downloads out of sight
    assert [row["automatic"] for row in small.grade().values()] == ["5.0"] * 4


def test_only_a_file_that_the_code_names_is_part_of_the_work(small):
    folder = small.hand_in(f"one/{FILE}", small.solved(1, IMPORTS)).parent
    (folder / "helpers.py").write_text("def double(x): return 2")
    small.grade(small.submissions)
    small.enter("one", {"1-why": 4})
    small.enter("one", {"1-test": 3}, sheet="Tests")
    (folder / "next_week.py").write_text("pass")
    assert small.grade(small.submissions)["one"]["status"] == "complete"
    (folder / "helpers.py").write_text("def double(x): return 2 * x")
    assert small.grade(small.submissions)["one"]["status"] == "recheck"
    assert small.workbook("Tests")["one", "1-test"]["automatic"] == 6


def test_a_test_that_claims_too_many_points_costs_only_that_student(small):
    source = read_notebook(path := small.course.notebook("source", "1-even-numbers"))
    source.cells[2].source += "\ndouble(2)"  # nbgrader reads a last value as partial credit
    write_notebook(source, path)
    small.hand_in(f"one/{FILE}", small.solved(1))
    small.hand_in(f"two/{FILE}", small.solved(1, {"1-code": ("2 * x", "99 if x == 2 else 2 * x")}))
    rows = small.grade(small.submissions)
    assert (rows["one"]["automatic"], rows["two"]["status"]) == ("4.0", "not graded")


def test_a_link_beside_a_notebook_brings_nothing_into_the_sandbox(small):
    path = small.hand_in(f"one/{FILE}", small.solved(1, {"1-code": "print(open('a.json').read())"}))
    (path.parent / "a.json").symlink_to(small.course.mystery)
    assert "1-code needs a file that is not here" in small.grade(small.submissions)["one"]["notes"]


@pytest.mark.parametrize(
    "line", ["%matplotlib notebook", "%matplotlib widget", "import matplotlib as m; m.use('TkAgg')"]
)
def test_a_figure_is_kept_whatever_backend_the_code_asks_for(small, line):
    code = f"{line}\nimport matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()\n"
    small.hand_in(f"one/{FILE}", small.solved(1, {"1-code": ("def ", f"{code}def ")}))
    assert small.grade(small.submissions)["one"]["automatic"] == "6.0"
    assert small.page("one").count('<img alt="The figure"') == 1


@pytest.mark.parametrize(
    ("code", "note"),
    [
        ("import absent", "1-code needs a module that is not here: \"No module named 'absent'"),
        ("def double(x): return int(input())", "1-test calls input()"),
    ],
)
def test_the_teacher_is_told_of_what_only_fails_here(small, code, note):
    small.hand_in(f"one/{FILE}", small.solved(1, {"1-code": code}))
    assert note in small.grade(small.submissions)["one"]["notes"]
