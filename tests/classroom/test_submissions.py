"""Folders as teachers receive them. Nothing here starts a kernel."""

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from classroom.course import ASSIGNMENTS
from classroom.repair import repair
from classroom.submissions import find_submissions, student_id

FIRST = "1-centrality-and-filters"


@pytest.fixture
def find(school, tmp_path):
    def write_and_find(files):
        for path, notebook in files.items():
            school.hand_in(tmp_path / path, notebook)
        handouts = {name: school.handout(int(name[0])) for name in ASSIGNMENTS}
        return find_submissions(tmp_path, handouts)[0]

    return write_and_find


@pytest.mark.parametrize(
    ("path", "student"),
    [
        (f"007/{FIRST}.ipynb", "007"),
        (f"Zoe\u0308 李/week 1/{FIRST}.ipynb", "Zoë 李"),
        (f"ada\x1b/{FIRST}.ipynb", "ada"),
        (f"{FIRST}/ada/{FIRST}.ipynb", "ada"),
        (f"a.byron_{FIRST} (1).ipynb", "a.byron"),
        (f"week 1/Ada Byron_4417_assignsubmission_file_/{FIRST}.ipynb", "Ada Byron"),
        (f"byronada_LATE_311_90817_{FIRST}-1.ipynb", "byronada_311"),
        (f"Week 1_a_byron_attempt_2027-01-15-10-00-00_{FIRST}.ipynb", "a_byron"),
    ],
)
def test_the_student_is_read_from_the_path(school, find, path, student):
    (found,) = find({path: school.solved(1)})
    assert (found.student, found.assignment, found.notes) == (student, FIRST, [])


def test_the_cells_decide_the_assignment_even_without_metadata(school, find):
    notebook = school.solved(2)
    for cell in notebook.cells:
        cell.metadata = {}
    (found,) = find({f"ada/{FIRST}.ipynb": notebook})
    assert found.assignment == "2-cone-selection"
    assert "misnamed" in found.notes[0]


def test_two_different_versions_are_not_guessed_between(school, find):
    second = school.solved(1, {"1-race": "Second thoughts."})
    (found,) = find({"ada/one.ipynb": school.solved(1), "ada/two.ipynb": second})
    assert not found.cells
    assert "ada/one.ipynb, ada/two.ipynb" in found.notes[0]


def test_copies_checkpoints_and_the_untouched_handout_do_no_harm(school, find):
    (found,) = find(
        {
            f"ada/{FIRST}.ipynb": school.handout(1),
            "ada/mine.ipynb": school.solved(1),
            "ada/mine (1).ipynb": school.solved(1),
            "ada/.ipynb_checkpoints/mine-checkpoint.ipynb": school.solved(1, {"1-race": "Old."}),
        }
    )
    assert found.cells
    assert found.file.name.startswith("mine")


def test_nameless_and_foreign_notebooks_are_reported(school, find):
    foreign = new_notebook(cells=[new_code_cell("1 + 1")])
    nameless, other = find({f"{FIRST}.ipynb": school.solved(1), "ada/notes.ipynb": foreign})
    assert "whose it is" in nameless.notes[0]
    assert "none of a handout's cells" in other.notes[0]


def test_a_pasted_picture_is_pointed_out_to_the_marker(school, find):
    notebook = school.solved(1, {"1-race": "![proof](attachment:proof.png)"})
    notebook.cells[-1].attachments = {"proof.png": {"image/png": "AAEC"}}
    (found,) = find({f"ada/{FIRST}.ipynb": notebook})
    assert found.notes == [f"Pictures are pasted into {FIRST}.ipynb, and show only in that file."]


def test_similar_names_never_share_an_id():
    names = ["007", "7", "Ada", "ada", "ada*", "李", "王", "..", "=1+1"]
    assert len({student_id(name).casefold() for name in names}) == len(names)


def test_a_function_rewritten_in_a_new_cell_is_neither_overwritten_nor_tested_early(school):
    cells = [c for c in school.solved(1).cells if c.id not in ("1-tie", "1-tie-test")]
    cells.insert(3, new_code_cell("def best_new_tie(): ..."))
    notebook, notes = repair(cells, school.handout(1))
    own, stub, test = notebook.cells[3:6]
    assert (own.source, stub.source, test.id) == ("def best_new_tie(): ...", "", "1-tie-test")
    assert notes == ["Deleted cells were restored: 1-tie, 1-tie-test."]


def test_an_answer_typed_into_the_question_is_kept(school):
    cells = school.solved(1, {"1-race-text": "My answer."}).cells
    notebook, notes = repair(cells, school.handout(1))
    assert [cell.source for cell in notebook.cells].count("My answer.") == 1
    assert notes == ["Edited cells were restored: 1-race-text."]
