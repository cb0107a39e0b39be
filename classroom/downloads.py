"""List the files in a folder or zip of submissions. Nothing is unpacked to disk, or changed."""

import io
import re
import time
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from classroom.platforms import sender

LARGEST_FILE = 50  # in MB: a notebook, or a zip inside a zip
LARGEST_STUDENT_ZIP = 200  # unpacked
LARGEST_DOWNLOAD = 2000  # unpacked
MOST_FILES = 10_000  # in one zip
ZIP_ERRORS = (BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError)


@dataclass
class File:
    """A file's place in the download, in which a zip counts as a folder.

    An empty folder has nothing to `read`. Reading may raise any of ZIP_ERRORS.
    """

    parts: tuple[str, ...]
    date: float
    read: Callable[[], bytes] | None
    zipped: bool = False  # if so, copying it about has not changed its date

    @property
    def is_notebook(self) -> bool:
        return ".ipynb" in self.parts[-1].lower()


def list_files(download: Path) -> list[File]:
    try:
        files = list(_in_folder(download)) if download.is_dir() else _in_zip(download, ())
    except ZIP_ERRORS as error:
        raise ValueError(f"{download} cannot be read as a folder or a zip: {error}.") from error
    return [inside for file in files for inside in _opened(file)]


def _in_folder(folder: Path) -> Iterator[File]:
    for path in sorted(folder.rglob("*")):
        parts = tuple(map(clean_name, path.relative_to(folder).parts))
        if _is_clutter(parts):
            continue
        file = File(parts, path.lstat().st_mtime, partial(_read_file, path))
        if path.is_dir():
            if all(_is_clutter((inside.name,)) for inside in path.iterdir()):
                yield replace(file, read=None)
        elif path.suffix.lower() == ".zip" and not any(map(sender, parts)):
            try:
                yield from _in_zip(path, parts)  # it may be a whole download
            except ZIP_ERRORS as error:
                yield replace(file, read=partial(_fail, error))
        else:
            yield file


def _opened(file: File) -> list[File]:
    """The files in a student's zip, with its date, if it holds a notebook. Or else the file."""
    if not file.read or not file.parts[-1].lower().endswith(".zip"):
        return [file]
    try:
        inside = _in_zip(io.BytesIO(file.read()), file.parts, LARGEST_STUDENT_ZIP)
    except ZIP_ERRORS as error:
        return [replace(file, read=partial(_fail, error))]
    dated = [replace(one, date=file.date, zipped=file.zipped) for one in inside]
    return dated if any(one.is_notebook for one in inside) else [file]


def _in_zip(
    source: Path | io.BytesIO, outer: tuple[str, ...], limit: int = LARGEST_DOWNLOAD
) -> list[File]:
    try:
        archive = ZipFile(source, metadata_encoding="utf-8")  # many programs do not declare it
    except UnicodeDecodeError:
        archive = ZipFile(source)
    if len(archive.infolist()) > MOST_FILES:
        raise ValueError(f"it holds more than {MOST_FILES:,} files")
    _check_size(sum(member.file_size for member in archive.infolist()), limit)
    # Zipping a folder puts it around everything, where it would pass for a student's.
    wrapper = f"{Path(archive.filename).stem}/" if archive.filename and not outer else ""
    files = []
    for member in archive.infolist():
        path = member.filename.replace("\\", "/").removeprefix(wrapper)
        parts = tuple(part for part in map(clean_name, path.split("/")) if part not in ("", "."))
        if parts and not member.is_dir() and not _is_clutter(parts):
            date = time.mktime((*member.date_time, 0, 0, -1))
            files.append(File(outer + parts, date, partial(_unpack, archive, member), zipped=True))
    return files


def _check_size(size: int, megabytes: int) -> None:
    if size > megabytes * 10**6:
        raise ValueError(f"it holds more than {megabytes:,} MB")


def _fail(error: Exception) -> bytes:
    raise error


def _read_file(path: Path) -> bytes:
    if path.is_symlink() and path.suffix != ".ipynb":  # or it could bring any file into the sandbox
        raise ValueError("it is a link")
    _check_size(path.stat().st_size, LARGEST_FILE)
    return path.read_bytes()


def _unpack(archive: ZipFile, member: ZipInfo) -> bytes:
    # zipfile keeps to the size that it is asked for with these two methods only.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise ValueError("it is compressed in an unusual way")
    _check_size(member.file_size, LARGEST_FILE)
    return archive.open(member).read(member.file_size + 1)


def _is_clutter(parts: tuple[str, ...]) -> bool:
    # A student with one name may have "." as the other, and Moodle starts their folder with it.
    return any(re.match(r"\.(?! )|__MACOSX|__pycache__", part) for part in parts)


def clean_name(name: str) -> str:
    """A name as a workbook can hold it. Bytes that are not UTF-8 become visible escapes."""
    name = unicodedata.normalize("NFC", name.encode(errors="backslashreplace").decode())
    return re.sub(r"[\x00-\x1f]", "", name)
