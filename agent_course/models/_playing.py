"""Answer from recordings. A reply plays only for the very request that it answered."""

from collections import Counter
from pathlib import Path
from threading import Lock
from typing import Any

from openai import OpenAIError

from agent_course import practice
from agent_course.models._conversation import opening
from agent_course.models._provider import PRACTICE_LABEL
from agent_course.models._recording import Held, RecordingError, Replies, remake
from agent_course.models._transports import Body
from agent_course.models.failure_log import note_failure
from agent_course.models.messages import ANSWERED_BY
from agent_course.notebook import live, traces
from agent_course.text import one_line

MAX_LISTED = 12
_authors: Counter[str] = Counter()  # Of the replies in the cell that is running.


class NotRecorded(RecordingError, OpenAIError):
    """The OpenAI client lets its own kind of error through. Any other would become "Connection error"."""


class _Player:
    def __init__(self, paths: list[Path]) -> None:
        self._files, self._played, self._lock = [Replies(path) for path in paths], Counter[int](), Lock()

    def _next(self, body: Body) -> Held | None:
        """Several replies to one request play in turn."""
        if not (replies := next(filter(None, (file.to(body) for file in self._files)), None)):
            return None
        with self._lock:
            self._played[id(replies)] += 1
            return replies[(self._played[id(replies)] - 1) % len(replies)]


class Replay(_Player):
    """One recording, and nobody else."""

    def __init__(self, path: Path) -> None:
        super().__init__([path])
        self._name, self.model = path.name, self._files[0].model
        if not self._files[0].questions:
            raise RecordingError(f"{path.name} holds no model calls. {remake()}")

    def answer(self, body: Body) -> Body:
        if held := self._next(body):
            return held.completion
        question, known = opening(body)[-1], self._files[0].questions
        if question in known:
            lines = ["It has that question, but with another prompt, tool, option or tool result."]
        else:
            lines = ["It has replies to:", *(f'  "{one_line(each, 120)}"' for each in known[:MAX_LISTED])]
            lines += [f"  and {len(known) - MAX_LISTED} more"] * (len(known) > MAX_LISTED)
        start = f'This request for "{one_line(question, 120)}" was not recorded in {self._name}.'
        advice = "A recording cannot answer anything new. For that, use a live model or COURSE_MODEL=practice."
        note_failure(error := NotRecorded("\n".join([start, *lines, advice])))
        raise error


class Recorded(_Player):
    """The first of these recordings that has a reply, or else the practice model. Each reply names its author."""

    def __init__(self, paths: list[Path]) -> None:
        super().__init__(paths)
        if shell := live.notebook():
            shell.events.register("post_run_cell", _name_the_authors)  # IPython registers a function only once.

    def answer(self, body: Body) -> Body:
        _, label, completion = self._next(body) or Held(0, PRACTICE_LABEL, practice.complete(body))
        _authors[label] += 1
        return {**completion, "system_fingerprint": ANSWERED_BY + label}


def _name_the_authors(cell: Any) -> None:
    """Under a cell, say who wrote its replies, unless its traces do so."""
    authors = "; ".join(f"{count} by the {label}" for label, count in _authors.items())
    is_untold = _authors.total() > traces.replies_shown
    _authors.clear()
    if is_untold and not type(getattr(cell, "result", None)).__module__.startswith("agent_course.tracing"):
        text = f"Replies in this cell: {authors}."
        live.show(live.aside(text), text)
