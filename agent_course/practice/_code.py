"""Find a list in the question, and write the Python that sorts, counts or sums it, or finds its extremes."""

import ast
import re
from typing import Any

from agent_course.practice._arithmetic import NUMBER
from agent_course.practice._words import english

_ITEM = r"[^\W\d][\w'’-]*(?: (?!and\b|e\b)[A-Z][\w'’-]*)?"
_AND = r"(?:\s*[,、，]\s*(?:and |or |e |ou )?| and | or | e | ou )"
_BARE = [
    rf"-?{NUMBER}(?:(?:{_AND}| )-?{NUMBER}){{2,}}",
    rf"(?<=[:：])\s*{_ITEM}(?:{_AND}{_ITEM})+",
    rf"{_ITEM}(?:, {_ITEM}){{2,}}(?:{_AND}{_ITEM})?",
]
_OPERATIONS = {
    "sorted": r"\b(sort\w*|order\w*|arrange|rank|alphabeti\w+|ascending|descending|\w+est to \w+est)\b",
    "max": r"\b(max|maximum|largest|biggest|highest|greatest|longest)\b",
    "min": r"\b(min|minimum|smallest|lowest|least|shortest)\b",
    "sum": r"\b(sum|total|add)\b",
    "len": r"\b(count|how many|length|how long|size|number of)\b",
}
# Conditions that these five operations would silently ignore.
_BEYOND = (
    r"\b(even|odd|unique|distinct|duplicate\w*|second|third|than|times|positive|negative|prime|square\w*|letters?"
    r"|above|start\w*)\b|\d"
)


def list_in(text: str) -> tuple[list[Any], str] | None:
    """The first list in the text, written in brackets or with commas, and the text without it."""
    if match := re.search(r"\[.*\]", text, re.DOTALL):
        try:
            value = ast.literal_eval(match[0].translate(str.maketrans("‘’“”，", "''\"\",")))
        except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            value = None if "[" in match[0][1:] else _items(match[0][1:-1])
        return (list(value), text.replace(match[0], " ")) if isinstance(value, list | tuple) else None
    for pattern in _BARE:
        if match := re.search(pattern, text):
            return _items(match[0]), text.replace(match[0], " ")
    return None


def code_for(text: str) -> str | None:
    """Python for what the text asks about its list, or the code that the text itself holds."""
    if fenced := re.search(r"```(?:python)?\s*(.+?)\s*```|`([^`]+[)\]])`|(?:^|[: ]\s*)(print\(.*\))", text, re.DOTALL):
        return fenced[1] or fenced[2] or fenced[3]
    if not (found := list_in(text)):
        return None
    items, words = found[0], english(found[1])
    asked = [name for name, pattern in _OPERATIONS.items() if re.search(pattern, words)]
    if not asked or re.search(_BEYOND, words):
        return None
    options = _key(items, words)
    if "sorted" in asked:
        backwards = (
            r"descending|decreasing|reverse|z ?(to|-) ?a|(larg|bigg|high|great|long)est (to|first|for)|high to low"
        )
        asked, options = ["sorted"], options + (", reverse=True" if re.search(backwards, words) else "")
    calls = [f"{name}(items{'' if name in ('sum', 'len') else options})" for name in asked]
    return f"items = {items!r}\nprint({', '.join(calls)})"


def _key(items: list[Any], words: str) -> str:
    if re.search(r"by (\w+ )?length|longest|shortest", words):
        return ", key=len"
    by = re.search(r"(last|family|sur|first) ?-?name", words)
    if by and by[1] != "first":
        parts = "item.split()" if all(isinstance(item, str) for item in items) else "item"
        return f", key=lambda item: ({parts}[-1], {parts}[0])"
    mixed_case = all(isinstance(item, str) for item in items) and len({item[:1].isupper() for item in items}) > 1
    return ", key=lambda item: item.lower()" if mixed_case else ""


def _items(listed: str) -> list[Any]:
    if not re.search(r"[^\W\d]", re.sub(_AND, " ", listed)):
        return [int(n) if n.lstrip("-").isdigit() else float(n) for n in re.findall(rf"-?{NUMBER}", listed)]
    return [item.strip(" '\"") for item in re.split(_AND, listed)]
