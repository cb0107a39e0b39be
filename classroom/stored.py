"""The JSON files in a course folder. Every later release must read what an earlier one wrote.

To change a file's shape or meaning, raise FORMAT and convert the older shapes in `migration`.
"""

import json
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from classroom.course import write_whole

FORMAT = 3


def read_stored(path: Path, shape: type) -> Any:
    """Return a file as a `shape`, or refuse it if it is damaged or comes from a later release.

    A shape with a field called `format` is told the file's.
    """
    try:
        fields = json.loads(path.read_bytes())
        version = fields["format"] if hasattr(shape, "format") else fields.pop("format")
        if version <= FORMAT:
            return TypeAdapter(shape).validate_python(fields)
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise ValueError(f"{path} is damaged. Restore it from a backup.") from error
    raise ValueError(
        f"{path} is in format {version}, and this copy of the book reads up to format {FORMAT}. "
        "Update the book."
    )


def write_stored(path: Path, fields: dict[str, Any]) -> None:
    write_whole(path, json.dumps({"format": FORMAT, **fields}, indent=1).encode())
