"""Make any value safe to keep (plain JSON, no keys) and safe to show (short, no terminal escapes)."""

import json
import math
import os
import re
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from pydantic import BaseModel

REDACTED = "[redacted]"
MIN_SECRET_LENGTH = 8  # Shorter values, such as "ollama" or "true", are placeholders and ordinary words.
MAX_DEPTH = 40

_SECRET_NAME = re.compile(
    r"(KEYS?|TOKEN|SECRETS?|PASSWORD|PASSWD|_PASS|CREDENTIALS?)\d*(_|$)(?!(PATH|FILE|DIR)$)", re.I
)
_KEY = re.compile(r"sk-(?:(?<![A-Za-z0-9]...)|(?<=\\[nrt]...))[A-Za-z0-9_*-]{16,}")  # But not "risk-...".
_SURROGATE = re.compile("[\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


class Cleaner:
    """Copies values as plain JSON data, without the secrets that the environment holds now."""

    def __init__(self) -> None:
        values = {value.strip() for name, value in os.environ.items() if _SECRET_NAME.search(name)}
        values = {value for value in values if len(value) >= MIN_SECRET_LENGTH}
        self._secrets = sorted(values | {json.dumps(value)[1:-1] for value in values}, key=len, reverse=True)
        self._seen: dict[str, str] = {}  # Each prompt repeats the one before it.

    def text(self, value: Any) -> str:
        """A string as it is, an exception as its type and message, and anything else as JSON."""
        if isinstance(value, BaseException):
            value = f"{type(value).__name__}: {value}".removesuffix(": ")
        if not isinstance(value, str):
            data = self.data(value)
            return data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)
        if value not in self._seen:
            text = value
            for secret in self._secrets:
                text = text.replace(secret, REDACTED)
            self._seen[value] = _SURROGATE.sub("\ufffd", _KEY.sub(REDACTED, text))
        return self._seen[value]

    def data(self, value: Any, _inside: tuple[int, ...] = ()) -> Any:
        if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
            return value
        if isinstance(value, str):
            return self.text(value)
        if id(value) in _inside or len(_inside) > MAX_DEPTH:
            return "[nested too deeply]"
        inside = (*_inside, id(value))
        if isinstance(value, BaseModel):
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
    if len(text) <= limit + 40:  # The mark would be as long as the cut.
        return text
    tail = limit // 4
    return f"{text[: limit - tail]} [... {len(text) - limit:,} characters cut ...] {text[-tail:]}"


def one_line(text: str, limit: int) -> str:
    return visible(re.sub(r"\s*\n\s*", " ", cut(text.strip(), limit)))


def opening(text: str, limit: int) -> str:
    """The start of a text on one line, and how much is missing."""
    text = text.strip()
    rest = f" [... {len(text) - limit:,} characters cut]" if len(text) > limit + 30 else ""
    return one_line(text[:limit] if rest else text, limit) + rest


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
