"""The cells of a file that somebody handed in. Its saved outputs and metadata are never looked at."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from agent_course.workspace.course import LABEL
from tool_runtime.errors import BadText
from tool_runtime.files import read_text, read_users_text

MAX_BYTES = 50_000_000
_CELL = re.compile(r"(?m)^# ?(?:%%|In\[[\d ]*\]).*$")  # As VS Code and Jupyter write a notebook as a script.


class Cell(NamedTuple):
    is_code: bool
    source: str


class Unreadable(Exception):
    """The message completes a sentence about the file."""


def cells_of(path: Path) -> list[Cell]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise Unreadable(f"is over {MAX_BYTES // 10**6} MB. Ask for it again with its outputs cleared")
        if path.suffix.lower() == ".py":
            return [Cell(True, source) for source in _CELL.split(read_users_text(path).replace("\r\n", "\n"))]
        cells = json.loads(read_text(path))["cells"]
        return [Cell(cell["cell_type"] == "code", "".join(cell["source"])) for cell in cells]
    except BadText as problem:
        place = str(problem).removeprefix(f"{path.name}: ").partition(". ")[0]
        raise Unreadable(f"cannot be read as a notebook: {place}. Ask for it again") from None
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        raise Unreadable("cannot be read as a notebook. Ask for it again") from None


def cells_or_none(path: Path) -> list[Cell]:
    try:
        return cells_of(path)
    except Unreadable:
        return []


def code_of(cells: list[Cell]) -> list[tuple[int, str]]:
    """Each code cell, with its number."""
    return [(number, cell.source) for number, cell in enumerate(cells, 1) if cell.is_code]


def labels_of(cells: list[Cell]) -> list[str]:
    """The exercises that the code names, even in a comment."""
    return list(dict.fromkeys(label for _, source in code_of(cells) for label in LABEL.findall(source)))
