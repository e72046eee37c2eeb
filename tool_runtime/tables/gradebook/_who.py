"""Which student each row of a grade book is about."""

from collections import Counter
from collections.abc import Hashable
from typing import Any

from tool_runtime.errors import short
from tool_runtime.folding import fold, name_words, words
from tool_runtime.tables import cells as values
from tool_runtime.tables.gradebook._grid import ADD_ID, Grid


def students_of(grid: Grid, is_long: bool) -> tuple[list[dict[str, Any]], list[int]]:
    """Each student's name and ID, and the student of each row."""
    fields = list(grid.who)
    people = grid.each([*grid.who.values()], lambda *cells: person(**dict(zip(fields, cells, strict=True))))
    distinct = list(dict.fromkeys(people)) if is_long else people
    ids: dict[Hashable, set[str]] = {}
    if is_long and "username" in grid.who and not all(user for _, user in distinct):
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
                raise grid.sheet.error(grid.numbers[people.index((name, user))], grid.who["username"], problem)
            (key,) = known
        owners.append(place := places.setdefault(key, len(students)))
        if place == len(students):
            students.append({"name": name, "username": user})
        elif not is_long or sorted(words(students[place]["name"])) != sorted(words(name)) and user:
            first, row = (
                grid.numbers[people.index(distinct[at]) if is_long else at] for at in (owners.index(place), order)
            )
            fix = "Change or delete one of them" + ("." if is_long else ", or add a column called Term.")
            fix += " If these are numbers within each class, call the column Roll."
            raise grid.sheet.error(row, grid.who["username"], f'"{short(user)}" is a duplicate of row {first}. {fix}')
        students[place]["username"] = students[place]["username"] or user
    if not is_long:
        _check_namesakes(grid, students)
        return students, owners
    if not all(student["username"] for student in students):
        grid.sheet.note("Rows with the same name and no ID were read as one student.")
    return students, list(map(dict(zip(distinct, owners, strict=True)).__getitem__, people))


def _check_namesakes(grid: Grid, students: list[dict[str, Any]]) -> None:
    if len(lacking := [student["name"] for student in students if not student["username"]]) <= len(students) / 2:
        grid.sheet.note("These rows have no ID, and were read as students: {}.", lacking)
    counts = Counter(fold(student["name"]) for student in students if not student["username"])
    shared = [s["name"] for s in students if not s["username"] and counts[fold(s["name"])] > 1] if counts else []
    fix = "If their rows are terms or subjects, add a column called Term, or columns called Subject and Mark."
    if len(set(shared)) > 1 and len(shared) > len(students) / 2:
        raise grid.sheet.error(grid.sheet.header_row, grid.who["name"], f"most names are repeated. {fix} {ADD_ID}")
    grid.sheet.note(f"Each row was read as a student of its own, though these names repeat: {{}}. {fix}", shared)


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
    return "".join(name_words(name))
