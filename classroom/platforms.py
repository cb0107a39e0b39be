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

    @property
    def lasting_name(self) -> str:
        """What is the same in every assignment, which Moodle's number is not."""
        return self.name if self.platform == MOODLE else self.student


@cache
def sender(name: str) -> Sender | None:
    """Read a name that a platform gave, or return None for any other."""
    if match := re.fullmatch(r"([^_]+)_(\d+)_assignsubmission_.*", name):
        return Sender(f"{match[1]} ({match[2]})", match[1], MOODLE, match[2])
    if match := re.fullmatch(r".*?_(.+)_attempt_\d{4}(?:-\d\d){5}.*", name):
        return Sender(match[1], match[1], "Blackboard")
    if match := re.fullmatch(CANVAS_FILE, name):
        who, late, number, file_number = match.groups()
        return Sender(f"{who}_{number}", who, CANVAS, number, bool(late), int(file_number or 0))
    return None
