"""What a sheet hides and merges. openpyxl tells this only after it has put every sheet's cells in memory."""

from bisect import bisect_left
from dataclasses import dataclass, field
from typing import IO
from xml.parsers import expat

from openpyxl.utils import range_boundaries

from tool_runtime.tables.merges import Merge
from tool_runtime.tables.rows import Row

_TOO_THIN = 0.5  # A row or a column that was dragged shut shows nothing.
_LAST_COLUMN = 16_384  # Excel's limit.


@dataclass
class Layout:
    """Rows are numbered from 1, and columns from 0."""

    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    ranges: list[tuple[int, int, int, int]] = field(default_factory=list)  # left, top, right, bottom, all from 1

    def visible(self, rows: list[Row]) -> tuple[list[Row], list[Merge]]:
        """The rows as a person sees them. A merged value whose first cell is hidden shows in the next one."""
        by_number, gone = dict(rows), sorted(self.hidden_columns)
        merges = []
        for left, top, right, bottom in self.ranges:
            text = "".join(by_number.get(top, [])[left - 1 : left])
            columns = range(left - 1 - bisect_left(gone, left - 1), right - bisect_left(gone, right))
            first = next((number for number in range(top, bottom + 1) if number not in self.hidden_rows), None)
            if text.strip() and columns and first:
                merges.append(Merge(first, bottom, columns, text))
        shown = {
            number: [cell for i, cell in enumerate(cells) if i not in self.hidden_columns] if gone else cells
            for number, cells in rows
            if number not in self.hidden_rows
        }
        for first, _, columns, text in merges:
            cells = shown.setdefault(first, [])
            cells += [""] * (columns[0] + 1 - len(cells))
            cells[columns[0]] = text
        return [(number, cells) for number, cells in sorted(shown.items()) if trimmed(cells)], merges


def trimmed(cells: list[str]) -> list[str]:
    """The same list, after the blank cells at its end have been taken off."""
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def read_layout(sheet_xml: IO[bytes]) -> Layout:
    """A filter and a closed group are stored as hidden rows or columns, too."""
    layout, row = Layout(), 0

    def is_hidden(said: dict[str, str], size: str) -> bool:
        return said.get("hidden") in ("1", "true") or float(said.get(size, 1)) < _TOO_THIN

    def start(tag: str, said: dict[str, str]) -> None:
        nonlocal row
        name = tag.rpartition(":")[2]
        if name == "row":
            row = int(float(said.get("r", row + 1)))
            if is_hidden(said, "ht"):
                layout.hidden_rows.add(row)
        elif name == "col" and is_hidden(said, "width"):
            layout.hidden_columns.update(range(int(said["min"]) - 1, min(int(said["max"]), _LAST_COLUMN)))
        elif name == "mergeCell":
            layout.ranges.append(range_boundaries(said["ref"]))

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.ParseFile(sheet_xml)
    return layout
