"""Reading a user's file."""

import tracemalloc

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
