"""What the teacher typed is never dropped."""

from datetime import datetime
from zipfile import ZipFile

import pytest
from openpyxl import load_workbook
from openpyxl.writer.excel import ExcelWriter

from classroom import grading
from tests.classroom.platform_files import zipped


@pytest.fixture
def marked(small, no_kernel):
    small.hand_in("one/1-even-numbers.ipynb", small.solved(1))
    small.grade(small.submissions)
    small.enter("one", {"1-why": 2})
    small.grade()
    return small


@pytest.mark.parametrize(
    ("sheet", "cell", "column", "values"),
    [
        ("Answers", "E2", "mark", [0, 2, None, 2]),
        ("Answers", "F2", "comment", ["Why?", None, "Why?"]),
        ("Tests", "E2", "mark", [1, None]),
        ("Tests", "F2", "comment", ["Fair.", None]),
    ],
)
def test_a_workbook_left_open_is_read_each_time_it_is_saved(marked, sheet, cell, column, values):
    workbook = load_workbook(marked.course.marks)
    for value in values:
        workbook[sheet][cell] = value
        workbook.save(marked.course.marks)
        marked.grade()
        assert [row[column] for row in marked.workbook(sheet).values()] == [value]


def test_saving_an_earlier_window_again_does_not_undo_later_marks(marked):
    earlier = load_workbook(marked.course.marks)
    earlier["Answers"]["E2"] = 1
    earlier.save(marked.course.marks)
    marked.grade()
    marked.enter("one", {"1-why": 3})
    marked.grade()
    earlier.save(marked.course.marks)
    assert marked.grade()["one"]["by_hand"] == "3.0"


def test_a_copy_from_before_a_mark_was_typed_does_not_undo_it(marked):
    copy = load_workbook(marked.course.marks)
    marked.enter("one", {"1-why": 3})
    marked.grade()
    copy.properties.modified = datetime(2000, 1, 1)
    ExcelWriter(copy, ZipFile(marked.course.marks, "w")).save()
    assert marked.grade()["one"]["by_hand"] == "3.0"


def test_a_mark_that_is_cleared_is_reported(marked, capsys):
    marked.enter("one", {"1-why": None})
    assert marked.grade()["one"]["status"] == "pending"
    assert "Cleared the mark of 2 for one on 1-why" in capsys.readouterr().out


def test_an_added_column_or_sheet_is_kept_in_a_copy_that_is_named(marked, capsys):
    workbook = load_workbook(marked.course.marks)
    workbook["Answers"].insert_cols(2)
    workbook["Answers"]["B1"], workbook["Answers"]["B2"] = "seen", "Ask in class."
    workbook.create_sheet("Mine")["A1"] = "=1+1"
    workbook.save(marked.course.marks)
    saved, before = marked.course.marks.read_bytes(), set(marked.course.saved_workbooks.iterdir())
    for _ in range(2):
        assert marked.grade()["one"]["total"] == "8.0"
    (copy,) = set(marked.course.saved_workbooks.iterdir()) - before
    assert copy.read_bytes() == saved
    assert str(copy) in capsys.readouterr().out


def test_a_save_in_the_middle_of_a_run_is_not_overwritten(marked, monkeypatch):
    with monkeypatch.context() as patched, pytest.raises(SystemExit, match="Grade again"):
        patched.setattr(grading, "missing", lambda *_: marked.enter("one", {"1-why": 4}) or [])
        marked.grade()
    assert marked.grade()["one"]["total"] == "10.0"


@pytest.mark.parametrize("part", ["xl/worksheets/sheet1.xml", "xl/workbook.xml", "xl/styles.xml"])
def test_a_workbook_damaged_inside_is_refused_and_kept(marked, part):
    with ZipFile(marked.course.marks) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    marked.course.marks.write_bytes(zipped(parts | {part: parts[part][:300]}))
    before = marked.contents()
    with pytest.raises(SystemExit, match="marks.xlsx is damaged"):
        marked.grade()
    assert marked.contents() == before
    marked.course.marks.unlink()
    assert marked.grade()["one"]["total"] == "8.0"


@pytest.mark.parametrize("twice", ["column", "row"])
def test_a_mark_that_is_there_twice_is_not_guessed_at(marked, twice):
    workbook = load_workbook(marked.course.marks)
    sheet = workbook["Answers"]
    if twice == "column":
        sheet["L1"], sheet["L2"] = "mark", 3
    else:
        sheet.append([cell.value for cell in sheet[2]])
        sheet["E2"] = 3
    workbook.save(marked.course.marks)
    with pytest.raises(SystemExit, match="one column called 'mark'|in another row too"):
        marked.grade()


def test_an_overruled_test_takes_a_comment_to_the_student(marked):
    marked.enter("one", {"1-test": 5}, sheet="Tests")
    marked.enter("one", {"1-test": "Too slow."}, sheet="Tests", column="comment")
    assert marked.grade()["one"]["total"] == "7.0"
    assert "Too slow." in marked.page("one")


@pytest.mark.parametrize(
    ("sheet", "question", "total"), [("Answers", "1-why", "7.0"), ("Tests", "1-test", "3.0")]
)
def test_a_mark_above_lowered_points_waits_for_a_new_one(marked, sheet, question, total):
    marked.enter("one", {question: 3}, sheet)  # and not yet taken in
    marked.set_points(question, 1)
    for _ in range(2):
        row = marked.grade()["one"]
        assert (row["status"], row["total"]) == ("recheck", "")
        assert "3 of 1" not in marked.page("one")
        assert marked.workbook(sheet)["one", question]["mark"] == 3
        marked.enter("one", {question: None}, sheet, column="check")
    marked.enter("one", {question: 1}, sheet)
    assert marked.grade()["one"]["total"] == total


def test_a_mark_may_use_points_raised_since_the_workbook_was_written(marked):
    marked.set_points("1-why", 8)
    marked.enter("one", {"1-why": 8})
    assert marked.grade()["one"]["total"] == "14.0"
