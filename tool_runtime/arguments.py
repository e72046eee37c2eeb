"""Arguments as small models really send them: "null" for nothing, and one string for a list."""

import re
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BeforeValidator

from tool_runtime.errors import NotFound

MAX_NAMES = 50
MAX_TEXT_CHARS = 1000
_NO_FILTER = ("all", "any", "overall", "everyone", "all subjects", "all students", "0", "0.0")


def explain_arguments(error: Any) -> str:
    """Turn pydantic's ValidationError into one line. Set it as a tool's `handle_validation_error`."""
    problems = "; ".join(f"{'.'.join(map(str, item['loc']))}: {item['msg']}" for item in error.errors())
    return f"Error: invalid arguments ({problems}). Correct them and call the tool again."


def or_none(value: Any) -> Any:
    return None if isinstance(value, str) and value.strip().lower() in ("", "null", "none", "n/a") else value


def as_list(value: Any) -> Any:
    items = [value] if isinstance(value, str) else value
    return [item for item in items if or_none(item) is not None] if isinstance(items, list) else items


OR_NONE = BeforeValidator(or_none)
OptionalText = Annotated[str | None, OR_NONE]
# For a filter, which a small model fills with "all" or 0 when it has no use for it.
OR_ANY = BeforeValidator(lambda value: None if str(value).lower() in _NO_FILTER else or_none(value))


def choice(default: str, **synonyms: str) -> BeforeValidator:
    """For a Literal: any letter case, a synonym, or nothing for the default."""
    return BeforeValidator(lambda value: synonyms.get(word := str(or_none(value) or default).lower(), word))


def only_known_arguments(tool: Any) -> Any:
    """Refuse a filter that the tool lacks. To ignore it would be to answer another question."""
    tool.args_schema.model_config["extra"] = "forbid"
    tool.args_schema.model_rebuild(force=True)
    return tool


def split_names(texts: list[str] | str, is_name: Callable[[str], object]) -> list[str]:
    """Split "A, B and C" or "['A', 'B']" into names. A known name that holds a comma or an "and" stays whole."""

    def split(text: str, separators: list[str]) -> list[str]:
        text = text.strip(" \t\n[]'\"")
        if not separators or not re.search("|".join(separators), text):
            return [text] if text else []
        try:
            if is_name(text):
                return [text]
        except NotFound:
            pass
        return [name for part in re.split(separators[0], text) for name in split(part, separators[1:])]

    texts = [texts] if isinstance(texts, str) else texts  # A text agent's one string skips the schema.
    if len(texts) <= MAX_NAMES and all(len(text) <= MAX_TEXT_CHARS for text in texts):
        names = [name for text in texts for name in split(text, [r"""[;\n]|['"], *['"]""", ",", " (?:and|or|e|ou|&) "])]
        if len(names) <= MAX_NAMES:
            return names
    raise ValueError(f"Give at most {MAX_NAMES} names, each under {MAX_TEXT_CHARS:,} characters.")
