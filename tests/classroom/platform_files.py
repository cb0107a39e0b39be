"""Downloads and rosters, after the sources named in `classroom.platforms` and `.rosters`."""

import csv
import io
import os
from datetime import datetime, timedelta
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import nbformat

NAMES = {1: "1-even-numbers", 2: "2-odd-numbers"}
STUDENTS = {1: "Student A", 2: "Student A", 3: "Student B"}  # two share a name
SUBMITTED, LATE = "Submitted for grading", "Submitted for grading - 2 hours late"
DRAFT, NOTHING = "Draft (not submitted)", "No submission"


def hour(count):
    return datetime(2027, 1, 4) + timedelta(hours=count)


def zipped(files, method=ZIP_DEFLATED, time=0):
    with ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            text = nbformat.writes(content) if isinstance(content, dict) else content
            archive.writestr(ZipInfo(name, hour(time).timetuple()[:6]), text, method)
    return packed.getvalue()


def save(path, content, time=0):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    os.utime(path, (hour(time).timestamp(),) * 2)
    return path


class Canvas:
    def shown(self, student):
        return f"{STUDENTS[student]} (31{student})"

    def file(self, student, assignment, name, time=0, status=SUBMITTED):
        who = STUDENTS[student].lower().replace(" ", "") + "_LATE" * (status == LATE)
        return f"{who}_31{student}_{assignment}{time:03}{student}_{name}"

    def roster(self, assignment, sent):
        head = "Student,ID,Section,Even numbers (71),Odd numbers (72)\n Points Possible,,,100,100\n"
        return head + "".join(f"{name},31{student},A,,\n" for student, name in STUDENTS.items())

    def uploaded(self, course, assignment):
        with (course.upload / NAMES[assignment] / "grades.csv").open(encoding="utf-8") as file:
            return {int(row[1][-1]): float(row[3]) for row in list(csv.reader(file))[2:]}


class Moodle:
    def shown(self, student):
        return f"{STUDENTS[student]} ({student}@example.org)"

    def file(self, student, assignment, name, time=0, status=SUBMITTED):
        return f"{STUDENTS[student]}_70{assignment}{student}_assignsubmission_file/{name}"

    def roster(self, assignment, sent):
        """`sent` has the hour and status of each student's last submission."""
        text = "Identifier,Full name,Email address,Status,Grade,Maximum grade,"
        text += "Last modified (submission)\n"
        for student, name in STUDENTS.items():
            time, status = sent.get(student, (None, NOTHING))
            date = "-" if time is None else f"{hour(time):%A, %d %B %Y, %I:%M %p}"
            who = f"Participant 70{assignment}{student},{name},{student}@example.org"
            text += f'{who},{status},,100.00,"{date}"\n'
        return text

    def uploaded(self, course, assignment):
        with (course.upload / NAMES[assignment] / "grades.csv").open(encoding="utf-8") as file:
            return {int(row["Identifier"][-1]): float(row["Grade"]) for row in csv.DictReader(file)}
