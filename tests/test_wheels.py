"""The wheel cache, with the real pip and a local folder in place of the package index."""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import pytest

from blindcent_lite import wheels


@pytest.fixture
def published(tmp_path, monkeypatch):
    """Pin a tiny wheel that pip can find only in a local folder, and return its path."""
    path = tmp_path / "toy-1.0-py3-none-any.whl"
    with ZipFile(path, "w") as wheel:
        wheel.writestr("toy/data.txt", "payload")
        wheel.writestr(
            "toy-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: toy\nVersion: 1.0"
        )
        wheel.writestr("toy-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any")
    monkeypatch.setitem(wheels.PINS, "toy", ("1.0", hashlib.sha256(path.read_bytes()).hexdigest()))
    monkeypatch.setenv("BLINDCENT_DATA", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", tmp_path.as_uri())
    return path


def payload():
    with wheels.open_wheel("toy") as wheel:
        return wheel.read("toy/data.txt")


def cached():
    return [path.name for path in wheels.cache_folder().iterdir()]


def test_two_fetches_at_once_are_silent_and_then_need_no_index(published, capfd):
    with ThreadPoolExecutor(2) as pool:
        fetches = [pool.submit(payload) for _ in range(2)]
    assert [fetch.result() for fetch in fetches] == [b"payload"] * 2
    assert cached() == ["toy-1.0.whl"]
    assert capfd.readouterr() == ("", "")
    published.unlink()
    assert payload() == b"payload"


def test_a_damaged_copy_is_replaced(published):
    wheels.cache_folder().mkdir()
    (wheels.cache_folder() / "toy-1.0.whl").write_bytes(published.read_bytes()[:-9])
    assert payload() == b"payload"


def test_an_altered_download_is_refused_and_not_kept(published):
    with ZipFile(published, "a") as wheel:
        wheel.writestr("toy/extra.txt", "altered")
    with pytest.raises(OSError, match="expected SHA-256"):
        payload()
    assert cached() == []


def test_without_an_index_the_error_says_what_to_run(published):
    published.unlink()
    with pytest.raises(OSError, match=r"missing.*python -m blindcent_lite\.wheels"):
        payload()
