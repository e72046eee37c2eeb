"""Turning a cell's text into a value. Each function raises ValueError with the cause and the fix."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

from tool_runtime.errors import short
from tool_runtime.folding import fold
from tool_runtime.tables.headers import subject_key

NO_VALUE = {"", "-", "--", "–", "—", "na", "n/a", "n/d"}  # in a column of numbers
LEVELS = {"a1": 2.0, "a2": 3.5, "b1": 5.0, "b2": 7.0, "c1": 8.5, "c2": 10.0}
LEVELS |= {"basic": 3.5, "intermediate": 5.0, "advanced": 8.5, "fluent": 10.0, "native": 10.0}
LEVELS |= {"basico": 3.5, "intermediario": 5.0, "avancado": 8.5, "fluente": 10.0, "nativo": 10.0}
_NUMBER = re.compile(r"\+?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]\d\d)?")
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[‘’][^‘’]*’|“[^”]*”"""


def text(cell: str) -> str:
    return unicodedata.normalize("NFC", " ".join(cell.split()))


def number(cell: str) -> float | None:
    """7.5 or 7,5. None for anything else."""
    cell = unicodedata.normalize("NFKC", cell).strip()
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def mark(cell: str) -> float | None:
    if unicodedata.normalize("NFKC", cell).strip().lower() in NO_VALUE:
        return None
    if (value := number(cell)) is not None and value <= 10:
        return value
    raise ValueError(f'"{short(cell)}" is not a mark from 0 to 10. Type one such as 7.5, or leave it blank.')


def level(cell: str) -> float | None:
    return LEVELS.get(fold(cell)) or mark(cell)


def year(cell: str) -> int | None:
    """2029, also as a spreadsheet may spoil it (2029.0, 2.029) or as part of a date."""
    if fold(cell) in NO_VALUE:
        return None
    match = re.fullmatch(r"(?:\d\d?[/.-]){0,2}([12][.,]?\d{3})(?:[.,]0+|-\d\d-\d\d)?", fold(cell))
    if match and 1900 <= (value := int(re.sub("[.,]", "", match[1]))) <= 2200:
        return value
    raise ValueError(f'"{short(cell)}" is not a year. Type one such as 2029, or leave it blank.')


def ranking(cell: str) -> int | None:
    """3, #3, 3rd or 3º. A band such as 101-150 counts as its first place."""
    if fold(cell) in NO_VALUE:
        return None
    if match := re.fullmatch(
        r"[#=]?([1-9]\d{0,2}[.,]\d{3}|[1-9]\d{0,5})([.,]0+|st|nd|rd|th|[oa°+=]|-\d+)?", fold(cell)
    ):
        return int(re.sub("[.,]", "", match[1]))
    raise ValueError(f'"{short(cell)}" is not a place in a ranking. Type a whole number from 1, or leave it blank.')


def items(cell: str) -> tuple[str, ...]:
    """A list typed as `a; b`, as `['a', 'b']`, one to a line, or, with none of those, as `a, b`."""
    cell = cell.strip()
    if re.fullmatch(rf"\[\s*(?:(?:{_QUOTED})\s*(?:[,;]\s*|(?=\])))*\]", cell):
        parts = [re.sub(r"\\(['\"\\])", r"\1", part[1:-1]) for part in re.findall(_QUOTED, cell)]
    elif re.fullmatch(r"\[[^\[\]'\"‘’“”]*\]", cell):
        return items(cell[1:-1])
    elif cell.startswith("[") or cell.count("[") != cell.count("]"):
        raise ValueError(f"the list {short(cell)} is broken. Check its quotes and brackets, or type it as a; b.")
    else:
        parts = re.split(r"[;|\r\n]" if re.search(r"[;|\r\n]", cell) else r",(?![^()]{0,100}\))", cell)
    return tuple(dict.fromkeys(text(part) for part in parts if part.strip()))


# How each field of a record is read, if it is not text.
_LISTS = "favourite_areas favourite_countries favourite_universities aliases criteria courses desired_profile"
READERS: dict[str, Callable[[str], Any]] = dict.fromkeys(_LISTS.split(), items)
READERS |= {"languages": level, "language": subject_key}
READERS |= {"graduation_year": year, "ranking": ranking}
