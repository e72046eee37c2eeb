"""Find a list in the question, and write the Python that sorts, counts or sums it, or finds its extremes."""

import ast
import re
from contextlib import suppress
from typing import Any

from agent_course.practice._arithmetic import NUMBER, numbers_in
from agent_course.practice._words import english

_ITEM = r"[^\W\d][\w'’-]*(?: (?!and\b|e\b)[A-Z][\w'’-]*)?"
_AND = r"(?:\s*[,、，]\s*(?:and |or |e |ou )?| and | or | e | ou )"
_NUMBERS = rf"-?{NUMBER}(?:(?:{_AND}| )-?{NUMBER}){{2,}}"
_WORDS = rf"(?<=[:：])\s*{_ITEM}(?:{_AND}{_ITEM})+|{_ITEM}(?:, {_ITEM}){{2,}}(?:{_AND}{_ITEM})?"
_STRAIGHT = str.maketrans("‘’“”，", "''\"\",")
_OPERATIONS = {
    "sorted": r"\b(sort\w*|order\w*|arrange|rank|alphabeti\w+|(a|de)scending|\w+est (to \w+est|first)|low to high)\b",
    "max": r"\b(max|maximum|largest|biggest|highest|greatest|longest)\b",
    "min": r"\b(min|minimum|smallest|lowest|least|shortest)\b",
    "sum": r"\b(sum|total|add)\b",
    "len": r"\b(count|how many|length|how long|size|number of)\b",
}
_ITSELF = r"\b(?:(?:these|this|my|list of) \w+(?: \w+s\b)?|(?:class )?list|(?:item|element|name|word|mark)s?|a to z)\b"
_BY_LENGTH, _BY_SURNAME = r"by (\w+ )?length|longest|shortest", r"(last|family|sur) ?-?name(.{0,12}first name)?"
_BACKWARDS = r"descending|decreasing|reverse|z ?(to|-) ?a|(larg|bigg|high|great|long)(est)? ((to|for) \w+|first)"


def list_in(text: str) -> tuple[list[Any], str] | None:
    """The first list in the text, written in brackets or with commas, and the text without it."""
    if not (match := re.search(r"(?s)\[.*\]", text) or re.search(_NUMBERS, text) or re.search(_WORDS, text)):
        return None
    with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        if match[0].startswith("["):
            return list(ast.literal_eval(match[0].translate(_STRAIGHT))), text.replace(match[0], " ")
    words = [item.strip(" '\"") for item in re.split(_AND, match[0].strip("[]"))]
    items = words if re.search(r"[^\W\d]", " ".join(words)) else numbers_in(match[0])
    return None if "[" in match[0][1:] else (list(items), text.replace(match[0], " "))


def program_in(text: str) -> tuple[str, str] | None:
    """Python for what the text asks about its list, or the code that it holds, and the words that this leaves out."""
    if fenced := re.search(r"(?s)```(?:python)?\s*(.+?)\s*```|`([^`]+[)\]])`|(?:^|[: ]\s*)(print\(.*\))", text):
        return fenced[1] or fenced[2] or fenced[3], ""
    items, rest = list_in(text) or ([], "")
    words, texts = english(rest), all(isinstance(item, str) for item in items)
    if not (asked := [name for name, pattern in _OPERATIONS.items() if re.search(pattern, words)]):
        return None
    options = ", key=lambda item: item.lower()" if texts and len({item[:1].isupper() for item in items}) > 1 else ""
    read = [_OPERATIONS[name] for name in asked]
    if re.search(_BY_LENGTH, words):
        options, read = ", key=len", [_BY_LENGTH, *read]
    elif "sorted" in asked and re.search(_BY_SURNAME, words.partition("first name")[0]):
        options = ", key=lambda item: ({0}[-1], {0}[0])".format("item.split()" if texts else "item")
        read = [_BY_SURNAME, *read]
    if "sorted" in asked:
        asked, options = ["sorted"], options + (", reverse=True" if re.search(_BACKWARDS, words) else "")
        read = [_BACKWARDS, *(pattern for pattern in read if pattern not in [*_OPERATIONS.values()][1:])]
    calls = [f"{name}(items{'' if name in ('sum', 'len') else options})" for name in asked]
    return f"items = {items!r}\nprint({', '.join(calls)})", re.sub("|".join([*read, _ITSELF]), " ", words)
