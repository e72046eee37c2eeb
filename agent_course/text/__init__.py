"""Make any value safe to keep (plain JSON, no keys) and safe to show (short, no terminal escapes)."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from agent_course.text.redaction import REDACTED, Redactor
from tool_runtime.shortening import shorten

MAX_DEPTH = 40
MAX_QUESTION_CHARS = 20_000

_SURROGATE = re.compile("[\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


class Cleaner:
    """Copies values as plain JSON data, without the secrets that the environment holds now."""

    def __init__(self) -> None:
        self._redactor = Redactor(REDACTED)
        self._seen: dict[str, str] = {}  # Each prompt repeats the one before it.

    def text(self, value: Any) -> str:
        """A string as it is, an exception as its type and message, and anything else as JSON."""
        if isinstance(value, BaseException):
            value = f"{type(value).__name__}: {value}".removesuffix(": ")
        if not isinstance(value, str):
            data = self.data(value)
            return data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)
        if value not in self._seen:
            self._seen[value] = _SURROGATE.sub("\ufffd", self._redactor.hide(value))
        return self._seen[value]

    def data(self, value: Any, _inside: tuple[int, ...] = ()) -> Any:
        if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
            return value
        if isinstance(value, str):
            return self.text(value)
        if id(value) in _inside or len(_inside) > MAX_DEPTH:
            return "[nested too deeply]"
        inside = (*_inside, id(value))
        if hasattr(type(value), "model_fields"):  # A pydantic model. Importing pydantic would slow every command.
            value = dict(value)
        elif is_dataclass(value) and not isinstance(value, type):
            value = {field.name: getattr(value, field.name) for field in fields(value)}
        if isinstance(value, Mapping):
            return {self.text(str(key)): self.data(item, inside) for key, item in value.items()}
        if isinstance(value, list | tuple | set):
            return [self.data(item, inside) for item in value]
        return self.text(str(value))


def visible(text: str) -> str:
    """Spell out control characters, so that neither a terminal nor a browser obeys them."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def cut(text: str, limit: int) -> str:
    """Keep both ends of a long text, and say how much is missing."""
    longest = limit + 40  # Below this, the mark would be as long as the cut.
    return shorten(text, longest, " [... {:,} characters cut ...] ", keep=limit, tail=limit // 4)


def one_line(text: str, limit: int) -> str:
    return visible(re.sub(r"\s*\n\s*", " ", cut(text.strip(), limit)))


def opening(text: str, limit: int) -> str:
    """The start of a text on one line, and how much is missing."""
    return one_line(shorten(text.strip(), limit + 30, " [... {:,} characters cut]", keep=limit), limit)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
