"""Fit a tool's result to a model's context."""

from collections.abc import Iterable
from functools import wraps
from typing import Any

from langchain_core.tools import BaseTool

from tool_runtime.arguments import explain_arguments
from tool_runtime.errors import NotFound
from tool_runtime.shortening import shorten

MAX_RESULT_CHARS = 2500
MAX_VALUE_CHARS = 220
MAX_NAME_CHARS = 80
_CUT = " ... (cut short)"

Result = tuple[str, Any]  # The text that the model reads, and the record behind it.


def guarded(tool: Any) -> BaseTool:
    """Make a tool that returns a Result report its errors as text, and cut a result that is too long."""
    function = tool.func

    @wraps(function)
    def safely(*args: Any, **kwargs: Any) -> Result:
        try:
            text, record = function(*args, **kwargs)
        except (NotFound, ValueError) as error:
            text, record = f"Error: {error}", None
        return shorten(text, MAX_RESULT_CHARS, _CUT), record

    tool.func, tool.description = safely, " ".join(tool.description.split())
    tool.handle_validation_error = lambda error: clip(explain_arguments(error), MAX_RESULT_CHARS)
    return tool


def clip(value: object, limit: int = MAX_VALUE_CHARS) -> str:
    """A value on one line, so that a cell can neither flood a result nor pass for another line of it."""
    text = " ".join((", ".join(value) if isinstance(value, tuple | list) else str(value)).split())
    return shorten(text, limit, _CUT)


def joined(items: Iterable[str], limit: int = MAX_VALUE_CHARS) -> str:
    """A list as a sentence has it: "a, b and c"."""
    *first, last = [*items] or [""]
    return clip(f"{', '.join(first)} and {last}" if first else last, limit)


def counted(number: int, one: str, several: str) -> str:
    """Such as "1 student is" or "2 students are"."""
    return f"{number:,} {one if number == 1 else several}"


def some(entries: Iterable[str], room: int = MAX_RESULT_CHARS - 600) -> list[str]:
    """As many whole entries as there is room for, and always the first."""
    kept: list[str] = []
    for entry in entries:
        room -= len(entry) + 1
        if kept and room < 0:
            break
        kept.append(entry)
    return kept
