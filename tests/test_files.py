"""Reading and replacing a user's file."""

import tracemalloc
from pathlib import Path

import pytest

from tool_runtime.files import read_bytes, write_text


def test_a_small_file_does_not_reserve_the_memory_of_the_limit(tmp_path):
    path = tmp_path / "marks.csv"
    path.write_bytes(b"name,maths\nAna,9\n")
    tracemalloc.start()
    try:
        data = read_bytes(path, max_bytes=100_000_000)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert data == b"name,maths\nAna,9\n"
    assert peak < 1_000_000


def test_a_file_that_is_saved_again_just_before_it_opens_is_read_whole(tmp_path, monkeypatch):
    path, newer = tmp_path / "marks.csv", tmp_path / "newer.csv"
    path.write_bytes(b"name,maths\n")
    newer.write_bytes(b"name,maths\nAna,9\n")
    really_open = Path.open
    monkeypatch.setattr(Path, "open", lambda file, mode: really_open(newer.replace(file), mode))
    assert read_bytes(path) == b"name,maths\nAna,9\n"


def test_a_read_only_file_is_not_replaced(tmp_path, monkeypatch):
    (path := tmp_path / "marks.csv").write_bytes(b"mine")
    monkeypatch.setattr("os.access", lambda *arguments: False)  # An administrator may write to any file.
    with pytest.raises(PermissionError, match="read-only"):
        write_text(path, "ours")
    assert path.read_bytes() == b"mine"
