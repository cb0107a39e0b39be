"""Who is who. A student is their entry in a roster or, with none, the name on their files."""

import re

from more_itertools import map_reduce

from classroom.platforms import CANVAS, own_name
from classroom.records import Record
from classroom.results import Result
from classroom.rosters import Person, Roster
from classroom.submissions import Submission


def entry(one: Submission | Record, rosters: dict[str, Roster]) -> Person | None:
    """Look in the assignment's own roster or, if it has none, in the others."""
    searched = [rosters[one.assignment]] if one.assignment in rosters else rosters.values()
    return next(filter(None, (roster.find(one.sender) for roster in searched)), None)


def name(one: Submission | Record, rosters: dict[str, Roster]) -> str:
    person = entry(one, rosters)
    return person.student if person else one.student


def find_record(one: Submission, records: list[Record], rosters: dict[str, Roster]) -> Record:
    """The record that a submission belongs to, added to `records` if it is new."""
    filed = [record for record in records if record.assignment == one.assignment]
    same = [record for record in filed if one.student in (record.student, record.sender.student)]
    same += [record for record in filed if name(record, rosters) == name(one, rosters)]
    if not same:
        records.append(Record(name(one, rosters), one.assignment))
    return same[0] if same else records[-1]


def match_students(results: list[Result], rosters: dict[str, Roster]) -> None:
    """Give each result its roster entry and name, or a note on why it cannot be uploaded."""
    found = map_reduce(results, lambda result: (name(result.record, rosters), result.assignment))
    for (student, assignment), theirs in found.items():
        for result in theirs:
            if len(theirs) > 1 and assignment:
                result.private_notes.append(
                    f"{student} is under several names, so nothing is uploaded."
                )
                continue
            result.student = student
            if assignment in rosters:
                result.person = entry(result.record, rosters)
                if not result.person:
                    result.private_notes.append("Not on the roster, so nothing is uploaded.")


def missing(results: list[Result], rosters: dict[str, Roster]) -> list[Result]:
    """A line for each assignment that somebody handed in and this student did not."""
    lines = []
    everyone = {
        result.record.sender.lasting_name: result.student
        for result in sorted(results, key=lambda result: result.assignment)  # as last shown
    }
    for assignment in {result.assignment for result in results} - {""}:
        sent = [result.record for result in results if result.assignment == assignment]
        absent = {everyone[key] for key in everyone.keys() - {r.sender.lasting_name for r in sent}}
        if assignment in rosters:
            absent = {person.student for person in rosters[assignment].people}
        absent -= {name(record, rosters) for record in sent}
        lines += [Result(student, Record(student, assignment), "missing") for student in absent]
    return lines


def check_senders(
    files: list[Submission], records: list[Record], rosters: dict[str, Roster]
) -> None:
    """Stop if what reads as one Canvas student may be a prefix that several students share.

    Nothing in hw_2_1234_name.ipynb tells which it is. A roster does, and so does a classmate.
    """
    known: list[Submission | Record] = [*records, *files]
    canvas = [one for one in known if one.assignment and one.sender.platform == CANVAS]
    for sent in map_reduce(canvas, lambda one: one.assignment).values():
        # What each student called their files, without the count on a second copy.
        called = {
            (one.sender.student, re.sub(r"(-\d| ?\(\d\))?\.\w+$", "", own_name(one.sent_as)))
            for one in sent
        }
        who = {(one.sender.name, one.sender.number) for one in sent}
        shared = any(len(set(part)) == 1 for part in zip(*who, strict=True))
        if shared and len(called) > len(who) and not entry(sent[0], rosters):
            raise ValueError(
                f"{', '.join(sorted({one.sent_as for one in sent}))} read as Canvas's names, but "
                "may be several students' files. Nothing was graded. If they are from Canvas, add "
                "ROSTER=. If not, give each a plain name, in a folder of its student's own."
            )
