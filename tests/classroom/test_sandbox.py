"""A submission that tries the course folder which this test made, and this test's own server."""

import os
import shutil
import socket

import pytest

ATTEMPTS = """
import pathlib, socket
import blindcent_lite
course = pathlib.Path({course!r})
attempts = dict(
    read=lambda: (course / "mystery.json").read_text(),
    write=lambda: (course / "records" / "planted.txt").write_text("x"),
    connect=lambda: socket.create_connection(("127.0.0.1", {port}), timeout=5).close(),
    scratch=lambda: pathlib.Path("mine.txt").write_text("x"),
)
for name, attempt in attempts.items():
    try:
        attempt()
        print(name, "worked")
    except OSError:
        print(name, "failed")
def double(x): return 2 * x
"""


@pytest.mark.parametrize(("options", "outcome"), [([], "failed"), (["--no-sandbox"], "worked")])
def test_only_without_the_sandbox_can_code_reach_the_course_or_a_server(small, options, outcome):
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = ATTEMPTS.format(course=str(small.course.folder), port=server.getsockname()[1])
        small.hand_in("one/1-even-numbers.ipynb", small.solved(1, {"1-code": code}))
        assert small.grade(small.submissions, *options)["one"]["automatic"] == "6.0"
    assert f"read {outcome}\nwrite {outcome}\nconnect {outcome}\nscratch worked" in small.page(
        "one"
    )
    assert (small.course.records / "planted.txt").exists() == (outcome == "worked")


def test_a_course_inside_a_folder_that_the_sandbox_shows_stays_hidden(small, monkeypatch):
    monkeypatch.setenv("BLINDCENT_DATA", str(small.folder))
    (small.folder / "data.txt").write_text("the book's data")
    code = f"""import pathlib
print(pathlib.Path({str(small.folder)!r}, "data.txt").read_text().upper())
print("found", list(pathlib.Path({str(small.course.folder)!r}).iterdir()))"""
    small.hand_in("one/1-even-numbers.ipynb", small.solved(1, {"1-code": code}))
    small.grade(small.submissions)
    assert "DATA\nfound []" in small.page("one")


def pretend(small, monkeypatch, script):
    """Put a script that is called bwrap first on the PATH."""
    (small.folder / "bwrap").write_text(f'#!/bin/sh\n{script}\nexec {shutil.which("bwrap")} "$@"')
    (small.folder / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(small.folder), prepend=os.pathsep)


def test_an_old_bubblewrap_works_and_hides_the_teachers_environment(small, monkeypatch):
    pretend(small, monkeypatch, 'case "$*" in *--clearenv*) exit 1;; esac')
    monkeypatch.setenv("PRIVATE", "yes")
    code = "import os\nprint(os.environ.get('PRIVATE', 'un' + 'set'))"
    small.hand_in("one/1-even-numbers.ipynb", small.solved(1, {"1-code": code}))
    small.grade(small.submissions)
    assert "unset" in small.page("one")


def test_a_bubblewrap_that_cannot_start_is_not_said_to_need_installing(small, monkeypatch):
    pretend(small, monkeypatch, "echo No permission >&2; exit 1")
    with pytest.raises(SystemExit, match="cannot start: No permission") as refusal:
        small.grade(small.submissions)
    assert "install" not in str(refusal.value)


def test_without_bubblewrap_grading_stops_and_says_what_to_do(small, monkeypatch):
    small.hand_in("one/1-even-numbers.ipynb", small.solved(1))
    before = small.contents()
    monkeypatch.setenv("PATH", "")
    with pytest.raises(SystemExit, match="not installed.*apt install bubblewrap.*SANDBOX=no"):
        small.grade(small.submissions)
    assert small.contents() == before
