"""What a session is given, and the channel on which it reports."""

import hashlib
import json
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

# In a worker's folder. A confined session can write in the first, and read the second.
COURSE, KIT, JOB, EVENTS = "course", "kit", "job.json", "events"
MAX_EVENT_BYTES = 50_000_000
MAX_ERROR_CHARS, MAX_MESSAGE_CHARS, MAX_ANSWER_CHARS = 200, 1_000, 30_000  # The last fits a cell in Excel.


@dataclass(frozen=True)
class Job:
    cells: list[tuple[int, str]]  # Each code cell, with its number.
    checks: dict[str, str] = field(default_factory=dict)  # Each file's name and code. The session gets no such file.
    calls: dict[str, str] = field(default_factory=dict)  # The exercises to mark, each with the lesson's check(...).


class Channel:
    """Events go to a file as they happen, so they outlast the process.

    The file is outside the session's folder, but a cell could write to its descriptor. So each line is signed.
    """

    def __init__(self, path: Path, key: str) -> None:
        self._file, self._key, self._sent, self._lock = path.open("ab", buffering=0), key, 0, threading.Lock()

    def send(self, *event: object) -> None:
        with self._lock:
            self._file.write(_signed(json.dumps(event).encode(), self._sent, self._key) + b"\n")
            self._sent += 1


def read_events(path: Path, key: str) -> list[list[Any]]:
    """The events, up to the first line that the channel did not write."""
    with path.open("rb") as file:
        *lines, _cut_short = file.read(MAX_EVENT_BYTES).split(b"\n")
    events: list[list[Any]] = []
    for number, line in enumerate(lines):
        if line != _signed(text := line.partition(b" ")[2], number, key):
            return [*events, ["tampered", "it wrote to the grader's record of verdicts"]]
        events.append(json.loads(text))
    return events


def _signed(text: bytes, number: int, key: str) -> bytes:
    return (
        hashlib.blake2b(b"%d %b" % (number, text), key=key.encode(), digest_size=16).hexdigest().encode() + b" " + text
    )
