"""What the advisor's tools share: they never raise, and their text always fits a model's context."""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, wraps
from typing import Any

from langchain_core.tools import BaseTool, tool

from helpers.school import DataError, NotFound, School, University
from helpers.school.vocabulary import spoken
from helpers.tools._errors import explain_arguments

MAX_RESULT_CHARS = 2500
MAX_VALUE_CHARS = 220
MAX_NAME_CHARS = 80

Result = tuple[str, Any]  # The text that the model reads, and the record behind it.


def advisor_tool(function: Callable[..., Result]) -> BaseTool:
    """Like @tool, for a function that returns a Result."""

    @wraps(function)
    def safely(*args: Any, **kwargs: Any) -> Result:
        try:
            text, record = function(*args, **kwargs)
        except (NotFound, DataError, ValueError) as error:
            text, record = f"Error: {error}", None
        return text if len(text) <= MAX_RESULT_CHARS else _cut(text, MAX_RESULT_CHARS), record

    made = tool(safely, response_format="content_and_artifact", description=" ".join((function.__doc__ or "").split()))
    made.handle_validation_error = lambda error: clip(explain_arguments(error), MAX_RESULT_CHARS)
    return made


def opened(school: School | None) -> School:
    """The school that was given, or the default one, which is read once."""
    return _default_school(os.environ.get("COURSE_DATA")) if school is None else school


@lru_cache(maxsize=1)
def _default_school(setting: str | None) -> School:  # The argument makes a changed setting load afresh.
    return School.load()


def _cut(text: str, limit: int) -> str:
    return text[: limit - 16] + " ... (cut short)"


def clip(value: object, limit: int = MAX_VALUE_CHARS) -> str:
    """A value on one line, so that a cell can neither flood a result nor pass for another line of it."""
    text = " ".join((", ".join(value) if isinstance(value, tuple | list) else str(value)).split())
    return text if len(text) <= limit else _cut(text, limit)


def labelled(fields: Mapping[str, object], limit: int = MAX_VALUE_CHARS) -> list[str]:
    return [f"{label}: {clip(value, limit) if value else 'not recorded'}" for label, value in fields.items()]


def marks(scores: Mapping[str, float]) -> str:
    return ", ".join(f"{spoken(subject)} {mark:g}" for subject, mark in scores.items())


def some(entries: Iterable[str], room: int = MAX_RESULT_CHARS - 600) -> list[str]:
    """As many whole entries as there is room for, and always the first."""
    kept: list[str] = []
    for entry in entries:
        room -= len(entry) + 1
        if kept and room < 0:
            break
        kept.append(entry)
    return kept


def correction(school: School, typed: str, university: University) -> list[str]:
    if school.is_exact(typed, university):
        return []
    return [f'Note: "{clip(typed, MAX_NAME_CHARS)}" was corrected to {clip(university.name, MAX_NAME_CHARS)}.']


def sample_note(school: School, note: str) -> list[str]:
    """The note, only if this is the course's own made-up school."""
    return [f"Note: sample data; {note}."] if school.is_sample else []
