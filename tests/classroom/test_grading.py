"""A class in which everything goes wrong, and a teacher who marks it."""

import pytest
from nbformat.v4 import new_markdown_cell
from openpyxl import load_workbook

from classroom.course import read_notebook, write_notebook
from classroom.handouts import make_handouts

FILE = "1-centrality-and-filters.ipynb"
LIMIT = 30  # ample for an honest cell on a busy machine, and the endless loop waits this long
LOOP = """
import time
def best_new_tie(adjacency, node):
    while True:
        try:
            time.sleep(1)
        except BaseException:
            pass
"""
RUNAWAYS = {
    "1-tie": LOOP,
    "1-power": "def frequency_power(*_):\n    while True: print('x' * 1000)",
    "1-fit": "import os\ndef fit_filter(_, inputs, *rest): len(inputs) > 1 and os._exit(1)",
    "1-figure": "exit()",
}


def work(school, changes=None):
    return school.solved(1, {"1-figure": "pass"} | (changes or {}))


def regrade(school):
    return school.grade(school.submissions, f"--time-limit={LIMIT}")


@pytest.fixture(scope="module")
def rows(school):
    # Right answers, from a student who warns, writes a file, and uses another kernel.
    noisy = "import warnings\nwarnings.warn('careful')\nopen('litter.txt', 'w').close()\nreturn "
    noisy = noisy.replace("\n", "\n    ")
    honest = work(
        school, {"1-power": ("return ", noisy), "1-race": "=1+1 <script>alert(1)</script>"}
    )
    honest.metadata.kernelspec.name = "conda-env-mine"
    school.hand_in(f"007/{FILE}", honest)

    tampered = work(
        school,
        {
            "1-tie": "def best_new_tie(:",
            "1-tie-test": "pass",
            "1-fit": "",
            "1-blind": "YOUR ANSWER HERE",
        },
    )
    cells = {cell.id: cell for cell in tampered.cells}
    cells["1-fit-many-test"].metadata.tags = ["skip-execution"]
    cells["1-sharp-best-test"].metadata.nbgrader.points = 100
    tampered.cells.remove(cells["1-power-test"])
    tampered.cells.insert(tampered.cells.index(cells["1-blind"]) + 1, new_markdown_cell("Here!"))
    school.hand_in("=SUM(1,2) Zoë/Untitled.ipynb", tampered)

    school.hand_in(f"runaway/{FILE}", work(school, RUNAWAYS))
    school.hand_in(f"corrupt/{FILE}", work(school)).write_text('{"cells": [{"cell_ty')
    (school.submissions / "absent").mkdir()
    (school.submissions / "007" / "notes.zip").write_bytes(b"PK\x03\x04\xff")

    before = school.contents()
    graded = regrade(school)
    assert all(path.read_bytes() == before[path] for path in school.submissions.rglob("*.*"))
    return graded


def test_warnings_and_another_kernel_cost_nothing(school, rows):
    assert (rows["'007"]["automatic"], rows["'007"]["notes"]) == ("12.0", "")
    assert not list(school.course.folder.rglob("litter.txt"))


def test_unmarked_answers_are_pending_not_zero(rows):
    assert [rows["'007"][key] for key in ("status", "by_hand", "total")] == ["pending", "", ""]


def test_tampering_gains_nothing_and_is_reported(rows):
    row = rows["'=SUM(1,2) Zoë"]
    assert (row["automatic"], row["out_of"]) == ("7.0", "20.0")
    assert "Untitled.ipynb is misnamed" in row["notes"]
    assert "Edited cells were restored: 1-tie-test" in row["notes"]
    assert "Deleted cells were restored: 1-power-test" in row["notes"]
    assert "1-tie has a syntax error" in row["notes"]


def test_runaway_cells_lose_only_their_own_points(rows):
    assert rows["runaway"]["automatic"] == "5.0"
    assert f"1-tie-test ran for more than {LIMIT} s" in rows["runaway"]["notes"]
    assert "1-power-test printed too much" in rows["runaway"]["notes"]
    assert "1-fit-many-test stopped the kernel" in rows["runaway"]["notes"]
    assert "1-figure stopped the kernel" in rows["runaway"]["notes"]


def test_corrupt_and_missing_work_has_no_score(rows):
    assert (rows["corrupt"]["status"], rows["corrupt"]["automatic"]) == ("not graded", "")
    assert "not a readable notebook" in rows["corrupt"]["notes"]
    assert (rows["absent"]["status"], rows["absent"]["total"]) == ("missing", "")


def test_students_text_stays_text(school, rows):
    workbook = load_workbook(school.course.marks)
    cells = [cell for sheet in workbook for row in sheet.rows for cell in row]
    assert {"007", "=SUM(1,2) Zoë", "=1+1 <script>alert(1)</script>"} < {c.value for c in cells}
    assert not [cell for cell in cells if cell.data_type == "f"]
    assert "&lt;script&gt;" in school.page("007")
    assert not [
        page for page in school.course.folder.rglob("*.html") if b"<script" in page.read_bytes()
    ]


def test_an_answer_in_an_added_cell_reaches_the_marker(school, rows):
    answers = [row[2] for row in load_workbook(school.course.marks)["Answers"].values]
    assert "YOUR ANSWER HERE\n\nHere!" in answers


@pytest.mark.parametrize("mark", [3, -1, "two"])
def test_an_impossible_mark_is_refused_by_row(school, rows, mark):
    school.enter("007", {"1-race": mark})
    with pytest.raises(SystemExit, match=r"sheet Answers, row \d+: .* from 0 to 2"):
        regrade(school)
    school.enter("007", {"1-race": None})


@pytest.mark.parametrize(("column", "value"), [("student", "runaway"), ("question", "1-blind")])
def test_a_row_parted_from_its_hidden_key_marks_nobody(school, rows, column, value):
    before = school.course.marks.read_bytes()
    school.enter("007", {"1-race": 2})
    school.enter("007", {"1-race": value}, column=column)
    with pytest.raises(SystemExit, match=r"row \d+: it was written for \(007-\w+, 1-race\)"):
        regrade(school)
    school.course.marks.write_bytes(before)
    regrade(school)
    assert {row["mark"] for row in school.workbook().values()} == {None}


def test_every_bad_row_is_named_and_a_row_with_no_key_is_not_dropped(school, rows):
    before = school.course.marks.read_bytes()
    school.enter("007", {"1-rayleigh": 1, "1-blind": 7, "1-figure": "two", "1-race": 2})
    school.enter("007", {"1-race": None}, column="key")
    with pytest.raises(SystemExit, match=r"(?s)not 7.*not 'two'.*hidden column"):
        regrade(school)
    school.course.marks.write_bytes(before)
    regrade(school)
    assert {row["mark"] for row in school.workbook().values()} == {None}


def test_code_that_prints_a_lot_still_gets_the_hint_and_not_the_hidden_error(small):
    code = "def double(x):\n    print('.\\n' * 2000)\n    return {1: 2}[x]"
    small.hand_in("one/1-even-numbers.ipynb", small.solved(1, {"1-code": code}))
    small.grade(small.submissions)
    assert "Try other numbers." in small.page("one")
    assert "KeyError: 21" not in small.page("one")


def test_marks_survive_regenerating_and_a_lost_workbook(school, rows, capsys):
    school.enter("007", {"1-rayleigh": 2, "1-blind": 0, "1-figure": 1.5, "1-race": 1})
    school.enter("007", {"1-race": "Say why."}, column="comment")
    school.enter("007", {"1-fit-many-test": 1}, sheet="Tests")
    make_handouts(school.course)
    assert regrade(school)["'007"]["total"] == "15.5"
    assert "Running" not in capsys.readouterr().out

    school.course.marks.unlink()
    assert regrade(school)["'007"]["total"] == "15.5"
    assert "Say why." in school.page("007")


def test_a_figure_is_marked_again_when_the_code_behind_it_changes(school, rows):
    school.enter("007", {"1-rayleigh": 2, "1-figure": 0})
    school.hand_in(f"007/{FILE}", work(school))  # the figure's own cell is the same
    notes = regrade(school)["'007"]["notes"]
    assert "1-figure changed after marking" in notes
    assert "1-rayleigh" not in notes


def test_questions_cannot_be_renamed_under_graded_work(school, rows, tmp_path, monkeypatch):
    for source in school.course.nbgrader.glob("source/*/*.ipynb"):
        notebook = read_notebook(source)
        notebook.cells.pop()
        write_notebook(notebook, tmp_path / source.name)
    monkeypatch.setattr("classroom.handouts.SOURCES", tmp_path)
    with pytest.raises(ValueError, match="1-race.*has graded work"):
        make_handouts(school.course)


def test_a_mended_test_regrades_work_whose_download_has_gone_and_blames_nobody(small, monkeypatch):
    wrong = small.solved(1, {"1-code": "def double(x): return 2"})
    path = small.hand_in("student 1/1-even-numbers.ipynb", wrong)
    assert small.grade(small.submissions)["student 1"]["automatic"] == "0.0"

    source = read_notebook(small.course.notebook("source", "1-even-numbers"))
    source.cells[0].source += " Corrected."
    source.cells[2].source = source.cells[2].source.replace("(21) == 42", "(1) > 0")
    write_notebook(source, small.folder / path.name)
    monkeypatch.setattr("classroom.handouts.SOURCES", small.folder)
    monkeypatch.setattr("classroom.handouts.ASSIGNMENTS", [path.stem])
    make_handouts(small.course)
    for download in ([], [small.submissions]):
        row = small.grade(*download)["student 1"]
        assert (row["automatic"], row["notes"]) == ("6.0", "")
