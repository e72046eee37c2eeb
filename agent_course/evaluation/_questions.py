"""Read a question set. docs/evaluation.md describes the format."""

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agent_course.evaluation._facts import Choices, words
from agent_course.text import MAX_QUESTION_CHARS
from agent_course.text.language import LANGUAGES, name_of
from tool_runtime.errors import BadText, Explained
from tool_runtime.files import expanded, read_text

FORMAT_VERSION = 1
MAX_FILE_BYTES = 2_000_000
MAX_QUESTIONS = 2_000
MAX_ITEMS = 100  # In any one list of a row.
OFFERS = ("all", "general", "advisor")
_FIELDS = ("question", "tools", "facts", "absent", "ordered", "error", "language", "offer", "note", "version")
_LANGUAGES = {name.lower(): code for code in LANGUAGES for name in (code, name_of(code))} | {"": ""}
_EXAMPLE = '{"question": "What is 17*6?", "tools": ["calculator"], "facts": ["102"]}'


class QuestionError(Explained, ValueError):
    """A question set cannot be used. The message gives the place and the fix."""


@dataclass(frozen=True)
class Question:
    where: str
    text: str
    tools: list[Choices] | None  # None: any tools will do. Empty: none may be called.
    facts: list[Choices]
    absent: list[Choices]
    ordered: bool
    error: bool  # The right call is one that returns an error.
    language: str  # One of LANGUAGES, or empty if any will do.
    offer: str
    note: str

    def check_tools(self, offered: Collection[str]) -> None:
        for choices in self.tools or ():
            for name in choices:
                if name not in offered:
                    raise QuestionError(f"{self.where}: the agent has no tool {name!r}. Use: {', '.join(offered)}.")


def read_questions(source: str | Path | Sequence[dict[str, Any]]) -> list[Question]:
    """The questions in a JSON Lines file, or in a list of dicts."""
    if isinstance(source, str | Path):
        rows = _rows_in(expanded(source))
    elif isinstance(source, Sequence):
        rows = [(f"Question {number}", row) for number, row in enumerate(source, 1)]
    else:
        raise QuestionError(f"Give the questions as a file's path, or as a list such as [{_EXAMPLE}].")
    if not rows:
        raise QuestionError(f"There are no questions. Add one such as {_EXAMPLE}")
    if len(rows) > MAX_QUESTIONS:
        raise QuestionError(f"There are more than {MAX_QUESTIONS:,} questions. Split them into smaller sets.")
    return [_question(where, row) for where, row in rows]


def spread(questions: list[Question], size: int) -> list[Question]:
    """`size` questions at even steps through the set, so always the same ones."""
    size = min(size, len(questions))
    return [questions[step * len(questions) // size] for step in range(size)]


def _rows_in(path: Path) -> list[tuple[str, Any]]:
    try:
        text = read_text(path, MAX_FILE_BYTES)
    except OSError as error:
        raise QuestionError(f"Cannot read {path}: {error.strerror}. Give a .jsonl file. Split a large one.") from None
    except BadText as error:
        raise QuestionError(str(error)) from None
    rows = []
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):  # splitlines() also splits inside strings.
        if line := line.replace("\ufeff", "").strip():
            where = f"{path.name}, line {number}"
            try:
                rows.append((where, json.loads(line)))
            except (ValueError, RecursionError):
                fix = f"Write each question on one line, with straight double quotes and no comma after it: {_EXAMPLE}"
                raise QuestionError(f"{where} is not valid JSON. {fix}") from None
    return rows


def _question(where: str, row: Any) -> Question:
    def require(condition: object, fix: str) -> None:
        if not condition:
            raise QuestionError(f"{where}: {fix}")

    def choices(field: str) -> list[Choices]:
        items = [_listed(item) for item in _listed(row.get(field))]
        require(max(map(len, [items, *items])) <= MAX_ITEMS, f'"{field}" has over {MAX_ITEMS} items. Shorten it.')
        usable = all(item and all(type(one) in (str, int, float) and words(str(one)) for one in item) for item in items)
        require(usable, f'"{field}" must be a list of words or numbers, with any alternatives in an inner list.')
        return [tuple(str(one).strip() for one in item) for item in items]

    require(isinstance(row, dict), f"each question must be one object, such as {_EXAMPLE}")
    readable = row.get("version") in (None, FORMAT_VERSION, str(FORMAT_VERSION))
    require(readable, f'only "version": {FORMAT_VERSION} can be read. Correct it, or update the course.')
    for field in row:
        require(field in _FIELDS, f"there is no field {field!r}. Use: {', '.join(_FIELDS)}.")
    text, ordered, error = row.get("question"), row.get("ordered", False), row.get("error", False)
    language = _LANGUAGES.get(re.split("[-_]", str(row.get("language") or "").strip().lower())[0])
    offer = str(row.get("offer", "all")).strip().lower()
    require(isinstance(text, str) and text.strip(), f'"question" needs some text, as in {_EXAMPLE}')
    require(len(text) <= MAX_QUESTION_CHARS, f"the question is over {MAX_QUESTION_CHARS:,} characters. Shorten it.")
    for field in ("ordered", "error"):
        require(isinstance(row.get(field, False), bool), f'"{field}" must be true or false, without quotes.')
    require(language is not None, f'"language" must be one of: {", ".join(LANGUAGES)}.')
    require(offer in OFFERS, f'"offer" must be one of: {", ".join(OFFERS)}.')
    tools = None if row.get("tools") is None else choices("tools")
    facts, absent = choices("facts"), choices("absent")
    require(tools is not None or facts or absent or language, 'any answer would pass. Add "tools" or "facts".')
    text = text.strip().encode("utf-8", "replace").decode()
    return Question(where, text, tools, facts, absent, ordered, error, language or "", offer, str(row.get("note", "")))


def _listed(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]
