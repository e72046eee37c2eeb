"""Merged cells, which a workbook stores as one value and some blanks."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from tool_runtime.tables.rows import Row


class Merge(NamedTuple):
    first_row: int
    last_row: int
    columns: range  # Places in a row's cells.
    text: str


def spread(merges: Iterable[Merge], rows: Sequence[Row], columns: Collection[int]) -> None:
    """Copy each merged value to all its cells in these rows. A merge that starts outside `columns` is left alone."""
    numbers = [number for number, _ in rows]
    for merge in merges:
        if merge.columns[0] not in columns:
            continue
        for _, cells in rows[bisect_left(numbers, merge.first_row) : bisect_right(numbers, merge.last_row)]:
            for i in merge.columns:
                if i in columns and i < len(cells):
                    cells[i] = merge.text
