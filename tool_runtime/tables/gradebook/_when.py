"""Which term or date each row of a grade book is about."""

import re
from functools import cache, partial, reduce

from tool_runtime.errors import DataError, short
from tool_runtime.folding import fold
from tool_runtime.tables.gradebook._grid import Grid
from tool_runtime.tables.gradebook._periods import UNDATED, Period, in_order, split_period
from tool_runtime.tables.gradebook._words import FILLER, MARK, YEAR_GROUP, spaced
from tool_runtime.tables.headers import header_key


def periods_of(grid: Grid, subjects: list[str]) -> list[Period]:
    """Each row's period. In a table with one row for each student, a column called Year may mean something else."""
    roles = grid.plan.roles
    years = [
        i for i in roles.get("year", []) if all(_period(grid, i, cell).year for cell in set(grid.cells[i]) if cell)
    ]
    terms = roles.get("term", [])
    # Beside a Term, a Period is usually the timetable's, and a Date adds nothing.
    spare = [i for i in terms if fold(grid.sheet.header(i)) in ("period", "periodo")] if terms[1:] else []
    places = [*years[:1], *(i for i in terms if i not in spare)]
    if spare or "date" in roles:
        rows = list(zip(subjects, grid.zipped([*grid.who.values(), *places]), strict=True))
        if not places or len(set(rows)) < len(rows):
            places = roles.get("date", [])[:1] or [*places, *spare]
    if not years and set(places) & set(terms):
        _check_one_year(grid)
    periods = [UNDATED] * len(subjects)
    try:
        if places:
            periods = _joined([grid.each([i], partial(_stated_period, grid, i)) for i in places])
            in_order(periods)
    except ValueError as error:
        rows = list(zip(subjects, grid.zipped(grid.who.values()), strict=True))
        if len(set(rows)) < len(rows) and len(set(grid.zipped(places))) > 1:
            is_placed = isinstance(error, DataError)
            raise error if is_placed else grid.sheet.error(grid.sheet.header_row, places[-1], error) from None
        places, periods = [], [UNDATED] * len(subjects)
    for i in roles.get("year", []):
        how = "was read as the year in which the marks were given" if i in places else "was not used"
        fix = 'If it is the year in which each student graduates, call it "Graduation year".'
        grid.sheet.note(f"The column {short(grid.sheet.header(i))} {how}. {fix}")
    grid.plan.unread += [i for role in ("year", "term", "date") for i in roles.get(role, []) if i not in places]
    return periods


def _whole(cell: str) -> str:
    """A program may save the year 2027 as 2027.0."""
    return re.sub(r"^\s*(\d+)[.,]0+\s*$", r"\1", cell)


def _period(grid: Grid, column: int, cell: str) -> Period:
    """The header may say what a bare number counts, or that a year is a school year."""
    cell = _whole(cell)
    alone = split_period(spaced(cell))[0]
    return split_period(spaced(f"{grid.sheet.header(column)} {cell}"))[0] if not alone.day else alone


def _stated_period(grid: Grid, column: int, cell: str) -> Period:
    found = _period(grid, column, cell)
    rest = (
        set(split_period(spaced(f"{_whole(cell)} term"))[1]) - FILLER - MARK - {"school", "year", "ano", "half", "年"}
    )
    if found == UNDATED or rest - {str(found.year)}:
        what = f'"{short(cell)}" cannot be placed in time' if cell.strip() else "the term is blank"
        raise ValueError(f"{what}. Write it as Term 1, Autumn 2025 or 2025-03-04.")
    return found


def _joined(columns: list[list[Period]]) -> list[Period]:
    return reduce(lambda outer, inner: list(map(cache(Period.join), outer, inner)), columns)


def _check_one_year(grid: Grid) -> None:
    """Term 1 of year 10 comes after term 3 of year 9, but in some countries year 1 comes after year 9."""
    groups = YEAR_GROUP | ({"grade"} if "subject" not in grid.plan.roles else set())
    named = [i for i in grid.plan.unread if header_key(spaced(grid.sheet.header(i))) in groups]
    for i in [*grid.plan.roles.get("year", []), *named]:
        pairs = {row for row in grid.zipped([i, *grid.who.values()]) if row[0][:1].isdecimal()}
        if len(pairs) > len({row[1:] for row in pairs}):
            problem = "it changes within one student's rows. Give the calendar year in a column called Year."
            raise grid.sheet.error(grid.sheet.header_row, i, problem)
