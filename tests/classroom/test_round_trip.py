"""From a platform's download to its upload, and resubmissions in between.

The downloads and rosters follow the sources named in `classroom.platforms` and `classroom.rosters`.
"""

import csv
import io
import os
import shutil
import subprocess
import sys
from zipfile import ZipFile, ZipInfo

import nbformat
import pytest
from bs4 import BeautifulSoup
from openpyxl import load_workbook

from classroom.course import SOURCES
from classroom.platforms import Sender
from classroom.rosters import read_roster

NAME = "1-even-numbers"
FILE = f"{NAME}.ipynb"
WRONG = {"1-code": "def double(x): return 2"}
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Assignment 1 (70),Even numbers (71),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,10.00,(read only)
"One, Student",311,007,s1,A,4.00,,80.00
"One, Student",312,008,s2,A,,,
"Three, Zoë",313,009,s3,A,,,
"Four, Student",314,010,s4,A,,EX,
"Five, Student",315,011,s5,A,,,
"""
LAST_WEEK = "Student,ID,Section,Odd numbers (70)\n    Points Possible,,,5.00\nOne,311,A,4.00\n"
MOODLE = """\
\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum grade","Grade can be changed",\
"Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 7004","Student 1",a@example.org,"Submitted for grading",,100.00,Yes,\
"Friday, 15 January 2027, 9:00 AM",-,
"Participant 7005","Student 1",b@example.org,"Submitted for grading - 2 hours 5 mins late",,100.00,\
Yes,"Friday, 15 January 2027, 2:05 PM",-,"Kept, as typed"
"Participant 7006","Student 3",c@example.org,"No submission - Assignment is overdue by: 2 days",,\
100.00,Yes,-,-,
"""


def download(path, files, day=15):
    with ZipFile(path, "w") as archive:
        for name, content in files.items():
            text = nbformat.writes(content) if isinstance(content, dict) else content
            archive.writestr(ZipInfo(name, (2027, 1, day, 12, 0, 0)), text)
    return path


def write(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path


def uploaded(school):
    folder = school.course.upload / NAME
    rows = list(csv.reader(io.StringIO((folder / "grades.csv").read_text(encoding="utf-8"))))
    with ZipFile(folder / "feedback.zip") as archive:
        return rows, {name: archive.read(name) for name in archive.namelist()}


def make(school, *words):
    """Call make as a teacher does, on the Python that is running, and without installing."""
    ready = [f"VENV={sys.prefix}", f"--old-file={sys.prefix}/.installed"]
    command = ["make", *ready, *words, f"COURSE={school.course.folder}"]
    return subprocess.run(command, cwd=SOURCES.parents[1], capture_output=True, text=True)


def test_canvas_from_download_to_upload(small):
    own_zip = download(small.folder / "own.zip", {FILE: small.solved(1, WRONG)}).read_bytes()
    files = {
        f"onestudent_311_9001_{FILE}": small.solved(1),
        "onestudent_LATE_312_9002_work.zip": own_zip,
        "threezoë_313_9003_scan.pdf": "%PDF",
    }
    week = download(small.folder / "week 1.zip", files)
    roster = write(small.folder / "my grades.csv", CANVAS)
    run = make(
        small, "grade", f"SUBMISSIONS={week}", f"ROSTER={roster}", "LATE_PENALTY=10", "ASSIGNMENT=1"
    )
    assert "Sent nothing: Five, Student (315); Four, Student (314)" in run.stdout, run.stderr
    assert uploaded(small)[0][3:] == []

    small.enter("One, Student (311)", {"1-why": 3.5})
    small.enter("One, Student (312)", {"1-why": 2})
    small.enter("One, Student (312)", {"1-why": "For the second."}, column="comment")
    week.unlink()  # the roster and the penalty are remembered, and so is everyone who sent a file
    grades = small.grade()
    assert [
        (row["status"], row["late"], row["total"], row["notes"].partition(". ")[0])
        for row in grades.values()
    ] == [
        ("missing", "", "", ""),
        ("missing", "", "", ""),
        ("complete", "", "9.5", ""),
        ("complete", "late", "1.0", ""),
        ("not graded", "", "", "The file threezoë_313_9003_scan.pdf is not a readable notebook"),
    ]
    rows, feedback = uploaded(small)
    assert rows == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Even numbers (71)"],
        ["", "", "", "", "", "Manual Posting"],
        ["    Points Possible", "", "", "", "", "10.00"],
        ["One, Student", "311", "007", "s1", "A", "9.50"],
        ["One, Student", "312", "008", "s2", "A", "1.00"],
    ]
    # Canvas finds the student and the submission by the two numbers in a file's name.
    assert list(feedback) == list(files)[:2]
    first, second = feedback.values()
    shown = nbformat.reads(first.decode(), 4).cells[0].outputs[0].data["text/html"]
    assert "Total: 9.5 of 10." in shown
    assert "For the second." not in shown
    page = ZipFile(io.BytesIO(second)).read(f"{NAME}.html").decode()
    assert "Total: 1 of 10, after 1 off for late work." in page
    assert "For the second." in page


def test_moodle_from_download_to_upload_with_two_students_of_one_name(small):
    def sent(number, changes):
        files = {f"Student 1_{number}_assignsubmission_file/{FILE}": small.solved(1, changes)}
        return download(small.folder / f"{number}.zip", files)

    # The first is marked before there is a roster, and before the second is known of.
    small.grade(sent(7004, {}))
    small.enter("Student 1 (7004)", {"1-why": 4})
    small.enter("Student 1 (7004)", {"1-why": r"Good: $x \iff y$."}, column="comment")
    roster = write(small.folder / "worksheet.csv", MOODLE)
    grades = small.grade(sent(7005, WRONG), "--roster", roster)
    assert {student: (row["status"], row["late"]) for student, row in grades.items()} == {
        "Student 1 (a@example.org)": ("complete", ""),
        "Student 1 (b@example.org)": ("pending", "late"),
        "Student 3 (c@example.org)": ("missing", ""),
    }
    rows, feedback = uploaded(small)
    expected = list(csv.reader(io.StringIO(MOODLE.removeprefix("\ufeff"))))
    expected[1][4] = "100.00"
    assert rows == expected[:2]

    # Moodle splits a folder's name at its underscores: name, participant, plugin type, plugin.
    pages = {tuple(name.split("/")[0].split("_")[1:4]): page for name, page in feedback.items()}
    first, second = (
        BeautifulSoup(pages[number, "assignsubmission", "file"], "html.parser")
        for number in ("7004", "7005")
    )
    assert first.select_one(".comment img.formula")["alt"] == r"x \iff y"
    assert not second.select(".comment")
    assert all(text in second.text for text in ("Doubling", "4 points for a", "Try other numbers."))
    assert "42" not in second.text

    row = small.workbook()["Student 1 (a@example.org)", "1-why"]
    assert (row["rubric"], row["model answer"]) == ("4 points for a reason.", "By definition.")
    (link,) = (
        cell.hyperlink for cell in load_workbook(small.course.marks)["Answers"][2] if cell.hyperlink
    )
    marking = BeautifulSoup((small.course.folder / link.target).read_bytes(), "html.parser")
    assert marking.find(id=link.location).h3.text == "Student 1 (a@example.org)"

    other_week = write(small.folder / "other.csv", MOODLE.replace("Participant 7", "Participant 8"))
    with pytest.raises(SystemExit, match="Nobody who sent 1-even-numbers is in"):
        small.grade(small.folder / "7005.zip", "--roster", other_week)


def test_a_resubmission_counts_holds_back_old_marks_and_outlasts_an_older_download(small):
    second = small.solved(1, {"1-why": "Better."})
    # Canvas's file numbers give the order, even against the dates.
    early = download(small.folder / "a.zip", {f"one_311_9001_{FILE}": small.solved(1, WRONG)}, 20)
    later = download(small.folder / "b.zip", {f"one_LATE_311_9050_{FILE}": second}, 10)
    student = "One, Student (311)"
    small.grade(early, "--roster", write(small.folder / "roster.csv", CANVAS))
    small.enter(student, {"1-why": 1})
    small.enter(student, {"1-why": "Too short."}, column="comment")
    small.enter(student, {"1-test": 3}, sheet="Tests")

    for again in (later, early):
        row = small.grade(again)[student]
        assert (row["status"], row["late"]) == ("recheck", "late")
        assert "1-test changed after marking. The work for 1-why changed" in row["notes"]
        assert small.workbook()[student, "1-why"]["answer"] == "Better."
    assert "An older version needs ROLLBACK=yes" in row["notes"]
    rows, feedback = uploaded(small)
    assert rows[3:] == []
    assert b"Too short." not in feedback[f"one_LATE_311_9050_{FILE}"]

    small.enter(student, {"1-test": None}, sheet="Tests")
    small.enter(student, {"1-why": None}, column="check")
    assert small.grade()[student]["total"] == "7.0"
    assert uploaded(small)[0][3][-1] == "7.00"

    for again in ([early, "--rollback"], [later]):
        row = small.grade(*again)[student]
        assert (row["automatic"], row["late"]) == ("0.0", "")


def test_without_file_numbers_an_older_or_replaced_version_does_not_come_back(small):
    def send(text, date):
        path = small.hand_in(f"one/{FILE}", small.solved(1, {"1-why": text}))
        os.utime(path, (date, date))
        small.grade(small.submissions)
        return small.workbook()["one", "1-why"]["answer"]

    assert send("Second.", 2e9) == "Second."
    assert send("First.", 1e9) == "Second."
    assert send("Third.", 3e9) == "Third."
    assert send("Second.", 4e9) == "Third."  # copying gave the old file a new date


def test_the_teacher_settles_two_files_sent_together_with_a_folder_named_by_login(small):
    versions = {f"one_311_900{n}_{FILE}": small.solved(1, {"1-why": f"{n}."}) for n in (1, 2)}
    other = {f"two_312_9003_{FILE}": small.solved(1, WRONG | {"1-why": "YOUR ANSWER HERE"})}
    excused = {f"four_314_9004_{FILE}": other[f"two_312_9003_{FILE}"]}
    week = download(small.folder / "week.zip", versions | other | excused)
    roster = write(small.folder / "roster.csv", CANVAS.replace("A,,,\n", "A,,7.00,\n", 1))
    rows = small.grade(week, "--roster", roster)
    assert rows["One, Student (311)"]["status"] == "not graded"
    assert rows["One, Student (312)"]["notes"] == "The upload changes 7.00 to 0."
    assert rows["Four, Student (314)"]["notes"] == "The roster says EX, which is kept."
    assert [row[1] for row in uploaded(small)[0][3:]] == ["312"]

    os.utime(small.hand_in(f"s1/{FILE}", small.solved(1, {"1-why": "Chosen."})), (2e9, 2e9))
    for again in (small.submissions, week):
        small.grade(again)
        assert small.workbook()["One, Student (311)", "1-why"]["answer"] == "Chosen."
    assert f"one_311_9001_{FILE}" in uploaded(small)[1]


def test_a_student_with_no_notebook_stays_on_the_sheet(small):
    write(small.submissions / "one.zip", "damaged")
    small.grade(small.submissions)
    shutil.rmtree(small.submissions)
    assert small.grade(assignment="")["one"]["status"] == "other file"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", [";", "\t"])
def test_a_gradebook_saved_by_a_spreadsheet_reads_the_same(tmp_path, encoding, delimiter):
    rows = csv.reader(io.StringIO(CANVAS))
    text = "\r\n".join(delimiter.join(row) for row in rows).replace(".00", ",00")
    roster = read_roster(write(tmp_path / "a.csv", text, encoding), NAME)
    assert roster.out_of == 10
    assert roster.find(Sender("s3", "s3")).student == "Three, Zoë (313)"
    assert roster.find(Sender("One, Student", "")) is None  # two have that name


def test_a_gradebook_full_of_accents_is_read(tmp_path):
    names = [f"Élève Ñúñez {number}" for number in range(3)]
    text = "Student,ID,Section,Even numbers (71)\n    Points Possible,,,10\n"
    text += "".join(f"{name},{number},A,\n" for number, name in enumerate(names))
    roster = read_roster(write(tmp_path / "a.csv", text, "cp1252"), NAME)
    assert [person.name for person in roster.people] == names


def test_a_chosen_column_is_remembered(small):
    week = download(small.folder / "a.zip", {f"one_311_9001_{FILE}": small.solved(1)})
    small.grade(week, "--roster", write(small.folder / "a.csv", LAST_WEEK), "--column=70")
    small.enter("One (311)", {"1-why": 2})
    small.grade()
    assert [row[-1] for row in uploaded(small)[0]] == ["Odd numbers (70)", "5.00", "4.00"]


def test_canvas_with_separate_name_columns_and_a_chosen_column(tmp_path):
    text = "LastName,FirstName,ID,SIS Login ID,Section,A (70),B (71)\n"
    text += "    Points Possible,,,,,5.00,20.00\nOne,Student,311,s1,A,,\n"
    roster = read_roster(write(tmp_path / "a.csv", text), NAME, column="71")
    assert (roster.out_of, roster.people[0].student) == (20, "One, Student (311)")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CANVAS.replace("Even numbers", "Homework"), r"Add COLUMN=.*Assignment 1 \(70\), Homework"),
        (LAST_WEEK, r"Add COLUMN=.*Odd numbers \(70\)"),
        (CANVAS.replace("312", "311"), "lists 311 more than once"),
        (CANVAS.replace("Points Possible", ""), "lost its row"),
        (MOODLE.replace('"Maximum grade"', "Scale"), "no maximum grade"),
        (MOODLE.replace('"Email address"', "Group"), "group submissions"),
        ("name,mark\n", "neither a Canvas gradebook"),
        ("", "neither a Canvas gradebook"),
    ],
)
def test_a_roster_that_could_misplace_marks_is_refused(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read_roster(write(tmp_path / "a.csv", text), NAME)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--reveal=yes"], "No assignment is called yes.*REVEAL=1,2"),
        (["--assignment=7"], "No assignment is called 7.*ASSIGNMENT=2"),
        (["--late-penalty=ten"], "'ten' is not a valid"),
        (["--late-penalty=110"], "from 0 to 100"),
        (["--late-penalty=10"], "LATE_PENALTY is for one assignment"),
        (["--roster=a.csv"], "ROSTER is for one assignment"),
        (["--time-limit=0"], "at least 1 second"),
    ],
)
def test_a_bad_option_changes_nothing(small, options, message):
    for number in (1, 2):
        small.hand_in(f"one/{number}.ipynb", small.solved(number))
    before = small.contents()
    with pytest.raises(SystemExit, match=message):
        small.grade(small.submissions, *options)
    assert small.contents() == before


def test_make_assignments_writes_five_handouts_and_a_wrong_seed_is_one_line(no_class):
    run = make(no_class, "assignments", "SEED=spring 2027")
    handouts = sorted(no_class.course.handouts.iterdir())
    assert len(handouts) == 5, run.stderr
    assert all(str(path) in run.stdout for path in handouts)
    run = make(no_class, "assignments", "SEED=other")
    assert run.returncode
    assert run.stderr.startswith("Error: The capstone in")
    assert "'spring 2027'" in run.stderr
