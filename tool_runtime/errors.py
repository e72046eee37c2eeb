"""Errors that a person can put right."""

from collections.abc import Iterable
from pathlib import Path

from tool_runtime.shortening import shorten


class Explained(Exception):
    """The message gives the cause and the fix, so a notebook or a command shows it with no traceback."""

    def _render_traceback_(self) -> list[str]:
        """IPython calls this."""
        return [f"{type(self).__name__}: {self}"]


class NotOurs(Explained, ValueError):
    """A write was refused, because it would have replaced somebody's own file."""


class BadText(Explained, ValueError):
    """A file's bytes cannot be read as text. The message gives the place and the fix."""


class DataError(Explained, ValueError):
    """A table is wrong. The message says where, and how to put it right."""

    @classmethod
    def at(cls, path: Path, row: int, column: str, problem: str) -> "DataError":
        return cls(f"{path.name}, row {row}, column {short(column)}: {problem}")


class NotFound(Explained, LookupError):
    """A name matches nothing, or more than one thing. The message is written for a model to act on."""

    def __init__(self, message: str, suggestions: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.suggestions = tuple(suggestions)


def short(text: str) -> str:
    """Text on one line, cut to a length that suits a message."""
    return shorten(" ".join(text[:200].split()), 80)
