"""Find a list in the question, and write the Python that sorts, counts or sums it, or finds its extremes."""

import ast
import re
from contextlib import suppress
from typing import Any

from agent_course.practice._arithmetic import NUMBER, numbers_in
from agent_course.practice._words import english

_AND = r"(?:\s*[,、，]\s*(?:and |or |e |ou )?| and | or | e | ou )"
_NUMBERS = rf"-?{NUMBER}(?:(?!,\d)(?:{_AND}| )-?{NUMBER}){{2,}}"
_STRAIGHT = str.maketrans("‘’“”，", "''\"\",")
_OPERATIONS = {
    "sorted": r"\b(sort\w*|order\w*|arrange|alphabeti\w+|(a|de)scending|(small|low|larg|bigg|high)(est)? to \w+)\b",
    "max": r"\b(max|maximum|largest|biggest|highest|greatest)\b",
    "min": r"\b(min|minimum|smallest|lowest|least)\b",
    "sum": r"\b(sum|total|add)\b",
    "len": r"\b(count|how many|length|number of)\b",
}
_ITSELF = r"\b(?:(?:these|this|my|list of) \w+s\b|(?:class )?list|(?:item|element|name|mark)s?|a to z)\b"
_BY_SURNAME = r"(last|family|sur) ?-?name(.{0,12}first name)?"
_BACKWARDS = r"descending|decreasing|reverse|z ?(to|-) ?a|(larg|bigg|high|great)(est)? ((to|for) \w+|first)"


def list_in(text: str) -> tuple[list[Any], str] | None:
    """The first list in the text, written as in Python or as numbers with commas, and the text without it."""
    with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        if match := re.search(r"(?s)\[.*\]", text):
            return list(ast.literal_eval(match[0].translate(_STRAIGHT))), text.replace(match[0], " ")
        if match := re.search(_NUMBERS, text):
            return numbers_in(match[0]), text.replace(match[0], " ")
    return None


def program_in(text: str) -> tuple[str, str] | None:
    """Python for what the text asks about its list, or the code that it holds, and the words that this leaves out."""
    if fenced := re.search(r"(?s)```(?:python)?\s*(.+?)\s*```|`([^`]+[)\]])`|(?:^|[: ]\s*)(print\(.*\))", text):
        return fenced[1] or fenced[2] or fenced[3], ""
    items, rest = list_in(text) or ([], "")
    words, texts = english(rest), all(isinstance(item, str) for item in items)
    asked = [name for name, pattern in _OPERATIONS.items() if re.search(pattern, words)]
    if not asked or (texts and {"max", "min", "sum"} & set(asked)):  # Words have no size that Python knows.
        return None
    if asked[0] != "sorted":  # One operation only: the words of any other are left unread.
        return f"items = {items!r}\nprint({asked[0]}(items))", re.sub(f"{_OPERATIONS[asked[0]]}|{_ITSELF}", " ", words)
    options = ", key=lambda item: item.lower()" if texts and len({item[:1].isupper() for item in items}) > 1 else ""
    read = [_BACKWARDS, _OPERATIONS["sorted"], _ITSELF]
    if re.search(_BY_SURNAME, words.partition("first name")[0]):
        options = ", key=lambda item: ({0}[-1], {0}[0])".format("item.split()" if texts else "item")
        read.insert(0, _BY_SURNAME)
    options += ", reverse=True" if re.search(_BACKWARDS, words) else ""
    return f"items = {items!r}\nprint(sorted(items{options}))", re.sub("|".join(read), " ", words)
