"""A grade book's cells by column. A long table has few different cells, so each is read once."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import chain, compress
from pathlib import Path
from typing import Any

from tool_runtime.errors import short
from tool_runtime.tables.gradebook._columns import is_no_subject
from tool_runtime.tables.gradebook._periods import FINAL, Period, split_period
from tool_runtime.tables.gradebook._plan import plan_columns
from tool_runtime.tables.gradebook._scales import Scale
from tool_runtime.tables.gradebook._sheet import read_sheet
from tool_runtime.tables.gradebook._words import ABOUT, TOTAL, WHO, spaced

ADD_ID = "If they are different students, add a column called ID."


class Grid:
    def __init__(self, path: Path, scale: Scale, subjects: Sequence[str] | None, may_lack: bool) -> None:
        self.sheet, self.scale = read_sheet(path, skip_hidden=True), scale
        self.numbers: Sequence[int] = [number for number, _ in self.sheet.rows]
        flat, width = [*chain.from_iterable(cells for _, cells in self.sheet.rows)], len(self.sheet.headers)
        self.sheet.rows.clear()
        self.cells: list[Sequence[str]] = [flat[i::width] for i in range(width)]
        self.plan = plan_columns(self.sheet, self.cells, scale, subjects, may_lack)
        self.who = {name: self.plan.details.pop((name, "")) for name in WHO if (name, "") in self.plan.details}
        if self.plan.roles:
            self._fill_merged_cells()
            self._drop_totals()

    def each(self, places: Sequence[int], read: Callable[..., Any]) -> list[Any]:
        """`read` of each row's cells in these columns. A ValueError is given its row and column."""
        keys: Sequence[Hashable] = self.cells[places[0]] if not places[1:] else self.zipped(places)
        found = dict.fromkeys(keys)
        for key in found:
            try:
                found[key] = read(*key) if isinstance(key, tuple) else read(key)
            except ValueError as error:
                raise self.sheet.error(self.numbers[keys.index(key)], places[0], error) from None
        return list(map(found.__getitem__, keys))

    def zipped(self, places: Iterable[int]) -> list[tuple[str, ...]]:
        return list(zip(*(self.cells[i] for i in places), strict=True))

    def _fill_merged_cells(self) -> None:
        """Where a student, a subject or a term is written only on the first of its rows, it holds for those below."""
        roles = self.plan.roles
        for places in [
            [*self.who.values()],
            *([i] for name in ("subject", "year", "term") for i in roles.get(name, [])),
        ]:
            if all(map(str.strip, set(self.cells[places[0]]))):
                continue
            rows = self.zipped(places)
            filled = [any(map(str.strip, row)) for row in rows]
            if not filled[0] or any(
                one == other for one, other, has in zip(rows, rows[1:], filled, strict=False) if has
            ):
                continue
            for row in range(1, len(rows)):
                rows[row] = rows[row] if filled[row] else rows[row - 1]
            for i, cells in zip(places, zip(*rows, strict=True), strict=True):
                self.cells[i] = cells
            self.sheet.note(
                f"A blank in the column {short(self.sheet.header(places[0]))} was read as the cell above it."
            )

    def _drop_totals(self) -> None:
        """Rows whose subject or term is an average, a final result or a count of absences."""
        for role, is_total in [("subject", is_no_subject), ("term", _is_no_term)]:
            for i in self.plan.roles.get(role, []):
                distinct = dict.fromkeys(self.cells[i])
                totals = [cell for cell in distinct if is_total(cell)]
                if role == "term" and any(0 < split_period(spaced(cell))[0].phase < FINAL for cell in distinct):
                    totals = [cell for cell in totals if not split_period(spaced(cell))[0].phase]
                if totals and (role == "subject" or len(totals) < len(distinct)):
                    kept = [cell not in totals for cell in self.cells[i]]
                    self.cells = [list(compress(cells, kept)) for cells in self.cells]
                    self.numbers = list(compress(self.numbers, kept))
                    self.sheet.note(f"Rows were skipped whose {short(self.sheet.header(i))} is: {{}}.", totals)


def _is_no_term(cell: str) -> bool:
    period, rest = split_period(spaced(cell))
    return bool((TOTAL | ABOUT).intersection(rest)) or period._replace(year=0) == Period(phase=FINAL)
