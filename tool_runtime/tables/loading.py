"""Finding a school's files in a folder, and turning their rows into the fields of records."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from tool_runtime.errors import DataError, short
from tool_runtime.folding import fold, letters
from tool_runtime.tables import cells
from tool_runtime.tables.entry_marks import entry_readers
from tool_runtime.tables.gradebook import Scale, add_earlier, chosen_scale, read_book, without_top
from tool_runtime.tables.headers import FIELDS, header_key, meaning
from tool_runtime.tables.reading import Table, read_rows
from tool_runtime.tables.rows import SAVE_AGAIN

FILE_NAMES = {
    "students": ("students", "estudantes", "alunos"),
    "universities": ("universities", "universidades", "faculdades"),
    "contacts": ("contacts", "contatos", "contactos"),
}
SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
EARLIER = "earlier_marks"
_REQUIRED = {"universities": ["name"], "contacts": ["name", "university"]}


@dataclass
class Folder:
    rows: dict[str, list[dict[str, Any]]]  # For each table, the fields of its records.
    ignored: list[str]  # Columns that were not read.
    notes: list[str]
    scale: Scale


def read_folder(folder: Path, scale: object = None, subjects: Sequence[str] | None = None) -> Folder:
    if folder.is_file():
        raise DataError(f"{folder.name} is a file. Give the folder that holds it: {folder.parent}")
    try:
        paths = {kind: path for kind in (*FILE_NAMES, EARLIER) if (path := find_file(folder, kind))}
    except OSError as error:
        raise DataError(f"Cannot open the folder {folder}: {error.strerror}. Check the path.") from None
    if not (path := paths.pop("students", None)):
        raise DataError(f"{folder} has no table of students. Call it students or estudantes (.csv, .tsv or .xlsx).")
    chosen, subjects = chosen_scale(scale, folder), [subjects] if isinstance(subjects, str) else subjects
    book = read_book(path, chosen, subjects)
    if not book.students:
        problem = f"{path.name} has headers and no students. Add a row for each student."
        raise DataError(" ".join([problem, *book.hidden]))
    read = Folder({kind: [] for kind in FILE_NAMES}, _named(path, book.unread), book.notes, chosen)
    read.rows["students"] = book.students
    if earlier := paths.pop(EARLIER, None):
        read.notes += add_earlier(book.students, earlier, chosen, subjects)
    for kind, path in paths.items():
        table = read_rows(path, skip_spaces=True, skip_hidden=True)
        read.rows[kind], unread, notes = _fields(table, kind, chosen)
        read.notes += [f"{path.name}: {note}" for note in (*table.notes, *notes)]
        read.ignored += _named(path, unread)
        read.notes += [f"{path.name}: Columns not read: {short(', '.join(unread))}."] if unread else []
    for name in (fields["name"] for fields in read.rows["universities"] if "," in fields["name"]):
        _mend_favourites(book.students, name)
    return read


def _named(path: Path, headers: list[str]) -> list[str]:
    return [f"{path.name}: {short(header)}" for header in headers]


def find_file(folder: Path, kind: str) -> Path | None:
    """The folder's one file of this kind. Lock files (~$students.xlsx) have another name, so they never match."""
    named = [path for path in sorted(folder.iterdir()) if fold(path.name.split(".")[0]) in FILE_NAMES.get(kind, [kind])]
    found = [path for path in named if path.suffix.lower() in SUFFIXES]
    if len(found) > 1:
        raise DataError(f"{folder} has {' and '.join(p.name for p in found)}. Keep one there and move the rest out.")
    if not found and (other := [p for p in named if p.suffix.lower() in (".xls", ".xlsm", ".ods", ".numbers")]):
        raise DataError(f"{other[0].name} is in a format that cannot be read. {SAVE_AGAIN}")
    return found[0] if found else None


def _columns(table: Table, kind: str) -> dict[tuple[str, str], int]:
    """Where each field and subject is, in the file's order."""
    columns: dict[tuple[str, str], int] = {}
    preference = {spelling: place for place, spelling in enumerate(FIELDS[kind])}
    keys = [header_key(name) for name in table.header]
    for i in sorted(range(len(keys)), key=lambda i: preference.get(keys[i], 0)):
        if found := meaning(without_top(table.header[i])[0], kind):
            first = columns.setdefault(found, i)
            if first != i and (found[1] or keys[first] == keys[i]):
                problem = f"it repeats the column {short(table.header[first])}. Keep one, with the current values."
                raise DataError.at(table.path, table.header_row, table.header[i], problem)
    for field in _REQUIRED[kind]:
        if (field, "") not in columns:
            names = "name or nome" if field == "name" else "university or universidade"
            problem = f"it is missing. Add a column called {names}. The headers are: {short(', '.join(table.header))}"
            raise DataError.at(table.path, table.header_row, field, problem)
    return dict(sorted(columns.items(), key=lambda column: column[1]))


def _fields(table: Table, kind: str, scale: Scale) -> tuple[list[dict[str, Any]], list[str], list[str]]:
    """The fields of each row, the headers of the columns that were not read, and notes."""
    columns = _columns(table, kind)
    entries, notes = entry_readers(table, [i for (field, _), i in columns.items() if field == "entry_marks"], scale)
    # Most cells repeat, so each reader remembers its answers.
    readers = [
        (field, subject, i, lru_cache(2048)(entries.get(i) or cells.READERS.get(field, cells.text)))
        for (field, subject), i in columns.items()
    ]
    unique = "name" if kind == "universities" else ""
    records: list[dict[str, Any]] = []
    seen: dict[str, int] = {}
    for number, row in table.rows:
        fields: dict[str, Any] = {}
        for field, subject, i, read in readers:
            try:
                value: Any = read(row[i])
                if not value and field in _REQUIRED[kind]:
                    raise ValueError("it is blank. Fill it in, or delete the row.")
                if value and field == unique and (first := seen.setdefault(letters(value), number)) != number:
                    raise ValueError(f'"{short(value)}" is a duplicate of row {first}. Change or delete one of them.')
            except ValueError as error:
                raise DataError.at(table.path, number, table.header[i], str(error)) from None
            if not subject:
                fields[field] = value
            elif value is not None:
                fields.setdefault(field, {})[subject] = value
        records.append(fields)
    unread = [name.strip() for i, name in enumerate(table.header) if name.strip() and i not in columns.values()]
    return records, unread, notes


def _mend_favourites(students: list[dict[str, Any]], name: str) -> None:
    """Put back together a name that was split as a list at its comma: "University of California, Berkeley"."""
    size, key = name.count(",") + 1, letters(name)
    for fields in students:
        liked = fields.get("favourite_universities", ())
        for i in range(len(liked) - size + 1):
            if letters("".join(liked[i : i + size])) == key:
                fields["favourite_universities"] = (*liked[:i], name, *liked[i + size :])
                break


@contextmanager
def collector_paused() -> Iterator[None]:
    """Python's garbage collector would scan the growing tables again and again, and find nothing to free."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
