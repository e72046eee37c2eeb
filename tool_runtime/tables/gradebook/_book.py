"""From a grade book's rows to its students."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tool_runtime.errors import short
from tool_runtime.tables import cells as values
from tool_runtime.tables.gradebook._columns import subject_of
from tool_runtime.tables.gradebook._grid import Grid
from tool_runtime.tables.gradebook._marks import add_marks
from tool_runtime.tables.gradebook._scales import Scale
from tool_runtime.tables.gradebook._when import periods_of
from tool_runtime.tables.gradebook._who import students_of
from tool_runtime.tables.headers import subject_key


@dataclass(frozen=True)
class Book:
    students: list[dict[str, Any]]  # The fields of each Student.
    unread: list[str]  # Headers.
    notes: list[str]
    hidden: list[str]  # Those of the notes that are about hidden rows, columns and sheets.


def read_book(path: Path, scale: Scale, subjects: Sequence[str] | None = None, may_lack: bool = False) -> Book:
    grid = Grid(path, scale, subjects, may_lack)
    sheet, roles = grid.sheet, grid.plan.roles
    topics = grid.each(roles["subject"][:1], _subject) if "subject" in roles else [""] * len(grid.numbers)
    periods = periods_of(grid, topics)
    is_long = "subject" in roles or len(set(periods)) > 1
    students, owners = students_of(grid, is_long)
    _add_details(grid, students, owners, add_marks(grid, students, owners, topics, periods))
    unread = [sheet.header(i) for i in sorted(grid.plan.unread) if sheet.headers[i]]
    fix = " If one holds a subject's marks, name it in subjects=[...]." if "subject" not in roles else ""
    sheet.note(f"Columns not read: {{}}.{fix}", unread)
    for i in grid.plan.unread:
        if not sheet.headers[i]:
            sheet.note(f"Column {i + 1} has no header, so its cells were not read: {{}}.", filter(None, grid.cells[i]))
    return Book(students, unread, sheet.notes, sheet.hidden)


def _add_details(grid: Grid, students: list[dict[str, Any]], owners: list[int], times: list[int]) -> None:
    """Where a student's rows differ, as after a move to another city, the latest counts."""
    for (name, key), i in grid.plan.details.items():
        read = grid.each([i], values.READERS.get(name, values.text))
        latest: dict[int, Any] = {}
        changed = []
        for _, owner, value in sorted(dict.fromkeys(zip(times, owners, read, strict=True)), key=lambda row: row[0]):
            if value not in (None, "", ()):
                changed += [students[owner]["name"]] if latest.setdefault(owner, value) != value else []
                latest[owner] = value
        for owner, value in latest.items():
            (students[owner].setdefault(name, {}) if key else students[owner])[key or name] = value
        grid.sheet.note(f"The rows of {{}} differ in {short(grid.sheet.header(i))}; the latest was kept.", changed)


def _subject(cell: str) -> str:
    if not (key := subject_of(cell) or subject_key(cell)):
        raise ValueError("it is blank. Fill it in, or delete the row.")
    return key
