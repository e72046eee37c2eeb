"""From a grade book's rows to its students. A long table has few different cells, so each is read once."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial, reduce
from itertools import compress, repeat
from pathlib import Path
from typing import Any

from tool_runtime.errors import DataError, short
from tool_runtime.folding import fold, words
from tool_runtime.tables import cells as values
from tool_runtime.tables.gradebook._columns import is_no_subject, subject_of
from tool_runtime.tables.gradebook._periods import FINAL, UNDATED, Period, in_order, split_period
from tool_runtime.tables.gradebook._plan import plan_columns
from tool_runtime.tables.gradebook._scales import Scale
from tool_runtime.tables.gradebook._sheet import read_sheet
from tool_runtime.tables.gradebook._words import ABOUT, EXCUSED, FILLER, MARK, TOTAL, YEAR_GROUP, spaced
from tool_runtime.tables.headers import header_key, subject_key
from tool_runtime.tables.vocabulary import spoken

_WHO = ("name", "surname", "username")
_ADD_ID = "If they are different students, add a column called ID."


@dataclass(frozen=True)
class Book:
    students: list[dict[str, Any]]  # The fields of each Student.
    unread: list[str]  # Headers.
    notes: list[str]


def read_book(path: Path, scale: Scale, subjects: Sequence[str] | None = None) -> Book:
    return _Reader(path, scale, subjects).read()


class _Reader:
    def __init__(self, path: Path, scale: Scale, subjects: Sequence[str] | None) -> None:
        self.sheet, self.scale = read_sheet(path), scale
        self.numbers: Sequence[int] = [number for number, _ in self.sheet.rows]
        columns = zip(*(cells for _, cells in self.sheet.rows), strict=True)
        self.cells: list[Sequence[str]] = list(columns) or [()] * len(self.sheet.headers)
        self.sheet.rows.clear()
        self.plan = plan_columns(self.sheet, self.cells, scale, subjects)
        self.who = {name: self.plan.details.pop((name, "")) for name in _WHO if (name, "") in self.plan.details}

    def read(self) -> Book:
        sheet, roles = self.sheet, self.plan.roles
        if roles.keys() - {"out_of"}:
            self._fill_merged_cells()
            self._drop_totals()
        subjects = self._each(roles["subject"][:1], _subject) if "subject" in roles else [""] * len(self.numbers)
        periods = self._periods(subjects)
        is_long = "subject" in roles or len(set(periods)) > 1
        students, owners = self._students(is_long)
        self._add_details(students, owners, self._add_marks(students, owners, subjects, periods))
        unread = [sheet.header(i) for i in sorted(self.plan.unread) if sheet.headers[i]]
        fix = " If one holds a subject's marks, name it in subjects=[...]." if "subject" not in roles else ""
        sheet.note(f"Columns not read: {{}}.{fix}", unread)
        for i in self.plan.unread:
            if not sheet.headers[i]:
                sheet.note(
                    f"Column {i + 1} has no header, so its cells were not read: {{}}.", filter(None, self.cells[i])
                )
        return Book(students, unread, sheet.notes)

    def _each(self, places: Sequence[int], read: Callable[..., Any]) -> list[Any]:
        """`read` of each row's cells in these columns. A ValueError is given its row and column."""
        keys: Sequence[Hashable] = self.cells[places[0]] if not places[1:] else self._zipped(places)
        found = dict.fromkeys(keys)
        for key in found:
            try:
                found[key] = read(*key) if isinstance(key, tuple) else read(key)
            except ValueError as error:
                raise self.sheet.error(self.numbers[keys.index(key)], places[0], error) from None
        return list(map(found.__getitem__, keys))

    def _zipped(self, places: Iterable[int]) -> list[tuple[str, ...]]:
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
            rows = self._zipped(places)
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

    def _periods(self, subjects: list[str]) -> list[Period]:
        """Each row's period. In a table with one row for each student, a column called Year may mean something else."""
        roles = self.plan.roles
        years = [
            i for i in roles.get("year", []) if all(self._period(i, cell).year for cell in set(self.cells[i]) if cell)
        ]
        terms = roles.get("term", [])
        # Beside a Term, a Period is usually the timetable's, and a Date adds nothing.
        spare = [i for i in terms if fold(self.sheet.header(i)) in ("period", "periodo")] if terms[1:] else []
        places = [*years[:1], *(i for i in terms if i not in spare)]
        if spare or "date" in roles:
            rows = list(zip(subjects, self._zipped([*self.who.values(), *places]), strict=True))
            if not places or len(set(rows)) < len(rows):
                places = roles.get("date", [])[:1] or [*places, *spare]
        if not years and set(places) & set(terms):
            self._check_one_year()
        periods = [UNDATED] * len(subjects)
        try:
            if places:
                periods = self._joined([self._each([i], partial(self._stated_period, i)) for i in places])
                in_order(periods)
        except ValueError as error:
            rows = list(zip(subjects, self._zipped(self.who.values()), strict=True))
            if len(set(rows)) < len(rows) and len(set(self._zipped(places))) > 1:
                is_placed = isinstance(error, DataError)
                raise error if is_placed else self.sheet.error(self.sheet.header_row, places[-1], error) from None
            places, periods = [], [UNDATED] * len(subjects)
        self.plan.unread += [i for role in ("year", "term", "date") for i in roles.get(role, []) if i not in places]
        return periods

    def _period(self, column: int, cell: str) -> Period:
        """The header may say what a bare number counts, or that a year is a school year."""
        alone = split_period(spaced(cell))[0]
        return split_period(spaced(f"{self.sheet.header(column)} {cell}"))[0] if not alone.day else alone

    def _stated_period(self, column: int, cell: str) -> Period:
        found = self._period(column, cell)
        rest = set(split_period(spaced(f"{cell} term"))[1]) - FILLER - MARK - {"school", "year", "ano", "half", "年"}
        if found == UNDATED or rest - {str(found.year)}:
            what = f'"{short(cell)}" cannot be placed in time' if cell.strip() else "the term is blank"
            raise ValueError(f"{what}. Write it as Term 1, Autumn 2025 or 2025-03-04.")
        return found

    @staticmethod
    def _joined(columns: list[list[Period]]) -> list[Period]:
        return reduce(lambda outer, inner: list(map(cache(Period.join), outer, inner)), columns)

    def _check_one_year(self) -> None:
        """Term 1 of year 10 comes after term 3 of year 9, but in some countries year 1 comes after year 9."""
        groups = YEAR_GROUP | ({"grade"} if "subject" not in self.plan.roles else set())
        named = [i for i in self.plan.unread if header_key(spaced(self.sheet.header(i))) in groups]
        for i in [*self.plan.roles.get("year", []), *named]:
            pairs = {row for row in self._zipped([i, *self.who.values()]) if row[0][:1].isdecimal()}
            if len(pairs) > len({row[1:] for row in pairs}):
                problem = "it changes within one student's rows. Give the calendar year in a column called Year."
                raise self.sheet.error(self.sheet.header_row, i, problem)

    def _students(self, is_long: bool) -> tuple[list[dict[str, Any]], list[int]]:
        """Each student's name and ID, and the student of each row."""
        fields = list(self.who)
        people = self._each([*self.who.values()], lambda *cells: person(**dict(zip(fields, cells, strict=True))))
        distinct = list(dict.fromkeys(people)) if is_long else people
        ids: dict[Hashable, set[str]] = {}
        if is_long and "username" in self.who and not all(user for _, user in distinct):
            for name, user in distinct:
                ids.setdefault(_spelling(name), set()).update([fold(user)] if user else [])
        students: list[dict[str, Any]] = []
        places: dict[Hashable, int] = {}
        owners = []
        for order, (name, user) in enumerate(distinct):
            key: Hashable = fold(user) or ((_spelling(name),) if is_long else order)
            if not user and (known := ids.get(_spelling(name)) if ids else None):
                if len(known) > 1:
                    problem = f"it is blank, and several students are called {short(name)}. Fill it in."
                    raise self.sheet.error(self.numbers[people.index((name, user))], self.who["username"], problem)
                (key,) = known
            owners.append(place := places.setdefault(key, len(students)))
            if place == len(students):
                students.append({"name": name, "username": user})
            elif not is_long or sorted(words(students[place]["name"])) != sorted(words(name)) and user:
                first, row = (
                    self.numbers[people.index(distinct[at]) if is_long else at] for at in (owners.index(place), order)
                )
                fix = "Change or delete one of them" + ("." if is_long else ", or add a column called Term.")
                fix += " If these are numbers within each class, call the column Roll."
                raise self.sheet.error(
                    row, self.who["username"], f'"{short(user)}" is a duplicate of row {first}. {fix}'
                )
            students[place]["username"] = students[place]["username"] or user
        if not is_long:
            self._check_namesakes(students)
            return students, owners
        if not all(student["username"] for student in students):
            self.sheet.note("Rows with the same name and no ID were read as one student.")
        return students, list(map(dict(zip(distinct, owners, strict=True)).__getitem__, people))

    def _check_namesakes(self, students: list[dict[str, Any]]) -> None:
        if len(lacking := [student["name"] for student in students if not student["username"]]) <= len(students) / 2:
            self.sheet.note("These rows have no ID, and were read as students: {}.", lacking)
        counts = Counter(fold(student["name"]) for student in students if not student["username"])
        shared = [s["name"] for s in students if not s["username"] and counts[fold(s["name"])] > 1] if counts else []
        fix = "If their rows are terms or subjects, add a column called Term, or columns called Subject and Mark."
        if len(set(shared)) > 1 and len(shared) > len(students) / 2:
            raise self.sheet.error(self.sheet.header_row, self.who["name"], f"most names are repeated. {fix} {_ADD_ID}")
        self.sheet.note(f"Each row was read as a student of its own, though these names repeat: {{}}. {fix}", shared)

    def _add_marks(
        self, students: list[dict[str, Any]], owners: list[int], subjects: list[str], periods: list[Period]
    ) -> list[int]:
        """Give the students their `scores` and `history`, and return each row's place in time."""
        sheet, marks, of_rows = self.sheet, self.plan.marks, dict.fromkeys(periods)
        try:
            order = in_order([row.join(found.period) for row in of_rows for found in marks.values()])
        except ValueError as error:
            dated = next(i for i, found in marks.items() if found.period != UNDATED)
            raise sheet.error(sheet.header_row, dated, error) from None
        codes = list(map({period: code for code, period in enumerate(of_rows)}.__getitem__, periods))
        books: list[dict[str, dict[int, float]]] = [{} for _ in students]
        repeated: list[int] = []
        seen: set[Any] = set()
        for i, found in marks.items():
            read = self._marks(i)
            times = map([order[row.join(found.period)][0] for row in of_rows].__getitem__, codes)
            topics = repeat(found.subject) if found.subject else subjects
            for number, owner, subject, time, mark in zip(self.numbers, owners, topics, times, read, strict=False):
                if mark is None:
                    continue
                if (series := books[owner].get(subject)) is None:
                    books[owner][subject] = {time: mark}
                elif time not in series:
                    series[time] = mark
                elif series[time] == mark:
                    repeated.append(number)
                else:
                    whose = f"{short(students[owner]['name'])} has another mark in {short(spoken(subject))}"
                    fix = f"Keep one, such as their average, or give each its own Term or Date. {_ADD_ID}"
                    raise sheet.error(number, i, f"{whose} for the same term. {fix}")
            seen |= (distinct := set(read) - {None})
            if distinct == {0} and students[1:]:
                sheet.note(f"Every mark in {short(sheet.header(i))} is 0. If they are still to come, leave them blank.")
        names = dict(order.values())
        for student, book in zip(students, books, strict=True):
            student["history"] = history = {
                subject: tuple([(names[time], series[time]) for time in sorted(series)])
                for subject, series in book.items()
            }
            student["scores"] = {subject: series[-1][1] for subject, series in history.items()}
        self._note_marks(
            students,
            max(seen, default=None),
            [names[time] for time in sorted({time for p, (time, _) in order.items() if p != UNDATED})],
        )
        sheet.note("These rows repeat a mark, which was counted once: {}.", repeated)
        first = next(iter(marks.values()), None)
        return (
            [order.get(row.join(first.period) if first else row, (0,))[0] for row in periods]
            if self.plan.details
            else []
        )

    def _marks(self, i: int) -> list[float | None]:
        stated = self.plan.marks[i].out_of
        if stated and stated != self.scale.top and not self.scale.letters:
            self.sheet.note(
                f"The column {short(self.sheet.header(i))} was read as out of {stated:g}, as the table says."
            )
        if excused := [cell for cell in set(self.cells[i]) if fold(cell) in EXCUSED]:
            self.sheet.note(f"In the column {short(self.sheet.header(i))}, read as no mark: {{}}.", sorted(excused))
        if "out_of" not in self.plan.roles:
            return self._each([i], lambda cell: self.scale.read(cell, stated))
        return self._each(
            [i, self.plan.roles["out_of"][0]], lambda cell, top: self.scale.read(cell, values.number(top))
        )

    def _note_marks(self, students: list[dict[str, Any]], highest: float | None, terms: list[str]) -> None:
        if highest is None:
            self.sheet.note("No marks were read.")
            return
        for note in self.scale.notes(highest):
            self.sheet.note(note)
        self.sheet.note("These students have no marks: {}.", (each["name"] for each in students if not each["scores"]))
        if terms[1:] and not all(re.fullmatch(r"([\d/]+ )?\w+ \d\d?|[\d/-]+", term) for term in terms):
            self.sheet.note("The terms were put in this order: {}.", terms)

    def _add_details(self, students: list[dict[str, Any]], owners: list[int], times: list[int]) -> None:
        """Where a student's rows differ, as after a move to another city, the latest counts."""
        for (name, key), i in self.plan.details.items():
            read = self._each([i], values.READERS.get(name, values.text))
            latest: dict[int, Any] = {}
            changed = []
            for _, owner, value in sorted(dict.fromkeys(zip(times, owners, read, strict=True)), key=lambda row: row[0]):
                if value not in (None, "", ()):
                    changed += [students[owner]["name"]] if latest.setdefault(owner, value) != value else []
                    latest[owner] = value
            for owner, value in latest.items():
                (students[owner].setdefault(name, {}) if key else students[owner])[key or name] = value
            self.sheet.note(f"The rows of {{}} differ in {short(self.sheet.header(i))}; the latest was kept.", changed)


def _subject(cell: str) -> str:
    if not (key := subject_of(cell) or subject_key(cell)):
        raise ValueError("it is blank. Fill it in, or delete the row.")
    return key


def _is_no_term(cell: str) -> bool:
    period, rest = split_period(spaced(cell))
    return bool((TOTAL | ABOUT).intersection(rest)) or period._replace(year=0) == Period(phase=FINAL)


def person(name: str, surname: str = "", username: str = "") -> tuple[str, str]:
    name, surname = values.text(name), values.text(surname)
    if not name:
        raise ValueError("it is blank. Fill it in, or delete the row.")
    if surname and all("\u3400" <= letter <= "\u9fff" for letter in name + surname):  # The surname comes first.
        name = name if len(name) > 2 and name.startswith(surname) else surname + name
    elif surname and not f" {name}".endswith(f" {surname}"):
        name += f" {surname}"
    return name, values.text(username)


def _spelling(name: str) -> str:
    """The same text for "Teixo, Iara" and "IARA TEIXO"."""
    surname, _, given = name.partition(",")
    return "".join(words(f"{given} {surname}"))
