"""What text files and workbooks share: numbered rows, their limits, and which of them is the header."""

from collections.abc import Iterable
from pathlib import Path

from tool_runtime.errors import DataError, short
from tool_runtime.tables.headers import recognised

MAX_ROWS = 1_000_000
MAX_COLUMNS = 500
MAX_LISTED = 8
SAMPLE_ROWS = 30  # the header must be among these

Row = tuple[int, list[str]]  # the number that a spreadsheet shows, and the cells
SAVE_AGAIN = "Open it in a spreadsheet and save it as CSV UTF-8, or as .xlsx with no password."


def listing(items: Iterable[object]) -> str:
    """The first few, for a note."""
    items = list(items)
    more = f", and {len(items) - MAX_LISTED:,} more" if items[MAX_LISTED:] else ""
    return ", ".join(short(str(item)) for item in items[:MAX_LISTED]) + more


def check_size(path: Path, rows: int, columns: int) -> None:
    if rows > MAX_ROWS + SAMPLE_ROWS or columns > MAX_COLUMNS:
        limit = f"{MAX_COLUMNS} columns" if columns > MAX_COLUMNS else f"{MAX_ROWS:,} rows"
        raise DataError(f"{path.name} is over the limit of {limit}. Remove what you do not need.")


def find_header(rows: list[Row]) -> tuple[int, int]:
    """Which row is the header, and how many of its cells we know. Failing that, the first row that is not a title."""
    sample = [cells for _, cells in rows[:SAMPLE_ROWS]]
    known = [recognised(cells) for cells in sample]
    if max(known) > 1 or known[0]:
        return known.index(max(known)), max(known)
    wide = (i for i, cells in enumerate(sample) if any(map(str.strip, cells[1:])))
    return next(wide, 0), 0
