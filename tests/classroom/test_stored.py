"""Course folders that earlier releases wrote. Never edit them to make a test pass.

Format 1: commit 3beba9c's `assignments` and `grade` made it from the three submissions beside it.
Marks, comments and an overruled test were entered in its workbook. Then student2_312 changed an
answer that had been marked, and a last mark was typed for 007 and not yet taken in.

Format 2: commit 40e1005 made it from the two small assignments, and the downloads beside it. On
Canvas, student 2 was late and had a test overruled, 3 resubmitted after marking, 4 was rolled back,
5 sent the handout, and 6 sent it after marking. On Moodle, 8 resubmitted late and was first graded
with the old worksheet, 9 left a draft, and 7's mark was typed and not yet taken in.
"""

import json
import shutil
import tarfile
from pathlib import Path
from unittest.mock import patch

import pytest

from classroom.handouts import make_handouts

MYSTERY = "mystery.json"
RECORD = "records/007-629f4c/5-mystery-network.json"
MARKED = "records/marked-answers.json"
GRADEBOOK = "nbgrader/gradebook.db"


def unpack(school, number):
    with tarfile.open(Path(__file__).parent / "data" / f"course-format-{number}.tar.xz") as archive:
        archive.extractall(school.folder, filter="data")
    return school


@pytest.fixture
def old(no_class):
    return unpack(no_class, 1)


def marks(school):
    rows = school.workbook("Answers") | school.workbook("Tests")
    return {key: (row["mark"], row.get("comment")) for key, row in rows.items()}


def test_format_1_opens_whole_and_grades_the_handouts_that_it_gave_out(old, capsys):
    before, entered = old.contents(), marks(old)
    assert entered["Student 1", "1-tie-test"] == (1, None)

    old.grade()
    make_handouts(old.course)
    for path in [old.course.mystery, *old.course.handouts.iterdir()]:
        assert path.read_bytes() == before[path]
    rows = old.grade(old.submissions)
    assert "Running" not in capsys.readouterr().out
    assert not [row for row in rows.values() if "ipynb" in row["notes"]]
    assert marks(old) == entered
    assert {
        student: (row["status"], row["total"], row["late"]) for student, row in rows.items()
    } == {
        "'007": ("missing", "", ""),
        "Student 1": ("complete", "14.5", ""),
        "student2_312": ("recheck", "16.5", "late"),
    }
    assert old.grades("5")["'007"]["total"] == "26.0"
    assert old.grades("5").keys() == rows.keys()
    assert "Typed, and not yet taken in." in old.page("007", 5)
    for name in ("marks.xlsx", GRADEBOOK, RECORD):
        copy = old.course.folder / "backup-format-1" / name
        assert copy.read_bytes() == before[old.course.folder / name]

    # New work on the old handouts, from the same student and from a namesake.
    shutil.rmtree(old.submissions)
    quick = {"1-figure": "pass"}
    old.hand_in("Student 1_7004_assignsubmission_file/a.ipynb", old.solved(1, quick))
    old.hand_in("Student 1_7005_assignsubmission_file/a.ipynb", old.solved(1, quick))
    old.hand_in("008/a.ipynb", old.solved(5, {"5-evidence": "pass"}))
    rows = old.grade(old.submissions, "--time-limit=300")
    assert entered.items() <= marks(old).items()
    assert "1-tie-test changed after marking" in rows["Student 1"]["notes"]
    assert (rows["Student 1 (7005)"]["automatic"], rows["Student 1 (7005)"]["by_hand"]) == (
        "12.0",
        "",
    )
    assert old.grades("5")["'008"]["automatic"] == "18.0"
    assert json.loads((old.course.folder / RECORD).read_text())["format"] == 3


def test_format_2_opens_whole_and_what_it_got_wrong_is_put_right(no_class, capsys):
    old = unpack(no_class, 2)
    entered, before = marks(old), old.contents()
    expected = [
        ("Student 1 (311)", "complete", "9.5"),
        ("Student 2 (312)", "complete", "4.0"),
        ("Student 3 (313)", "recheck", "7.0"),
        ("Student 4 (314)", "complete", "10.0"),
        ("Student 5 (315)", "not graded", ""),
        ("Student 6 (316)", "not graded", ""),
        ("Student 7 (317)", "missing", ""),
        ("Student 7 (7@example.org)", "complete", "8.5"),
        ("Student 8 (8@example.org)", "complete", "8.0"),
        ("Student 9 (9@example.org)", "not graded", ""),
    ]
    moodle = [old.folder / "moodle.zip", "--roster", old.folder / "moodle.csv"]
    for options in ([], [old.folder / "canvas-2.zip"], moodle):
        old.grade(*options)
        assert [(n["student"], n["status"], n["total"]) for n in old.lines()] == expected
        assert marks(old) == entered
    assert "Running" not in capsys.readouterr().out
    backup = old.course.folder / "backup-format-2"
    for path in (path for path in before if path.is_relative_to(old.course.folder)):
        assert (backup / path.relative_to(old.course.folder)).read_bytes() == before[path]

    # The work that an untouched handout replaced comes back, with its mark.
    rows = old.grade(old.folder / "canvas-1.zip")
    assert [rows[f"Student {n} (31{n})"]["status"] for n in (3, 6)] == ["recheck", "complete"]
    assert rows["Student 6 (316)"]["total"] == "10.0"


@pytest.mark.parametrize("number", [1, 2])
@pytest.mark.parametrize("step", ["write_marks", "Record.save"])
def test_an_upgrade_that_is_cut_short_can_be_repeated(no_class, tmp_path_factory, number, step):
    whole, cut = (
        unpack(type(no_class)(tmp_path_factory.mktemp("whole")), number),
        unpack(no_class, number),
    )
    with patch(f"classroom.migration.{step}", side_effect=OSError), pytest.raises(SystemExit):
        cut.grade()
    with patch("classroom.grading.write_marking_pages"):  # which would run the model answers
        assert cut.grade() == whole.grade()
    assert (cut.lines(), marks(cut)) == (whole.lines(), marks(whole))


def test_lost_marks_are_not_silently_replaced(no_class):
    old = unpack(no_class, 2)
    old.grade()
    for text in ('{"format": 3}', '{"format": 3, "given": {"a": {"points": "two"}}}'):
        old.course.stored_marks.write_text(text)
        assert_refused(old, "marks.json", "is damaged")
    old.course.stored_marks.unlink()
    assert_refused(old, "marks.json", "held the marks")


def assert_refused(school, name, message):
    before = school.contents()
    with pytest.raises((ValueError, SystemExit), match=f"{Path(name).name} {message}"):
        if name == MYSTERY:
            make_handouts(school.course)
        else:
            school.grade()
    assert school.contents() == before


@pytest.mark.parametrize("name", [MYSTERY, RECORD, MARKED])
def test_a_newer_or_damaged_file_is_refused_and_kept(old, name):
    (old.course.folder / name).write_text('{"format": 4, "unheard of": []}')
    assert_refused(old, name, "is in format 4")
    for text in ["", '{"form', "[]", '{"format": "1"}', '{"format": 1, "a": 1}']:
        (old.course.folder / name).write_text(text)
        assert_refused(old, name, "is damaged")


def test_a_lost_gradebook_is_not_silently_replaced(old):
    path = old.course.folder / GRADEBOOK
    path.write_text("no database")
    assert_refused(old, GRADEBOOK, "held the marks, and is lost or damaged")
    path.write_text("")
    assert_refused(old, GRADEBOOK, "held the marks")
    path.unlink()
    assert_refused(old, GRADEBOOK, "held the marks")
