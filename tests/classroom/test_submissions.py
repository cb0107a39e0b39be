"""Folders as teachers receive them. Nothing here starts a kernel."""

from zipfile import ZIP_BZIP2, ZIP_DEFLATED

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from classroom.course import ASSIGNMENTS, student_id
from classroom.repair import Handout
from classroom.sorting import sort_files
from classroom.submissions import read_download
from tests.classroom.platform_files import zipped

FIRST = "1-centrality-and-filters"


@pytest.fixture
def find(school, tmp_path):
    def write_and_find(files, download=""):
        for path, content in files.items():
            if isinstance(content, bytes):
                (tmp_path / path).write_bytes(content)
            else:
                school.hand_in(tmp_path / path, content)
        handouts = {name: Handout(school.course, name) for name in ASSIGNMENTS}
        found = sort_files(read_download(tmp_path / download, handouts), [], set())
        return sorted(found, key=lambda one: one.sender.student)

    return write_and_find


@pytest.mark.parametrize(
    ("path", "student"),
    [
        (f"007/{FIRST}.ipynb", "007"),
        (f"Zoe\u0308 李/week 1/{FIRST}.ipynb", "Zoë 李"),
        (f"one\x1b/{FIRST}.ipynb", "one"),
        (f"{FIRST}/one/{FIRST}.ipynb", "one"),
        (f"s.one_{FIRST} (1).ipynb", "s.one"),
        (f"week 1/Student 1_4417_assignsubmission_file_/{FIRST}.ipynb", "Student 1 (4417)"),
        (f"Student 1_4417_assignsubmission_file_{FIRST}.ipynb", "Student 1 (4417)"),
        (f"one_311_908_Student 2_7005_assignsubmission_file_{FIRST}.ipynb", "one_311"),
        (f"student1_LATE_311_90817_{FIRST}-1.ipynb", "student1_311"),
        (f"छात्रएक_311_90817_{FIRST}.ipynb", "छात्रएक_311"),
        (f"นักเรียน_LATE_311_90817_{FIRST}.ipynb", "นักเรียน_311"),
        (f". Student_4417_assignsubmission_file/{FIRST}.ipynb", ". Student (4417)"),
        (f"Week 1_s_one_attempt_2027-01-15-10-00-00_{FIRST}.ipynb", "s_one"),
    ],
)
def test_the_student_is_read_from_the_path(school, find, path, student):
    (found,) = find({path: school.solved(1)})
    assert (found.sender.student, found.assignment, found.notes) == (student, FIRST, [])


def test_the_cells_decide_the_assignment_even_without_metadata(school, find):
    notebook = school.solved(2)
    for cell in notebook.cells:
        cell.metadata = {}
    (found,) = find({f"one/{FIRST}.ipynb": notebook})
    assert found.assignment == "2-cone-selection"
    assert "misnamed" in found.notes[0]


def test_two_different_versions_are_not_guessed_between(school, find):
    second = school.solved(1, {"1-race": "Second thoughts."})
    (found,) = find({"one/one.ipynb": school.solved(1), "one/two.ipynb": second})
    assert not found.notebook
    assert "one/one.ipynb, one/two.ipynb" in found.notes[0]


def test_copies_checkpoints_and_the_untouched_handout_do_no_harm(school, find):
    (found,) = find(
        {
            f"one/{FIRST}.ipynb": school.handout(1),
            "one/mine.ipynb": school.solved(1),
            "one/mine (1).ipynb": school.solved(1),
            "one/.ipynb_checkpoints/mine-checkpoint.ipynb": school.solved(1, {"1-race": "Old."}),
        }
    )
    assert found.notebook
    assert found.path.startswith("one/mine")


def test_nameless_and_foreign_notebooks_are_reported(school, find):
    foreign = new_notebook(cells=[new_code_cell("1 + 1")])
    nameless, other = find({f"{FIRST}.ipynb": school.solved(1), "one/notes.ipynb": foreign})
    assert "whose it is" in nameless.notes[0]
    assert "none of a handout's cells" in other.notes[0]


def test_a_pasted_picture_is_pointed_out_to_the_marker(school, find):
    notebook = school.solved(1, {"1-race": "![proof](attachment:proof.png)"})
    notebook.cells[-1].attachments = {"proof.png": {"image/png": "AAEC"}}
    (found,) = find({f"one/{FIRST}.ipynb": notebook})
    assert found.notes == [f"Pictures are pasted into {FIRST}.ipynb, and show only in that file."]


@pytest.mark.parametrize("download", ["", "week 1.zip"])
def test_notebooks_are_read_from_a_students_zip_inside_a_zipped_download(school, find, download):
    own = zipped({f"work/{FIRST}.ipynb": school.solved(1), "__MACOSX/._x.ipynb": "", "a.png": ""})
    files = {"one_311_900_work.zip": own, f"two_312_901_{FIRST}.ipynb": school.solved(1)}
    found = find({"week 1.zip": zipped(files)}, download)
    assert [(one.sender.student, one.notes) for one in found] == [("one_311", []), ("two_312", [])]
    assert all(one.notebook for one in found)


def test_a_zip_may_be_named_after_its_student_or_hold_a_zipped_folder(school, find):
    own = zipped({f"{FIRST}.ipynb": school.solved(1)})
    assert find({f"one_{FIRST}.zip": own})[0].sender.student == "one"
    folder = zipped({f"class/two/{FIRST}.ipynb": school.solved(1)})
    assert find({"class.zip": folder}, "class.zip")[0].sender.student == "two"


@pytest.mark.parametrize(
    ("files", "method", "cause"),
    [
        ({"a.ipynb": 51}, ZIP_DEFLATED, "more than 50 MB"),
        (dict.fromkeys("abcde", 41), ZIP_DEFLATED, "more than 200 MB"),
        (dict.fromkeys(map(str, range(10_001)), 0), ZIP_DEFLATED, "more than 10,000 files"),
        ({"a.ipynb": 0}, ZIP_BZIP2, "unusual way"),
        ({"a.pdf": 0}, ZIP_DEFLATED, "not a readable notebook"),
    ],
)
def test_a_zip_past_a_limit_costs_only_its_sender(school, find, files, method, cause):
    large = zipped({name: bytes(size * 10**6) for name, size in files.items()}, method)
    one, two = find({"one_311_900_a.zip": large, f"two_312_901_{FIRST}.ipynb": school.solved(1)})
    assert (one.assignment, one.notebook, two.notes) == (FIRST, None, [])
    assert cause in one.notes[0]


def test_last_weeks_notebook_in_this_weeks_download_does_not_count_for_last_week(school, find):
    sent = {"one_1_91_a.ipynb": 1, "two_2_92_a.ipynb": 2, "three_3_93_a.ipynb": 2}
    one, *_ = find({name: school.solved(number) for name, number in sent.items()})
    assert (one.assignment, one.notebook) == ("2-cone-selection", None)
    assert f"holds {FIRST}, not 2-cone-selection" in one.notes[0]


@pytest.mark.parametrize(
    ("names", "sends_notebook"),
    [
        ([f"one_{number}_9{number}_a" for number in (1, 2, 3)], True),
        ([f"one_{number}_9{number}_a" for number in (1, 2, 3)], False),
        ([f"One_{number}_assignsubmission_file_a" for number in (1, 2, 3)], False),
    ],
)
def test_a_namesakes_work_does_not_hide_a_wrong_file(school, find, names, sends_notebook):
    wrong = school.solved(1) if sends_notebook else b"%PDF"
    first, *_ = find(dict(zip(names, [wrong, school.solved(2), school.solved(2)], strict=True)))
    assert (first.assignment, first.notebook) == ("2-cone-selection", None)


@pytest.mark.parametrize(("name", "encoding"), [("zoë", "utf-8"), ("zoë_", "cp437")])
def test_a_zip_need_not_declare_the_encoding_of_its_names(school, find, name, encoding):
    packed = zipped({f"????_311_900_{FIRST}.ipynb": school.solved(1)})
    (found,) = find({"a.zip": packed.replace(b"????", name.encode(encoding))}, "a.zip")
    assert found.sender.student == f"{name}_311"


def test_a_stray_file_beside_another_notebook_is_not_taken_for_missing_work(school, find):
    files = {f"{student}/a.ipynb": school.solved(1) for student in ("two", "three")}
    found = find(files | {"one/a.ipynb": school.solved(2), "one/notes.pdf": b"%PDF"})
    assert {one.assignment for one in found[:2]} == {"2-cone-selection", ""}


def test_similar_names_never_share_an_id():
    names = ["007", "7", "One", "one", "one*", "李", "王", "..", "=1+1"]
    assert len({student_id(name).casefold() for name in names}) == len(names)


def test_a_function_rewritten_in_a_new_cell_is_neither_overwritten_nor_tested_early(school):
    cells = [c for c in school.solved(1).cells if c.id not in ("1-tie", "1-tie-test")]
    place = [cell.id for cell in cells].index("1-tie-text") + 1
    cells.insert(place, new_code_cell("def best_new_tie(): ..."))
    notebook, notes = Handout(school.course, FIRST).repair(cells)
    own, stub, test = notebook.cells[place : place + 3]
    assert (own.source, stub.source, test.id) == ("def best_new_tie(): ...", "", "1-tie-test")
    assert notes == ["Deleted cells were restored: 1-tie, 1-tie-test."]


def test_an_answer_typed_into_the_question_is_kept(school):
    cells = school.solved(1, {"1-race-text": "My answer."}).cells
    notebook, notes = Handout(school.course, FIRST).repair(cells)
    assert [cell.source for cell in notebook.cells].count("My answer.") == 1
    assert notes == ["Edited cells were restored: 1-race-text."]
