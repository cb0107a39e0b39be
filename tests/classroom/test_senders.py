"""Two students' files are never silently taken as one student's."""

from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("no_kernel")
FILE = "1-even-numbers.ipynb"


def send(school, *paths):
    for path in paths:
        school.hand_in(path, school.solved(1, {"1-why": path}))


def answers(school):
    return {student: row["answer"] for (student, _), row in school.workbook().items()}


@pytest.mark.parametrize("path", ["{}.ipynb", "{}/work.ipynb", "{}/HW_2_2027_work.ipynb"])
def test_a_shared_prefix_that_canvas_cannot_have_written_keeps_students_apart(small, path):
    files = {student: path.format(student) for student in ("HW_2_1234_one", "HW_2_5678_two")}
    send(small, *files.values())
    small.grade(small.submissions)
    assert answers(small) == files


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("hw_2_1234_one.ipynb", "hw_2_5678_two.ipynb"),
        ("cs_101_2027_one.ipynb", "cs_101_2027_two.ipynb"),
        ("one/hw_2_1234_one.ipynb", "two/hw_2_5678_two.ipynb"),
    ],
)
def test_a_prefix_that_may_be_a_canvas_student_stops_the_run(small, first, second):
    send(small, first, second)
    small.hand_in("labs/lab_3_1234_one.ipynb", small.solved(2))  # another prefix is no classmate
    with pytest.raises(
        SystemExit, match=f"{Path(first).name}, {Path(second).name} read as .* plain name"
    ):
        small.grade(small.submissions)
    assert not list(small.course.records.glob("*/*.json"))


def test_a_later_file_with_the_same_prefix_leaves_the_marked_work_alone(small):
    first, second = "a/hw_2_1234_one.ipynb", "b/hw_2_5678_two.ipynb"
    send(small, first, second)
    small.grade(small.submissions / "a")
    small.enter("hw_2", {"1-why": 4})
    with pytest.raises(SystemExit, match="hw_2_1234_one.ipynb, hw_2_5678_two.ipynb"):
        small.grade(small.submissions / "b")

    (small.submissions / "b/two").mkdir()
    (small.submissions / second).rename(small.submissions / "b/two" / FILE)
    assert small.grade(small.submissions / "b")["hw_2"]["total"] == "10.0"
    assert answers(small) == {"hw_2": first, "two": second}


@pytest.mark.parametrize(
    ("student", "first", "second", "others"),
    [
        ("one_311", f"one_311_900_{FILE}", "one_LATE_311_950_1-even-numbers-1.ipynb", []),
        ("one_311", "one_311_900_a.ipynb", "one_311_950_b.ipynb", ["a/two_312_901_a.ipynb"]),
        ("one", "one (1).ipynb", "one (2).ipynb", []),
    ],
)
def test_a_resubmission_counts_and_both_files_are_named(small, student, first, second, others):
    send(small, f"a/{first}", f"b/{second}", *others)
    small.grade(small.submissions / "a")
    notes = small.grade(small.submissions / "b")[student]["notes"]
    assert f"{second} replaces {first}" in notes
    assert answers(small)[student] == f"b/{second}"


@pytest.mark.parametrize(
    ("student", "paths"),
    [
        ("week 1", ["week 1/one.ipynb", "week 1/two.ipynb"]),
        ("hw_2", ["hw_2_1234_one.ipynb", "hw_2_5678_two.ipynb", "lab_1_9_three.ipynb"]),
        ("hw_2", ["one/hw_2_2027_work.ipynb", "two/hw_2_2027_work.ipynb"]),
    ],
)
def test_other_files_taken_as_one_students_are_named(small, student, paths):
    send(small, *paths)
    notes = small.grade(small.submissions)[student]["notes"]
    assert paths[0] in notes and paths[1] in notes


def test_a_roster_settles_that_the_names_come_from_canvas(small):
    send(small, "a/one_311_900_draft.ipynb", "b/one_311_950_final.ipynb")
    roster = small.folder / "roster.csv"
    roster.write_text("Student,ID,Section,Even numbers (71)\n Points Possible,,,10\nOne,311,A,\n")
    small.grade(small.submissions, "--roster", roster)
    assert answers(small) == {"One (311)": "b/one_311_950_final.ipynb"}
