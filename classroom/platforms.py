"""How learning platforms name the files in a download.

The patterns follow Canvas's lib/content_zipper.rb and Moodle's mod/assign/classes/downloader.php.
"""

import re
from dataclasses import dataclass
from functools import cache

CANVAS, MOODLE = "Canvas", "Moodle"
# Canvas keeps the vowel signs of scripts such as Thai and Hindi, which Python's \w leaves out.
# It writes the student's name in lower case.
CANVAS_FILE = r"((?:[^\WA-Z]|[^ -~\w])+?)(_LATE|_late)?_(\d+)_(?:(\d+)_.+|text.html|link.html)"


@dataclass(frozen=True)
class Sender:
    """What the name of a file or folder says about the student who sent it."""

    student: str  # differs whenever the students do
    name: str
    platform: str = ""
    number: str = ""  # Canvas has one for each student; Moodle, for each student and assignment
    late: bool | None = None  # only Canvas says
    file_number: int = 0  # Canvas counts its uploads
    title: str = ""  # Blackboard names the assignment
    upload: str = ""  # the same in each download of this file, and in no other assignment

    @property
    def lasting_name(self) -> str:
        """What is the same in every assignment, which Moodle's number is not."""
        return self.name if self.platform == MOODLE else self.student


@cache
def sender(name: str) -> Sender | None:
    """Read a name that a platform gave, or return None for any other."""
    if match := re.fullmatch(r"([^_]+)_(\d+)_assignsubmission_.*", name):
        return Sender(f"{match[1]} ({match[2]})", match[1], MOODLE, match[2], upload=name)
    if match := re.fullmatch(r"(.*?)_(.+)_attempt_\d{4}(?:-\d\d){5}.*", name):
        return Sender(match[2], match[2], "Blackboard", title=match[1], upload=name)
    if match := re.fullmatch(CANVAS_FILE, name):
        who, late, number, file_number = match.groups()
        return Sender(
            f"{who}_{number}",
            who,
            CANVAS,
            number,
            bool(late),
            int(file_number or 0),
            upload=name.replace(late or "", "", 1),
        )
    return None


def own_name(path: str) -> str:
    """A path without what a platform put before it, or Canvas after a module sent twice."""
    added = r"^[^/]+?_(assignsubmission_file|attempt_[\d-]+|\d+_\d+)_|-\d+(?=\.py$)"
    return re.sub(added, "", path) if sender(path) else path
