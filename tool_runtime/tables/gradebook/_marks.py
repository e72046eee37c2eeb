"""Each student's marks, in the order of time."""

import re
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from tool_runtime.errors import short
from tool_runtime.folding import fold
from tool_runtime.tables import cells as values
from tool_runtime.tables.gradebook._grid import ADD_ID, Grid
from tool_runtime.tables.gradebook._periods import UNDATED, Period, in_order
from tool_runtime.tables.gradebook._words import EXCUSED
from tool_runtime.tables.vocabulary import spoken


class _Column(NamedTuple):
    """A column of marks, with each row's subject and place in time."""

    place: int
    subjects: list[str]
    times: list[int]
    marks: list[float | None]


def add_marks(
    grid: Grid, students: list[dict[str, Any]], owners: list[int], subjects: list[str], periods: list[Period]
) -> list[int]:
    """Give the students their `scores` and `history`, and return each row's place in time."""
    sheet, marks, of_rows = grid.sheet, grid.plan.marks, dict.fromkeys(periods)
    try:
        order = in_order([row.join(found.period) for row in of_rows for found in marks.values()])
    except ValueError as error:
        dated = next(i for i, found in marks.items() if found.period != UNDATED)
        raise sheet.error(sheet.header_row, dated, error) from None

    def times(column: Period) -> list[int]:
        return list(map({row: order[row.join(column)][0] for row in of_rows}.__getitem__, periods))

    columns = [
        _Column(i, [found.subject] * len(owners) if found.subject else subjects, times(found.period), _marks(grid, i))
        for i, found in marks.items()
    ]
    rows_of: list[list[int]] = [[] for _ in students]
    for row, owner in enumerate(owners):
        rows_of[owner].append(row)
    names = dict(order.values())
    named = cache(lambda entry: (names[entry[0]], entry[1]))  # Equal marks in a term share one pair.
    repeated: list[int] = []
    for student, rows in zip(students, rows_of, strict=True):
        book = _book_of(grid, student["name"], rows, columns, repeated)
        student["history"] = {subject: tuple(map(named, sorted(series.items()))) for subject, series in book.items()}
        student["scores"] = {subject: series[-1][1] for subject, series in student["history"].items()}
    terms = sorted(place for period, place in order.items() if period != UNDATED)
    _note_marks(grid, students, columns, [*dict(terms).values()])
    sheet.note("These rows repeat a mark, which was counted once: {}.", sorted(repeated))
    return columns[0].times if columns else [0] * len(owners)


def _book_of(
    grid: Grid, name: str, rows: list[int], columns: list[_Column], repeated: list[int]
) -> dict[str, dict[int, float]]:
    """One student's marks, by subject and time. The numbers of rows that say a mark again are added to `repeated`."""
    book: dict[str, dict[int, float]] = {}
    for i, subjects, times, marks in columns:
        for row in rows:
            if (mark := marks[row]) is None:
                continue
            series, time = book.setdefault(subjects[row], {}), times[row]
            if time not in series:
                series[time] = mark
            elif series[time] == mark:
                repeated.append(grid.numbers[row])
            else:
                whose = f"{short(name)} has another mark in {short(spoken(subjects[row]))}"
                fix = f"Keep one, such as their average, or give each its own Term or Date. {ADD_ID}"
                raise grid.sheet.error(grid.numbers[row], i, f"{whose} for the same term. {fix}")
    return book


def _marks(grid: Grid, i: int) -> list[float | None]:
    stated = grid.plan.marks[i].out_of
    if stated and stated != grid.scale.top and not grid.scale.letters:
        grid.sheet.note(f"The column {short(grid.sheet.header(i))} was read as out of {stated:g}, as the table says.")
    if excused := [cell for cell in set(grid.cells[i]) if fold(cell) in EXCUSED]:
        grid.sheet.note(f"In the column {short(grid.sheet.header(i))}, read as no mark: {{}}.", sorted(excused))
    tops = grid.plan.tops.get(i)
    if tops is None or not any(map(str.strip, grid.cells[tops])):
        return grid.each([i], lambda cell: grid.scale.read(cell, stated))
    name = short(grid.sheet.header(tops))
    grid.sheet.note(f"The column {short(grid.sheet.header(i))} was read as out of the top mark in {name}.")

    def read(cell: str, written: str) -> float | None:
        top = values.number(written) if written.strip() else stated
        if not top and values.number(cell) is not None:
            raise ValueError(f'its top mark in {name} is "{short(written)}". Type what the mark is out of there.')
        return grid.scale.read(cell, top)

    return grid.each([i, tops], read)


def _note_marks(grid: Grid, students: list[dict[str, Any]], columns: list[_Column], terms: list[str]) -> None:
    seen = {column.place: {mark for mark in set(column.marks) if mark is not None} for column in columns}
    for i in (i for i, marks in seen.items() if marks == {0} and students[1:]):
        grid.sheet.note(
            f"Every mark in {short(grid.sheet.header(i))} is 0. If they are still to come, leave them blank."
        )
    if (highest := max(chain(*seen.values()), default=None)) is None:
        grid.sheet.note("No marks were read.")
        return
    for note in grid.scale.notes(highest):
        grid.sheet.note(note)
    grid.sheet.note("These students have no marks: {}.", (each["name"] for each in students if not each["scores"]))
    if terms[1:] and not all(re.fullmatch(r"([\d/]+ )?\w+ \d\d?|[\d/-]+", term) for term in terms):
        grid.sheet.note("The terms were put in this order: {}.", terms)
