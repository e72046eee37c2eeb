"""The two things that go wrong: a file that cannot be read, and a name that cannot be found."""

from collections.abc import Iterable
from pathlib import Path


class DataError(ValueError):
    """A table is wrong. The message says where, and how to put it right."""

    @classmethod
    def at(cls, path: Path, row: int, column: str, problem: str) -> "DataError":
        return cls(f"{path.name}, row {row}, column {short(column)}: {problem}")

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows in place of a traceback."""
        return [f"DataError: {self}"]


class NotFound(LookupError):
    """A name matches nothing, or more than one thing. The message is written for a model to act on."""

    def __init__(self, message: str, suggestions: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.suggestions = tuple(suggestions)

    def _render_traceback_(self) -> list[str]:
        return [f"NotFound: {self}"]


def short(text: str) -> str:
    """Text on one line, cut to a length that suits a message."""
    line = " ".join(text[:200].split())
    return line if len(line) <= 80 else line[:77] + "..."
