"""The command line behind ``make assignments``, ``make grade`` and ``make answers``."""

import sys
from collections import Counter
from pathlib import Path
from typing import Any

import click
from more_itertools import map_reduce

from classroom.answers import write_answers
from classroom.course import Course
from classroom.grading import grade
from classroom.handouts import make_handouts
from classroom.results import Result

USUAL_FOLDER, USUAL_COURSE = Path("submissions"), Path("course")


def path(text: str) -> Path:
    return Path(text).expanduser()  # make passes "~" through unexpanded


commands = click.Group(help=__doc__)
course_option = click.option("--course", "folder", type=path, default=USUAL_COURSE)


@commands.command("assignments")
@course_option
@click.option("--seed", help="Any text. It fixes the capstone's network on first use.")
def hand_out(folder: Path, seed: str | None) -> None:
    """Write the handouts for your class."""
    print("Give these to your students:", *make_handouts(Course(folder), seed=seed), sep="\n  ")
    print(f"Keep the rest of {folder} private, and back it up.")


@commands.command("answers")
@course_option
@click.option("--reveal", default="", help="The assignments, as 1,2.")
def answer(folder: Path, reveal: str) -> None:
    """Write model answers, to give to your class."""
    paths = write_answers(Course(folder), reveal)
    print("Release these once nobody can resubmit:", *paths, sep="\n  ")


@commands.command("grade")
@course_option
@click.argument("submissions", type=path, required=False)
@click.option("--assignment", default="", help="The one that the download is for, as 2.")
@click.option("--roster", type=path, help="Canvas's gradebook, or Moodle's grading worksheet.")
@click.option("--column", default="", help="The assignment's number or title in Canvas.")
@click.option("--late-penalty", type=float, help="Percent of the full points that late work loses.")
@click.option("--reveal", default="", help="Assignments whose feedback shows the hidden tests.")
@click.option("--rollback", is_flag=True, help="Let these files replace later versions.")
@click.option("--sandbox/--no-sandbox", default=True, help="Without it, code has your rights.")
@click.option("--time-limit", default=60, help="Seconds for a cell.")
def grade_and_report(folder: Path, submissions: Path | None, **options: Any) -> None:
    """Grade a folder or zip of submissions, and take in your marks."""
    course = Course(folder)
    if not submissions and USUAL_FOLDER.exists():
        # Nothing in that folder says whose class it is, so it goes with the usual course alone.
        if course.folder == USUAL_COURSE.resolve():
            submissions = USUAL_FOLDER
        else:
            print(
                "./submissions is left alone. If it is this class's, add SUBMISSIONS=submissions."
            )
    results = grade(course, submissions, **options)
    for assignment, lines in sorted(map_reduce(results, lambda one: one.assignment).items()):
        report(course, assignment, lines)
    print(f"\nGrades:    {course.grades}\nFeedback:  {course.feedback}")
    print(f"Your marks go in {course.marks}. Save it, then grade again.")


def report(course: Course, assignment: str, lines: list[Result]) -> None:
    counts = Counter(result.status for result in lines)
    summary = ", ".join(f"{count} {status}" for status, count in sorted(counts.items()))
    print(f"\n{assignment or 'No assignment'}: {summary}")
    for result in lines:
        for note in result.notes + result.private_notes:
            print(f"  ! {result.student}: {note}")
    if late := [result.student for result in lines if result.record.late]:
        print(f"  Late: {'; '.join(late)}")
    if missing := [result.student for result in lines if result.status == "missing"]:
        print(f"  Sent nothing: {'; '.join(missing)}")
    if (course.rosters / f"{assignment}.csv").exists():
        print(f"  To upload: grades.csv, then feedback.zip, in {course.upload / assignment}")


def main(arguments: list[str] | None = None) -> None:
    try:
        commands(arguments, standalone_mode=False)
    except (ValueError, OSError, click.ClickException, click.Abort) as error:
        sys.exit(f"Error: {str(error) or 'stopped. Run the command again to go on.'}")


if __name__ == "__main__":
    main()
