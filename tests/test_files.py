"""Reading a user's file."""

import tracemalloc
from pathlib import Path

from tool_runtime.files import read_bytes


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
