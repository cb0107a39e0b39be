"""A platform's download counts for one assignment, and the latest facts decide each result."""

import shutil

import pytest

from tests.classroom.platform_files import (
    DRAFT,
    LATE,
    NAMES,
    STUDENTS,
    SUBMITTED,
    Canvas,
    Moodle,
    save,
    zipped,
)

pytestmark = pytest.mark.usefixtures("no_kernel")
both = pytest.mark.parametrize("platform", [Canvas(), Moodle()], ids=["Canvas", "Moodle"])
FIRST, SECOND = (f"{name}.ipynb" for name in NAMES.values())


def export(school, platform, number, sent, time=0, status=SUBMITTED):
    """The options that grade a download. `sent` has each student's notebook or folder."""
    files = {}
    for student, work in sent.items():
        is_notebook = "cells" in work
        name = f"{NAMES[number]}.ipynb" if is_notebook else "handouts.zip"
        files[platform.file(student, number, name, time, status)] = (
            work if is_notebook else zipped(work)
        )
    roster = platform.roster(number, dict.fromkeys(sent, (time, status)))
    stem = school.folder / f"{number}-{time}-{status}"
    download = save(stem.with_suffix(".zip"), zipped(files, time=time))
    return download, "--roster", save(stem.with_suffix(".csv"), roster, time)


def first_week(school, platform):
    school.grade(*export(school, platform, 1, dict.fromkeys(STUDENTS, school.solved(1))))
    for student in STUDENTS:
        school.enter(platform.shown(student), {"1-why": 4})


def statuses(school):
    return [(line["assignment"][:1], line["status"]) for line in school.lines()]


@both
@pytest.mark.parametrize("last_week", ["handout", "solved"])
def test_everyone_may_zip_their_whole_folder(small, platform, last_week):
    first_week(small, platform)
    folder = {FIRST: getattr(small, last_week)(1), SECOND: small.solved(2), "a.whl": ""}
    options = export(small, platform, 2, dict.fromkeys(STUDENTS, folder), 1, LATE)
    for _ in range(2):
        small.grade(*options, "--late-penalty=10")
        assert statuses(small) == [("1", "complete"), ("2", "pending")] * 3
        assert platform.uploaded(small.course, 1) == dict.fromkeys(STUDENTS, 100)


@both
def test_new_work_on_another_assignment_is_named_and_does_not_count(small, platform):
    first_week(small, platform)
    folder = {FIRST: small.solved(1, {"1-why": "Mended."}), SECOND: small.solved(2)}
    small.grade(*export(small, platform, 2, {1: folder, 3: small.solved(2)}, 1))
    assert platform.uploaded(small.course, 1) == dict.fromkeys(STUDENTS, 100)
    assert f"holds {NAMES[1]}, not {NAMES[2]}" in small.grades("")[platform.shown(1)]["notes"]


@both
def test_a_namesake_who_sends_last_weeks_file_is_still_one_student(small, platform):
    first_week(small, platform)
    sent = {1: small.solved(1), 2: small.solved(2)}
    rows = small.grade(*export(small, platform, 2, sent, 1), assignment="2")
    assert [row["status"] for row in rows.values()] == ["not graded", "pending", "missing"]
    assert len(small.lines()) == 6


@both
@pytest.mark.parametrize(
    "doubt", ["two in each", "one of each", "one untouched", "only last week's"]
)
def test_a_download_that_may_be_for_either_assignment_waits_to_be_told(small, platform, doubt):
    sent = {
        "two in each": {1: {FIRST: small.solved(1), SECOND: small.solved(2)}},
        "one of each": {1: small.solved(2), 3: small.solved(1)},
        "one untouched": {1: small.handout(2), 3: small.solved(1)},
        "only last week's": {1: small.solved(1)},
    }[doubt]
    if doubt == "only last week's":
        first_week(small, platform)
    options = export(small, platform, 2, sent, 1)
    before = small.contents()
    with pytest.raises(SystemExit, match="does not show which one .* ASSIGNMENT=2"):
        small.grade(*options)
    assert small.contents() == before
    assert small.grade(*options, "--assignment=2", assignment="2")[platform.shown(1)]["status"] == (
        "not graded" if doubt in ("one untouched", "only last week's") else "pending"
    )


def test_last_weeks_work_mended_and_sent_early_to_the_next_assignment_replaces_nothing(small):
    first_week(small, canvas := Canvas())
    options = export(small, canvas, 2, {1: small.solved(1, {"1-why": "Mended."})}, 1)
    with pytest.raises(SystemExit, match="does not show which one .* ASSIGNMENT=2"):
        small.grade(*options)
    small.grade(*options, "--assignment=2")
    assert canvas.uploaded(small.course, 1) == dict.fromkeys(STUDENTS, 100)


def test_a_worksheet_cannot_take_the_place_of_another_assignments(small):
    first_week(small, Moodle())
    options = export(small, Moodle(), 2, {1: small.solved(1, {"1-why": "Mended."})}, 1)
    with pytest.raises(SystemExit, match="for another of Moodle's assignments.*ASSIGNMENT="):
        small.grade(*options)


@both
def test_downloads_that_were_graded_apart_may_end_up_in_one_folder(small, platform):
    for number in NAMES:
        download, *options = export(small, platform, number, {1: small.solved(number)})
        small.grade(download, *options)
        shutil.unpack_archive(download, small.submissions)
    before = small.lines()
    small.grade(small.submissions)
    assert small.lines() == before


def test_a_stray_file_with_a_name_like_canvass_stops_nothing(small):
    small.hand_in(f"one/{FIRST}", small.solved(1))
    save(small.submissions / "cs_101_2027_notes.pdf", "%PDF")
    small.grade(small.submissions)
    assert {"", "1"} == {assignment for assignment, _ in statuses(small)}


def test_another_sections_roster_is_not_passed_over_for_its_date(small):
    download, _, path = export(small, Canvas(), 1, dict.fromkeys([1, 3], small.solved(1)))
    head, possible, first, _, third = path.read_text().splitlines(keepends=True)
    small.grade(download, "--roster", save(path, head + possible + first, time=2))
    assert Canvas().shown(3) in small.grade(
        download, "--roster", save(path, head + possible + third)
    )


def test_blackboards_downloads_may_share_a_folder(small):
    for number, name in NAMES.items():
        path = f"Week {number}_one_attempt_2027-01-15-10-00-00_{name}.ipynb"
        small.hand_in(path, small.solved(number))
    small.grade(small.submissions)
    assert statuses(small) == [("1", "pending"), ("2", "pending")]


def test_without_a_platform_a_handout_not_begun_replaces_nothing_and_is_not_listed(small):
    small.hand_in(f"one/{FIRST}", small.solved(1))
    small.hand_in(f"one/{SECOND}", small.handout(2))
    small.grade(small.submissions)
    assert statuses(small) == [("1", "pending")]
    small.enter("one", {"1-why": 4})
    small.hand_in(f"one/{FIRST}", small.handout(1))
    small.hand_in(f"two/{FIRST}", small.solved(1))
    row = small.grade(small.submissions)["one"]
    assert row["total"] == "10.0"
    assert "It holds no work" in row["notes"]


def test_the_usual_folder_is_for_the_usual_course_alone(small, monkeypatch, capsys):
    monkeypatch.chdir(small.folder)
    small.hand_in(f"one/{FIRST}", small.solved(1))
    assert list(small.grade()) == ["one"]
    other = small.another_class()
    other.hand_in(f"two/{FIRST}", small.solved(1))
    other.grade(other.submissions)
    assert list(other.grade()) == ["two"]
    assert "add SUBMISSIONS=submissions" in capsys.readouterr().out


@both
def test_an_untouched_handout_has_no_score_until_the_teacher_gives_one(small, platform):
    row = small.grade(*export(small, platform, 1, {1: small.handout(1)}))[platform.shown(1)]
    assert (row["status"], row["total"]) == ("not graded", "")
    assert "untouched" in row["notes"]
    assert "That is not a score of zero" in small.page("student-a-*")
    assert platform.uploaded(small.course, 1) == {}
    small.enter(platform.shown(1), {"1-why": 0})
    small.grade()
    assert platform.uploaded(small.course, 1) == {1: 0}


def test_a_draft_waits_until_it_is_submitted(small):
    moodle, sent = Moodle(), {1: small.solved(1)}
    small.grade(*export(small, moodle, 1, sent, 0, DRAFT))
    small.enter(moodle.shown(1), {"1-why": 4})
    row = small.grade()[moodle.shown(1)]
    assert (row["status"], row["total"]) == ("not graded", "")
    assert DRAFT in row["notes"]
    assert moodle.uploaded(small.course, 1) == {}
    small.grade(*export(small, moodle, 1, sent, 1))
    assert moodle.uploaded(small.course, 1) == {1: 100}


def test_work_that_the_teacher_files_counts_though_moodle_has_none(small):
    moodle = Moodle()
    small.grade(*export(small, moodle, 1, {3: small.solved(1)}))
    small.hand_in(f"1@example.org/{FIRST}", small.solved(1))
    assert small.grade(small.submissions)[moodle.shown(1)]["status"] == "pending"


def test_a_late_resubmission_is_late_whichever_worksheet_comes_last(small):
    moodle = Moodle()
    early, _, old = export(small, moodle, 1, {1: small.solved(1)})
    later, _, new = export(small, moodle, 1, {1: small.solved(1, {"1-why": "Better."})}, 1, LATE)
    small.grade(early, "--roster", old)
    small.grade(later, "--roster", old)
    save(old, old.read_bytes(), time=9)  # as when it is copied
    for roster in (new, old):
        assert small.grade(later, "--roster", roster)[moodle.shown(1)]["late"] == "late"


@both
def test_an_extension_outlasts_the_download_from_before_it(small, platform):
    late = export(small, platform, 1, {1: small.solved(1)}, 0, LATE)
    excused = export(small, platform, 1, {1: small.solved(1)}, 0)
    save(excused[2], excused[2].read_bytes(), time=1)
    for options, expected in ((late, "late"), (excused, ""), (late, "")):
        assert small.grade(*options)[platform.shown(1)]["late"] == expected


def test_an_extension_covers_the_file_that_the_teacher_put_in_its_place(small):
    canvas, damaged = Canvas(), {FIRST: "{"}
    small.grade(*export(small, canvas, 1, {1: damaged}, 0, LATE))
    save(path := small.hand_in(f"311/{FIRST}", small.solved(1)), path.read_bytes(), time=1)
    assert small.grade(small.submissions)[canvas.shown(1)]["late"] == "late"
    row = small.grade(*export(small, canvas, 1, {1: damaged}))[canvas.shown(1)]
    assert (row["status"], row["late"]) == ("pending", "")


@both
def test_a_version_sent_again_counts_unless_the_teacher_rolled_it_back(small, platform):
    def grade(text, time, status, *options):
        sent = {1: small.solved(1, {"1-why": text})}
        row = small.grade(*export(small, platform, 1, sent, time, status), *options)
        who = platform.shown(1)
        return small.workbook()[who, "1-why"]["answer"], row[who]["late"]

    assert grade("First.", 0, SUBMITTED) == ("First.", "")
    assert grade("Second.", 1, SUBMITTED) == ("Second.", "")
    assert grade("First.", 2, SUBMITTED) == ("First.", "")
    assert grade("Third.", 3, LATE) == ("Third.", "late")
    assert grade("First.", 2, SUBMITTED, "--rollback") == ("First.", "")
    assert grade("Third.", 4, LATE) == ("First.", "")
    assert grade("Fourth.", 5, LATE) == ("Fourth.", "late")


def test_a_student_has_their_rosters_name_even_if_it_comes_after_their_marks(small):
    moodle = Moodle()
    first_week(small, moodle)
    options = export(small, moodle, 2, {1: small.solved(2)}, 1)
    small.grade(options[0])
    small.enter("Student A (7021)", {"2-why": 1})
    small.grade(*options)
    assert {line["student"] for line in small.lines()} == set(map(moodle.shown, STUDENTS))
    small.enter(moodle.shown(1), {"2-why": 2})
    small.grade()
    assert moodle.uploaded(small.course, 2) == {1: 80}


def test_work_filed_twice_for_one_student_or_for_none_is_not_uploaded(small):
    for folder in ("311", "stranger"):
        small.hand_in(f"{folder}/{FIRST}", small.solved(1))
    options = export(small, Canvas(), 1, {1: small.solved(1)})
    small.grade(small.submissions)
    small.grade(options[0])
    for student in ("311", "stranger", "studenta_311"):
        small.enter(student, {"1-why": 4})
    rows = small.grade(*options)
    assert "under several names" in rows["'311"]["notes"]
    assert "Not on the roster" in rows["stranger"]["notes"]
    assert Canvas().uploaded(small.course, 1) == {}
