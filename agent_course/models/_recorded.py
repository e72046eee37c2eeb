"""The far end that gives a recorded reply only to the very request that it answered."""

from collections import Counter
from pathlib import Path
from typing import Any

from agent_course.models._provider import PRACTICE_LABEL
from agent_course.models._recording import Held, by_request, identity, request_of
from agent_course.models._transports import Body
from agent_course.models.messages import ANSWERED_BY
from agent_course.notebook import live
from agent_course.practice import complete

_authors: Counter[str] = Counter()  # Of the replies in the cell that is running.


class Recorded:
    def __init__(self, paths: list[Path]) -> None:
        self._held: dict[str, list[Held]] = {}
        for path in reversed(paths):
            self._held |= by_request(path)
        self._played: Counter[str] = Counter()
        if shell := live.notebook():
            shell.events.register("post_run_cell", _name_the_authors)  # IPython registers a function only once.

    def answer(self, body: Body) -> Body:
        """Several replies to one request play in turn."""
        if (asked := identity(body)) not in self._held:
            asked = identity(request_of(body))  # The file has any key hidden.
        if replies := self._held.get(asked):
            _, label, completion = replies[self._played[asked] % len(replies)]
            self._played[asked] += 1
        else:
            label, completion = PRACTICE_LABEL, complete(body)
        _authors[label] += 1
        return {**completion, "system_fingerprint": ANSWERED_BY + label}


def _name_the_authors(cell: Any) -> None:
    """Under a cell, say who wrote its replies, unless it ends in a trace, which does so itself."""
    authors = "; ".join(f"{count} by the {label}" for label, count in _authors.items())
    _authors.clear()
    if authors and not type(getattr(cell, "result", None)).__module__.startswith("agent_course.tracing"):
        text = f"Replies in this cell: {authors}."
        live.notebook().display_pub.publish({"text/html": live.aside(text), "text/plain": text})
