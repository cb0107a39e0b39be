"""Settle which assignment a platform's download is for, and which file is each student's work."""

from collections import Counter
from dataclasses import replace

from more_itertools import map_reduce

from classroom.course import digest
from classroom.records import Record
from classroom.submissions import UNKNOWN, Submission


def sort_files(
    files: list[Submission], records: list[Record], wanted: set[str]
) -> list[Submission]:
    """Return a submission for each download, student and assignment, with the earliest first.

    `wanted` holds the assignment that the teacher named, if any. Stray files are returned too.
    """
    submissions: list[Submission] = []
    downloads = map_reduce(files, lambda one: (one.download, one.sender.platform, one.sender.title))
    for (_, platform, _), sent in downloads.items():
        # Without a platform, a folder may hold several assignments, and handouts not yet begun.
        counted = {one.assignment for one in sent if not one.no_work} - {""}
        if wanted or (platform and any(one.assignment for one in sent)):
            counted = wanted or _assignments_of(sent, records)
        for theirs in map_reduce(sent, lambda one: one.student).values():
            _keep_to(counted or {one.assignment for one in sent} - {""}, theirs, records)
            for assignment, group in map_reduce(theirs, lambda one: one.assignment).items():
                submissions += [_choose(group)] if assignment else group
    return sorted(submissions, key=lambda one: one.order)


def _assignments_of(files: list[Submission], records: list[Record]) -> set[str]:
    """A student's folder may hold earlier work, so each student points to their latest new work.

    It may also hold a start on the next, so somebody must have sent that assignment alone.
    There are several only if the files were all taken in before, as separate downloads.
    """
    worked = [one for one in files if one.notebook and not one.no_work]
    filed = {(record.sender.upload, record.assignment) for record in records}
    known = {one.sender.upload for one in worked if (one.sender.upload, one.assignment) in filed}
    if worked and all((one.sender.upload, one.assignment) in filed for one in worked):
        return {one.assignment for one in worked}
    named = map_reduce(files, lambda one: one.student, lambda one: one.assignment, set)
    # An untouched or damaged file tells something too, if its sender has sent no other kind.
    telling = [
        one
        for one in files
        if one.assignment and (one in worked or named[one.student] <= {one.assignment, ""})
        if (one.sender.upload, one.assignment) in filed
        or (one.sender.upload not in known and not _is_on_file(one, records))
    ]
    held = map_reduce(telling, lambda one: one.student, lambda one: one.assignment, set)
    for name, count in Counter(map(max, held.values())).items():
        # A platform zips the whole class. New files from only some of those who sent this
        # assignment before may be mended work, sent to the next one by mistake.
        doubtful = (files[0].file.zipped and not known) and {True, False} == {
            record.sender.student in named
            for record in records
            if record.assignment == name and record.sent_as
        }
        if 3 * count >= 2 * len(held) and {name} in held.values() and not doubtful:
            return {name}
    raise ValueError(
        f"The {files[0].sender.platform} download with {files[0].path} holds "
        f"{', '.join(sorted({one.assignment for one in files} - {''}))}, and "
        "does not show which one it is for. Add its number, as in ASSIGNMENT=2. If several "
        "downloads were unzipped together, give each a folder of its own."
    )


def _is_on_file(one: Submission, records: list[Record]) -> bool:
    """Whether this very work has come through the platform before."""
    return (one.assignment, one.sender.lasting_name, one.version) in {
        (record.assignment, record.sender.lasting_name, record.version) for record in records
    }


def _keep_to(counted: set[str], theirs: list[Submission], records: list[Record]) -> None:
    """Take every other assignment from a student's files, with a note if new work is set aside.

    If one assignment counts, and they have no file for it, what they did send stands for it.
    """
    sent_it = any(one.assignment in counted for one in theirs) or theirs[0].student == UNKNOWN
    instead = min(counted) if len(counted) == 1 and not sent_it else ""
    for one in (one for one in theirs if one.assignment not in counted):
        if one.notebook:
            note = f"The file {one.file.parts[-1]} holds {one.assignment}, not {min(counted)}."
            is_news = not one.no_work and not _is_on_file(one, records)
            one.notes, one.notebook, one.no_work = [note] * bool(instead or is_news), None, True
        one.assignment = instead if one.notes else ""


def _choose(files: list[Submission]) -> Submission:
    """Pick the one file that holds work. Between versions sent together, never guess."""
    # A damaged notebook may be the real work, so it counts as a version. A PDF of it does not.
    worked = [one for one in files if (one.notebook or one.file.is_notebook) and not one.no_work]
    chosen = (worked or [one for one in files if one.no_work] or files)[0]
    names = ", ".join(one.path for one in files)
    if len({one.version for one in worked}) > 1:
        return replace(
            min(files, key=lambda one: one.order),
            notebook=None,
            no_work=False,
            version=digest(" ".join(one.checksum for one in files)),
            notes=[f"Several different files ({names}). Only one can count."],
        )
    if len(files) > 1:
        chosen.notes.append(f"Several files ({names}); {chosen.file.parts[-1]} was used.")
    return chosen
