"""Which column holds the top mark of which column of marks."""

import re

from tool_runtime.errors import short
from tool_runtime.tables.gradebook._columns import Column
from tool_runtime.tables.gradebook._periods import UNDATED
from tool_runtime.tables.gradebook._sheet import Sheet
from tool_runtime.tables.headers import gist, header_key

_TOTAL_POINTS = re.compile("total_(marks|points|pontos)")


def top_columns(sheet: Sheet, columns: list[Column], marks: dict[int, Column], bare: list[int]) -> dict[int, int]:
    """For each column of marks that has one, the column of its top marks. `bare` are those called just "Out of"."""
    tops = _by_place(sheet, marks, bare)
    lowest = {found.subject: i for i, found in enumerate(columns) if found.kind == "lowest"}
    named = [i for i, found in enumerate(columns) if found.kind == "top" or _is_total_of_one(sheet, columns, marks, i)]
    owners: dict[tuple[int, int], int] = {}
    for top in named:
        closeness = bool(columns[top].subject) + (columns[top].period != UNDATED)
        for i in (i for i in marks if _is_about(columns[top], columns[i])):
            if (other := lowest.get(columns[top].subject)) is not None:
                doubt = "it may be what the marks are out of, or the best mark that anybody got."
                fix = f"In the first case, delete the column {short(sheet.header(other))}. In the second, this one."
                raise sheet.error(sheet.header_row, top, f"{doubt} {fix}")
            if owners.setdefault((closeness, i), top) != top:
                problem = f"it is a second top mark for {short(sheet.header(i))}. Keep one."
                raise sheet.error(sheet.header_row, top, problem)
    return tops | {i: top for (_, i), top in sorted(owners.items())}


def _is_total_of_one(sheet: Sheet, columns: list[Column], marks: dict[int, Column], i: int) -> bool:
    """Beside one mark, "Maths total points" is what it is out of. Beside several, it is their sum."""
    if i in marks or not columns[i].subject or not _TOTAL_POINTS.search(header_key(sheet.header(i))):
        return False
    return [columns[j].period for j in marks if _is_about(columns[i], columns[j])] == [columns[i].period]


def _is_about(top: Column, marks: Column) -> bool:
    return gist(top.subject) in ("", gist(marks.subject)) and top.period in (UNDATED, marks.period)


def _by_place(sheet: Sheet, marks: dict[int, Column], bare: list[int]) -> dict[int, int]:
    """One "Out of" before or after all the marks is for the whole row. Otherwise each is for the marks on its left."""
    if not bare or not marks:
        return {}
    if len(marks) == 1 or (len(bare) == 1 and not min(marks) < bare[0] < max(marks)):
        return dict.fromkeys(marks, bare[0])
    for top in bare:
        if top < min(marks) or (top - 1 not in marks and top + 1 in marks):
            problem = 'it is not clear whose top mark this is. Name the marks in its header, as in "Maths max".'
            raise sheet.error(sheet.header_row, top, problem)
    return {top - 1: top for top in bare if top - 1 in marks}
