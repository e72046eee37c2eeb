"""The file that holds a recording of a real model. docs/recordings.md describes it. Imports no LangChain."""

import json
import re
from collections import defaultdict
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from agent_course.models._conversation import opening
from agent_course.models._transports import Body
from agent_course.settings import SettingsError
from agent_course.text.commands import command
from agent_course.text.redaction import Redactor
from tool_runtime.errors import BadText
from tool_runtime.files import read_text

FORMAT = "agent-course recording"
VERSION = 1
MAX_BYTES = 50_000_000

_NOT_KEPT = ("model", "stream", "stream_options")
# Python 3.14 prints `dict[str, typing.Any]` in a tool's signature without the "typing.".
_BY_PYTHON = re.compile(r"(?<=[\[ ])typing\.(?=\w+[\],\[])")


class RecordingError(SettingsError):
    """A recording cannot be read, or does not hold what was asked."""


class Held(NamedTuple):
    line: int
    label: str
    completion: Body


def remake() -> str:
    return f"Restore it from a fresh copy, or make one with: {command('record LESSON --to FILE')}"


def header_line(model: str, made_by: str = "") -> bytes:
    return line_of(
        {"format": FORMAT, "version": VERSION, "model": model, "date": str(date.today()), "command": made_by}
    )


def request_of(body: Body) -> Body:
    """The part of a request that a recording keeps."""
    return in_strings(_kept(body), Redactor().hide)


def _identity(body: Body) -> str:
    """The same for two requests only if they differ in nothing but call ids, streaming and a provider's own fields."""
    numbers: dict[str, int] = {}

    def renumbered(message: Body) -> Body:
        message = {name: value for name, value in message.items() if value and name != "reasoning_content"}
        if calls := message.get("tool_calls"):
            message["tool_calls"] = [[numbers.setdefault(call["id"], len(numbers)), call["function"]] for call in calls]
        if "tool_call_id" in message:
            message["tool_call_id"] = numbers.get(message["tool_call_id"])
        return message

    request = _kept(body) | {"messages": [renumbered(message) for message in body["messages"]]}
    # Python 3.13 takes the indentation out of docstrings.
    request["tools"] = in_strings(request.get("tools"), lambda text: re.sub(r"\n +", "\n", text))
    return _BY_PYTHON.sub("", json.dumps(request, sort_keys=True))


def _kept(body: Body) -> Body:
    return {name: value for name, value in body.items() if name not in _NOT_KEPT and value is not None}


def _completion(call: Body, model: str, number: int) -> Body:
    """A recorded call as a server would send it."""
    reply = {**call["reply"], "role": "assistant"}
    if not call["request"]["messages"] or not isinstance(reply["content"], str | None):
        raise ValueError
    return {
        "id": f"chatcmpl-replay-{number}",
        "object": "chat.completion",
        "created": 0,
        "model": model,
        "choices": [{"index": 0, "message": reply, "finish_reason": call["finish_reason"]}],
        "usage": {name: int(tokens) for name, tokens in (call.get("usage") or {}).items()} or None,
    }


class Replies:
    """A recording's replies, in order, by the request that each answers."""

    def __init__(self, path: Path) -> None:
        header, lines = read_recording(path)
        self.model: str = header["model"]
        self._held: dict[str, list[Held]] = defaultdict(list)
        questions = []
        for number, line in lines:
            try:
                call = json.loads(line)
                label = label_of(header | {"date": str(date.fromisoformat(call.get("date", header["date"])))})
                key = _identity(call["request"]) if "date" in call else _undated(request_of(call["request"]))
                self._held[key].append(Held(number, label, _completion(call, self.model, number)))
                questions.append(opening(call["request"])[-1])
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                stopped = "If it is the last, and `record` was stopped, run that command again."
                raise RecordingError(f"Line {number} of {path.name} is damaged. {stopped} {remake()}") from None
        self.questions = list(dict.fromkeys(questions))

    def to(self, body: Body) -> list[Held]:
        """The file has any key hidden."""
        keys = (key(form(body)) for key in (_identity, _undated) for form in (_kept, request_of))
        return next((self._held[key] for key in keys if key in self._held), [])


def _undated(body: Body) -> str:
    """A line with no date does not hold its request's options, so it is known by the rest."""
    names = ("messages", "tools", "tool_choice", "response_format")
    return "undated " + _identity({name: body.get(name) for name in names})


def label_of(header: Body) -> str:
    return f"recording of {header['model']}, made on {header['date']}"


def read_recording(path: Path) -> tuple[Body, list[tuple[int, str]]]:
    """The checked header, and every later line with its number."""
    try:
        text = read_text(path, MAX_BYTES)
    except OSError as error:
        raise RecordingError(f"Cannot open the recording {path}: {error.strerror}. Check its name and size.") from None
    except BadText as error:
        raise RecordingError(f"The file is not a recording, or is damaged. {error}") from None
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


def line_of(record: Body) -> bytes:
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
