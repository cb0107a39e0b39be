"""The command line behind ``make assignments`` and ``make grade``."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from classroom import Course, grade, make_handouts, site_handouts
from classroom.grading import TIME_LIMIT


def parser() -> argparse.ArgumentParser:
    def path(text: str) -> Path:
        return Path(text).expanduser()  # make passes "~" through unexpanded

    top = argparse.ArgumentParser(prog="python -m classroom", description=__doc__)
    commands = top.add_subparsers(dest="command", required=True)

    handouts = commands.add_parser("assignments", help="write the handouts for your class")
    handouts.add_argument("--seed", help="any text; fixes the capstone's network on first use")

    grading = commands.add_parser("grade", help="grade a folder of submissions")
    grading.add_argument("submissions", type=path)
    grading.add_argument("--time-limit", type=int, default=TIME_LIMIT, help="seconds for a cell")
    grading.add_argument("--reveal", action="store_true", help="show hidden tests in feedback")

    for command in (handouts, grading):
        command.add_argument("--course", type=path, default="course", help="the class's folder")

    site = commands.add_parser("site-handouts", help="write the public practice handouts")
    site.add_argument("folder", type=path)
    return top


def run(options: argparse.Namespace) -> None:
    if options.command == "site-handouts":
        print(*site_handouts(options.folder), sep="\n")
        return
    course = Course(options.course)
    if options.command == "assignments":
        print("Give these to your students:", *make_handouts(course, seed=options.seed), sep="\n  ")
        print(f"Keep the rest of {course.folder} private, and back it up.")
        return

    results = grade(
        course, options.submissions, time_limit=options.time_limit, reveal=options.reveal
    )
    for result in results:
        for note in result.notes:
            print(f"! {result.student}, {result.assignment or 'no assignment'}: {note}")
    counts = Counter(result.status for result in results)
    print(", ".join(f"{count} {status}" for status, count in sorted(counts.items())))
    print(f"Grades:    {course.grades}\nFeedback:  {course.feedback}")
    print(f"Your marks go in {course.marks}. Save it, then grade again.")


if __name__ == "__main__":
    try:
        run(parser().parse_args())
    except (ValueError, OSError) as error:
        sys.exit(f"Error: {error}")
