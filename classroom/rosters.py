"""A class list for one assignment: Canvas's exported gradebook, or Moodle's grading worksheet.

The layouts follow Canvas's lib/gradebook_exporter.rb and lib/gradebook_importer.rb, and Moodle's
mod/assign/gradingtable.php and mod/assign/feedback/offline/importgradeslib.php.
"""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from bs4 import UnicodeDammit

from classroom.course import Course, write_whole
from classroom.downloads import clean_name
from classroom.platforms import CANVAS, MOODLE, Sender

Rows = list[list[str]]


@dataclass
class Person:
    student: str  # as our sheets show them
    name: str
    number: str
    aliases: set[str]  # what else a folder of their work may be called
    row: list[str]
    status: str = ""  # only Moodle gives these two
    modified: str = ""  # when the student last changed their submission


@dataclass
class Roster:
    platform: str
    rows: Rows
    people: list[Person]
    column: int  # where the marks go
    out_of: float

    def find(self, sender: Sender) -> Person | None:
        """The one person that a file's name can mean. A platform's number outranks any name."""
        if sender.number:
            found = [
                one
                for one in self.people
                if one.number == sender.number and sender.platform == self.platform
            ]
        else:
            found = [one for one in self.people if sender.student in (one.student, *one.aliases)]
        return found[0] if len(found) == 1 else None

    def resubmissions_since(self, other: "Roster") -> int:
        """How many students' last change is later here than there, less how many are earlier."""
        here, there = (
            pd.to_datetime(
                pd.Series({one.number: one.modified for one in roster.people}),
                format="mixed",
                errors="coerce",
            )
            for roster in (self, other)
        )
        return int(here.gt(there).sum() - here.lt(there).sum())

    def write(self, path: Path, rows: Rows) -> None:
        """Write UTF-8 with commas and no byte-order mark, which both platforms take."""
        csv.writer(text := io.StringIO()).writerows(rows)
        write_whole(path, text.getvalue().encode())


def load_rosters(course: Course) -> dict[str, Roster]:
    """The roster last given for each assignment. Canvas's was stored with that column alone."""
    return {path.stem: read_roster(path, "") for path in sorted(course.rosters.glob("*.csv"))}


def read_roster(path: Path, assignment: str, column: str = "") -> Roster:
    """`column` is part of the assignment's heading in a Canvas gradebook."""
    try:
        text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup
        roster = _parse(text or "", assignment, column)
        numbers = Counter(person.number for person in roster.people)
        if twice := [number for number, count in numbers.items() if count > 1]:
            raise ValueError(f"lists {', '.join(twice)} more than once.")
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path} {error}") from error
    return roster


def as_number(text: str) -> float | None:
    """A mark, written with a decimal point or comma."""
    return float(text.replace(",", ".")) if re.fullmatch(r"\s*\d+([.,]\d+)?\s*", text) else None


def _parse(text: str, assignment: str, column: str) -> Roster:
    for delimiter in ",;\t":
        lines = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        rows = [row for row in lines if any(row)] or [[]]
        rows = [row + [""] * (len(rows[0]) - len(row)) for row in rows]
        if {"ID", "Section"} <= set(rows[0]):
            return _canvas(rows, assignment, column)
        if {"Identifier", "Status", "Grade"} <= set(rows[0]):
            return _moodle(rows)
    raise ValueError(
        "is neither a Canvas gradebook, with the columns ID and Section, nor a Moodle grading "
        "worksheet, with Identifier, Status and Grade. Download it again, with Moodle in English."
    )


def _canvas(rows: Rows, assignment: str, wanted: str) -> Roster:
    number, section = rows[0].index("ID"), rows[0].index("Section")
    possible = next((row for row in rows if "Points Possible" in row[0]), None)
    if not possible:
        raise ValueError("has lost its row 'Points Possible'. Export it again.")
    columns = {
        heading: place
        for place, heading in enumerate(rows[0])
        if re.search(r"\(\d+\)$", heading) and as_number(possible[place])
    }
    # Never by number: the teacher's "Assignment 1" need not be the book's. Nor is a lone column
    # taken on trust, for the export may be last week's.
    words = _words(wanted or assignment.partition("-")[2] or assignment)
    matches = [heading for heading in columns if not assignment or words in _words(heading)]
    if len(matches) != 1:
        raise ValueError(
            f"has no one column that is plainly for {assignment}. Add COLUMN= and the number in "
            f"brackets after one of these, which are all that carry points: {', '.join(columns)}."
        )
    place = columns[matches[0]]
    # Uploading the other columns would undo any grade entered in them since the export.
    kept = [[*row[: section + 1], row[place]] for row in rows]
    people = []
    for row in kept[1:]:
        if row[number].isdigit():
            name = clean_name(", ".join(row[:number]))
            aliases = {name, *row[number:section]}
            people.append(Person(f"{name} ({row[number]})", name, row[number], aliases, row))
    return Roster(CANVAS, kept, people, section + 1, as_number(possible[place]) or 0)


def _moodle(rows: Rows) -> Roster:
    headings = [heading.lower() for heading in rows[0]]
    if "group" in headings:
        raise ValueError("is for group submissions, whose files carry no student's number.")
    lines = [dict(zip(headings, row, strict=False)) for row in rows[1:]]
    out_of = as_number(lines[0].get("maximum grade", "")) if lines else None
    if not out_of:
        raise ValueError("gives no maximum grade. In Moodle, set the grade's type to Point.")
    emails = Counter(line.get("email address") for line in lines)
    people = []
    for row, line in zip(rows[1:], lines, strict=True):
        number = line["identifier"].removeprefix("Participant").strip()
        name = clean_name(line.get("full name", "Participant"))
        # The number changes from one assignment to the next, and the address does not.
        email = line.get("email address", "")
        student = f"{name} ({email if email and emails[email] == 1 else number})"
        aliases = {name, number, email, line.get("username", ""), line.get("id number", "")}
        status, modified = line["status"].strip(), line.get("last modified (submission)", "")
        if number.isdigit():
            people.append(Person(student, name, number, aliases, row, status, modified))
    return Roster(MOODLE, rows, people, headings.index("grade"), out_of)


def _words(text: str) -> str:
    words = [word for word in re.findall(r"\w+", text.lower()) if word not in ("and", "the")]
    return f" {' '.join(words)} "
