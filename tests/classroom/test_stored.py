"""Format 1 of the course folder. Later releases must read these files: never edit them to pass."""

import json
from pathlib import Path

import pytest

from classroom import Course, grade, make_handouts
from classroom.mystery import class_mystery
from classroom.results import Record, load_records
from classroom.sheets import load_marked_answers

MYSTERY = "mystery.json"
RECORD = "records/007-629f4c/1-centrality-and-filters.json"
MARKED = "records/marked-answers.json"
GRADEBOOK = "nbgrader/gradebook.db"
FORMAT_1 = {
    MYSTERY: """{"format": 1, "seed": "spring",
        "text": {"MYSTERY_LOG": "AAEC", "MYSTERY_ANSWER": "0.6 0.8"}}""",
    RECORD: """{"format": 1, "student": "007", "assignment": "1-centrality-and-filters",
        "file": "007/a.ipynb", "notes": ["Misnamed."], "graded": true, "run_notes": ["Slow."],
        "fingerprint": "ce65", "stopped_at_limit": 60}""",
    MARKED: """{"format": 1, "007-629f4c/1-race": "0123456789ab"}""",
}


@pytest.fixture
def course(tmp_path):
    course = Course(tmp_path / "course")
    course.editions.mkdir(parents=True)
    for name, text in FORMAT_1.items():
        (course.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (course.folder / name).write_text(text)
    (tmp_path / "submissions").mkdir()
    return course


def assert_refused(course, name, message):
    def contents():
        return {path: path.read_bytes() for path in course.folder.rglob("*") if path.is_file()}

    before = contents()
    with pytest.raises(ValueError, match=f"{Path(name).name} {message}"):
        if name == MYSTERY:
            make_handouts(course)
        else:
            grade(course, course.folder.parent / "submissions")
    assert contents() == before


def test_format_1_opens_whole(course):
    assert class_mystery(course.mystery, "spring") == {
        "MYSTERY_LOG": "AAEC",
        "MYSTERY_ANSWER": "0.6 0.8",
    }
    key = "007", "1-centrality-and-filters"
    assert load_records(course) == {
        key: Record(*key, "007/a.ipynb", ["Misnamed."], True, ["Slow."], "ce65", 60)
    }
    assert load_marked_answers(course) == {"007-629f4c/1-race": "0123456789ab"}


def test_a_record_is_written_in_format_1_under_the_id_that_its_marks_have(course):
    (record,) = load_records(course).values()
    (course.folder / RECORD).unlink()
    record.save(course)
    assert json.loads((course.folder / RECORD).read_text()) == json.loads(FORMAT_1[RECORD])


@pytest.mark.parametrize("name", FORMAT_1)
def test_a_newer_file_is_refused_and_kept(course, name):
    (course.folder / name).write_text('{"format": 2, "unheard of": []}')
    assert_refused(course, name, "is in format 2")


@pytest.mark.parametrize("name", FORMAT_1)
@pytest.mark.parametrize("text", ["", '{"form', "[]", '{"format": "1"}', '{"format": 1, "a": 1}'])
def test_a_damaged_file_is_refused_and_kept(course, name, text):
    (course.folder / name).write_text(text)
    assert_refused(course, name, "is damaged")


@pytest.mark.parametrize(
    ("text", "message"),
    [(None, "held the marks"), ("", "held the marks"), ("no database", "cannot be opened")],
)
def test_a_lost_gradebook_is_not_silently_replaced(course, text, message):
    if text is not None:
        (course.folder / GRADEBOOK).write_text(text)
    assert_refused(course, GRADEBOOK, message)
