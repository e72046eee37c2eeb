"""Add a real model's replies to a recording as they arrive, and ask it only what the recording lacks."""

import os
import threading
import time
from collections import Counter
from datetime import date
from pathlib import Path

import httpx2

from agent_course.models._conversation import opening
from agent_course.models._recording import Replies, header_line, line_of, read_recording, request_of
from agent_course.models._transports import Body, Exchange, Layer, Transport, _json_object, _respond, unstreamed

ANOTHER_MODEL = "another model"
_FILE = threading.Lock()
# How many replies to a request this process has had, by the first's line.
_played: Counter[tuple[Path, int]] = Counter()


class Recorder(Layer):
    """A stream is fetched whole, and then passed on as a stream.

    `unasked` holds the options that the course adds for this provider. They are left out of the file, so that the
    same cell matches whoever is to answer it.
    """

    def __init__(self, inner: Transport, path: Path, model: str, unasked: Body) -> None:
        super().__init__(inner)
        self._path, self._model, self._unasked = path, model, unasked
        self._is_ours = not path.exists() or read_recording(path)[0]["model"] == model

    def exchange(self, request: httpx2.Request) -> Exchange:
        body, started = _json_object(request.content), time.monotonic()
        if completion := self._held(body):
            return _respond(completion, body)
        return self._keep(body, (yield unstreamed(request, body)), started)

    def _request(self, body: Body) -> Body:
        return request_of({name: value for name, value in body.items() if (name, value) not in self._unasked.items()})

    def _held(self, body: Body) -> Body | None:
        """A lesson that asks ten times to see replies vary gets ten. At a temperature of 0 they do not, so one does."""
        if not self._is_ours or not self._path.exists():
            return None
        with _FILE:
            if not (replies := Replies(self._path).to(self._request(body))):
                return None
            turn = 0 if body.get("temperature") == 0 else _played[self._path, replies[0].line]
            if turn >= len(replies):
                return None
            _played[self._path, replies[0].line] += 1
            _log(replies[turn].line)
        return replies[turn].completion

    def _keep(self, body: Body, response: httpx2.Response, started: float) -> httpx2.Response:
        if not response.is_success:
            return response
        completion = _json_object(response.content)
        if not completion.get("choices"):  # As a success, this would read as an empty stream.
            return httpx2.Response(502, content=response.content, headers={"x-should-retry": "false"})
        if not self._is_ours:
            _log(ANOTHER_MODEL)
            return _respond(completion, body)
        choice, usage = completion["choices"][0], completion.get("usage") or {}
        call = {
            "question": opening(body)[-1],
            "reply": {name: choice["message"].get(name) for name in ("content", "tool_calls", "refusal")},
            "finish_reason": choice.get("finish_reason"),
            "usage": {name: count for name, count in usage.items() if isinstance(count, int)},
            "seconds": round(time.monotonic() - started, 1),
            "model": self._model,
            "date": str(date.today()),
            "request": self._request(body),
        }
        with _FILE, self._path.open("ab") as file:
            file.write((b"" if file.tell() else header_line(self._model)) + line_of(call))
            file.flush()
            _played[self._path, Replies(self._path).to(call["request"])[0].line] += 1
        return _respond(completion, body)


def _log(what: int | str) -> None:
    """Tell `record` which lines the lessons still use."""
    if log := os.environ.get("_COURSE_RECORD_LOG"):
        with Path(log).open("a", encoding="utf-8") as file:
            print(what, file=file)
