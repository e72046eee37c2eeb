"""Write and read recordings of a real model. docs/recordings.md describes the file. Imports no LangChain."""

import json
import re
import threading
import time
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any

import httpx2

from agent_course._commands import command
from agent_course._redaction import Redactor
from agent_course._text_files import TooLarge, read_text
from agent_course.models._conversation import read_conversation
from agent_course.models._transports import Body, Transport, _json_object, _respond, _without_stop
from agent_course.settings import SettingsError

FORMAT = "agent-course recording"
VERSION = 1
MAX_BYTES = 50_000_000

_KEPT = ("messages", "tools", "tool_choice", "response_format", "temperature", "top_p", "seed")
_WRITING = threading.Lock()


class RecordingError(SettingsError):
    """A recording cannot be read, or does not hold what was asked."""


class Recorder(Transport):
    """Adds each successful call to the file. A stream is fetched whole, and then passed on as a stream."""

    def __init__(self, inner: Transport, path: Path, label: str) -> None:
        self._inner, self._path = inner, path
        self._model = label.rsplit(" (", 1)[0]  # The rest says where the model runs, which may name a host.

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        body, started = _json_object(request.read()), time.monotonic()
        response = self._inner.handle_request(_without_stop(request, body))
        response.read()
        return self._keep(body, response, started)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        body, started = _json_object(await request.aread()), time.monotonic()
        response = await self._inner.handle_async_request(_without_stop(request, body))
        await response.aread()
        return self._keep(body, response, started)

    def _keep(self, body: Body, response: httpx2.Response, started: float) -> httpx2.Response:
        if not response.is_success:
            return response
        completion = _json_object(response.content)
        if not completion.get("choices"):  # As a success, this would read as an empty stream.
            return httpx2.Response(502, content=response.content, headers={"x-should-retry": "false"})
        asked, choice, usage = read_conversation(body), completion["choices"][0], completion.get("usage") or {}
        call = {
            "question": asked.questions[-1],
            "tools": asked.tools,
            "step": asked.step,
            "reply": {name: choice["message"].get(name) for name in ("content", "tool_calls", "refusal")},
            "finish_reason": choice.get("finish_reason"),
            "usage": {name: count for name, count in usage.items() if isinstance(count, int)},
            "seconds": round(time.monotonic() - started, 1),
            "model": self._model,
            "request": request_of(body),
        }
        with _WRITING, self._path.open("ab") as file:
            file.write((b"" if file.tell() else header_line(self._model)) + _line(call))
        return _respond(completion, body)


def remake() -> str:
    return f"Restore it from a fresh copy, or make one with: {command('record LESSON --to FILE')}"


def header_line(model: str, made_by: str = "") -> bytes:
    return _line({"format": FORMAT, "version": VERSION, "model": model, "date": str(date.today()), "command": made_by})


def request_of(body: Body) -> Body:
    """The part of a request that a recording keeps, in the form in which a replay compares it."""
    return in_strings({name: body[name] for name in _KEPT if body.get(name) is not None}, Redactor().finish)


def read_label(path: Path) -> str:
    return label_of(read_recording(path)[0])


def label_of(header: Body) -> str:
    return f"recording of {header['model']}, made on {header['date']}"


def read_recording(path: Path) -> tuple[Body, list[tuple[int, str]]]:
    """The checked header, and every later line with its number."""
    try:
        text = read_text(path, MAX_BYTES)
    except OSError as error:
        raise RecordingError(f"Cannot open the recording {path}: {error.strerror}. Check the file's name.") from None
    except TooLarge:
        raise RecordingError(f"{path.name} is over {MAX_BYTES:,} bytes. Record fewer lessons in one file.") from None
    except UnicodeDecodeError:
        raise RecordingError(
            f"{path.name} is not UTF-8 text, so it is damaged or not a recording. {remake()}"
        ) from None
    lines = [(number, line) for number, line in enumerate(re.split(r"\r\n?|\n", text), 1) if line.strip()]
    try:
        header = json.loads(lines[0][1])
    except (IndexError, ValueError, RecursionError):
        header = None
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise RecordingError(f"{path.name} is not a recording: its first line is not a recording's header. {remake()}")
    version = header.get("version")
    if isinstance(version, int) and version > VERSION:
        raise RecordingError(
            f"{path.name} is a version {version} recording, and this course reads version {VERSION}. Update the course."
        )
    try:
        date.fromisoformat(header["date"])
        sound = version == VERSION and header["model"].strip() and header["model"].isprintable()
    except (KeyError, TypeError, ValueError, AttributeError):
        sound = False
    if not sound:
        raise RecordingError(f"The header of {path.name} needs a version, a model and a date (YYYY-MM-DD). {remake()}")
    return header, lines[1:]


def _line(record: Body) -> bytes:
    # Half a surrogate pair has no UTF-8 form, and its backslash form is valid JSON.
    text = json.dumps(in_strings(record, Redactor().hide), ensure_ascii=False)
    return (text + "\n").encode("utf-8", "backslashreplace")


def in_strings(value: Any, change: Callable[[str], str]) -> Any:
    """A copy of JSON data, with a change made to each string."""
    if isinstance(value, dict):
        return {change(name): in_strings(each, change) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [in_strings(each, change) for each in value]
    return change(value) if isinstance(value, str) else value
