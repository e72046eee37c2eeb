"""What a reader finds in a file."""

from dataclasses import dataclass, field


class Unreadable(Exception):
    """The message completes a sentence about the file."""


@dataclass(frozen=True)
class Heading:
    text: str
    level: int  # A smaller number is higher up.
    page: int | None = None


@dataclass(frozen=True)
class Paragraph:
    text: str
    page: int | None = None
    is_table: bool = False  # It has one row on each line.
    is_placed: bool = True  # False where the file does not show which heading it is under.


@dataclass
class Contents:
    parts: list[Heading | Paragraph] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)  # What was not read. Each completes a sentence about the file.
