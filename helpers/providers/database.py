"""A school in a SQLite file, and back again. Lesson 13."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any
from urllib.parse import quote

from helpers.school import Contact, DataError, School, Student, University
from tool_runtime.files import expanded, replacing
from tool_runtime.paths import DATA
from tool_runtime.tables.gradebook import OUT_OF_TEN, Scale

FORMAT_VERSION = 3
SCHEMA = """\
students(id INTEGER PRIMARY KEY, name TEXT, username TEXT, graduation_year INTEGER, city TEXT,
    favourite_areas JSON, favourite_countries JSON, favourite_universities JSON);
marks(student_id INTEGER, subject TEXT, mark REAL);
languages(student_id INTEGER, language TEXT, level REAL);
universities(id INTEGER PRIMARY KEY, name TEXT, aliases JSON, country TEXT, city TEXT,
    language TEXT, criteria JSON, exam TEXT, courses JSON, desired_profile JSON, ranking INTEGER);
entry_marks(university_id INTEGER, subject TEXT, mark REAL);
contacts(id INTEGER PRIMARY KEY, name TEXT, university TEXT, department TEXT, email TEXT)"""
# Marks are stored on the school's own scale. `marks` has the latest, and `mark_history` every term's, oldest first.
HISTORY = "mark_history(student_id INTEGER, subject TEXT, position INTEGER, term TEXT, mark REAL)"
_NOTES = "load_notes(note TEXT)"
_SCALE = "mark_scale(top_mark REAL, pass_mark REAL, letters JSON)"
_ADDED_IN = {HISTORY: 2, _NOTES: 2, _SCALE: 3}  # The first version that has each of these tables.

# Each record's table, and the tables of its marks. A subject is a value in a row, so it never becomes part of any SQL.
_TABLES: dict[str, tuple[type, dict[str, str]]] = {
    "students": (Student, {"scores": "marks", "languages": "languages"}),
    "universities": (University, {"entry_marks": "entry_marks"}),
    "contacts": (Contact, {}),
}


def read_only_address(path: str | Path) -> str:
    """SQLite's address for a file, with spaces, accents, ? and # escaped."""
    return f"file:{quote(str(expanded(path).absolute()), safe='')}?mode=ro"


def version_of(database: sqlite3.Connection) -> int:
    ((version,),) = database.execute("SELECT format_version FROM about")
    return version


def scale_of(database: sqlite3.Connection) -> tuple[Scale, float | None]:
    """The scale of the stored marks, and the pass mark if one was set."""
    if version_of(database) < _ADDED_IN[_SCALE]:
        return OUT_OF_TEN, None
    ((top, pass_mark, letters),) = database.execute("SELECT * FROM mark_scale")
    if not top > 0:
        raise ValueError("its top mark is not above 0")
    return Scale(top, True, json.loads(letters)), pass_mark


def is_sample(database: sqlite3.Connection) -> bool:
    ((flag,),) = database.execute("SELECT is_sample FROM about")
    return bool(flag)


@contextmanager
def opened(path: str | Path) -> Iterator[sqlite3.Connection]:
    """A read-only connection to a file that save_database wrote."""
    try:
        with closing(sqlite3.connect(read_only_address(path), uri=True)) as database:
            if version_of(database) not in range(1, FORMAT_VERSION + 1):
                raise ValueError(f"it is not in format 1 to {FORMAT_VERSION}")
            yield database
    except (sqlite3.Error, ValueError, TypeError, LookupError) as error:
        fix = "Check the path, or write a new file with save_database."
        raise DataError(f"Cannot read {Path(path).name} as a school's database: {error}. {fix}") from None


def save_database(school: School, path: str | Path) -> Path:
    """Write a school to a file. In an earlier save only our own tables change; any other file is left alone."""
    path, pass_mark = expanded(path), school.pass_mark
    try:
        version = FORMAT_VERSION
        if path.exists():
            with opened(path) as earlier:
                version = version_of(earlier)
        place = nullcontext(path) if path.exists() else replacing(path)
        with place as file, closing(sqlite3.connect(file)) as database, database:
            database.execute("BEGIN IMMEDIATE")  # All of it or none.
            for table in (table for table, first in _ADDED_IN.items() if version < first):
                database.execute(f"CREATE TABLE {table}")  # This fails if a table of yours has the name.
            _empty_tables(database)
            _write(school, pass_mark, database)
    except DataError:
        raise DataError(f"{path.name} is not a save that this version can replace. Choose another name.") from None
    except (OSError, sqlite3.Error) as error:
        problem = getattr(error, "strerror", error)
        raise DataError(f"Cannot write {path.name}: {problem}. Choose another name or folder.") from None
    return path


def _empty_tables(database: sqlite3.Connection) -> None:
    for table in [*SCHEMA.split(";"), *_ADDED_IN, "about(format_version INTEGER, is_sample INTEGER)"]:
        name = table.partition("(")[0].strip()
        database.execute(f"CREATE TABLE IF NOT EXISTS {table}")
        if len(database.execute(f"PRAGMA table_info({name})").fetchall()) != table.count(",") + 1:
            raise sqlite3.DatabaseError(f"its table {name} has a column of your own, which would be emptied")
        database.execute(f"DELETE FROM {name}")


def _columns(database: sqlite3.Connection, table: str) -> dict[str, bool]:
    """Each column after the id, and whether it holds a list."""
    return {
        name: kind == "JSON" for _, name, kind, *_ in database.execute(f"PRAGMA table_info({table})") if name != "id"
    }


def _scale_for(field: str, scale: Scale) -> Scale:
    """A language level is out of 10 in every school."""
    return OUT_OF_TEN if field == "languages" else scale


def _write(school: School, pass_mark: float | None, database: sqlite3.Connection) -> None:
    database.execute("INSERT INTO about VALUES (?, ?)", (FORMAT_VERSION, school.is_sample))
    scale = school.scale
    database.execute("INSERT INTO mark_scale VALUES (?, ?, ?)", (scale.top, pass_mark, json.dumps(scale.letters)))
    for table, (_, children) in _TABLES.items():
        columns = _columns(database, table)
        for number, record in enumerate(getattr(school, table), start=1):
            fields = vars(record)
            row = [json.dumps(fields[c], ensure_ascii=False) if many else fields[c] for c, many in columns.items()]
            database.execute(f"INSERT INTO {table} VALUES (?{', ?' * len(row)})", [number, *row])
            for field, child in children.items():
                convert = _scale_for(field, scale).own
                marks = [(number, subject, convert(mark)) for subject, mark in fields[field].items()]
                database.executemany(f"INSERT INTO {child} VALUES (?, ?, ?)", marks)
    history = (
        (number, subject, position, term, scale.own(mark))
        for number, student in enumerate(school.students, start=1)
        for subject, series in student.history.items()
        for position, (term, mark) in enumerate(series, start=1)
    )
    database.executemany("INSERT INTO mark_history VALUES (?, ?, ?, ?, ?)", history)
    database.executemany("INSERT INTO load_notes VALUES (?)", zip(school.notes, strict=True))


def _add_history(database: sqlite3.Connection, students: dict[int, dict[str, Any]], scale: Scale) -> None:
    """Each history ends on the mark in `marks`, even if that table has been edited since."""
    stored = defaultdict(list)
    for number, subject, _, term, mark in database.execute("SELECT * FROM mark_history ORDER BY position"):
        stored[number, subject].append((term, scale.out_of_ten(mark)))
    for number, fields in students.items():
        fields["history"] = {}
        for subject, mark in fields.get("scores", {}).items():
            *earlier, (term, _) = stored.get((number, subject)) or [("", mark)]
            fields["history"][subject] = (*earlier, (term, mark))


def load_database(path: str | Path) -> School:
    """Read back a school that save_database wrote."""
    with opened(path) as database:
        tables: dict[str, Any] = {}
        is_old = version_of(database) == 1
        scale, pass_mark = scale_of(database)
        for table, (record, children) in _TABLES.items():
            columns = _columns(database, table)
            rows: dict[int, dict[str, Any]] = {}
            for number, *row in database.execute(f"SELECT * FROM {table} ORDER BY id"):
                cells = zip(columns, row, strict=True)
                rows[number] = {c: tuple(json.loads(value)) if columns[c] else value for c, value in cells}
            for field, child in children.items():
                for number, subject, mark in database.execute(f"SELECT * FROM {child} ORDER BY rowid"):
                    rows[number].setdefault(field, {})[subject] = _scale_for(field, scale).out_of_ten(mark)
            if record is Student and not is_old:
                _add_history(database, rows, scale)
            tables[table] = [record(**fields) for fields in rows.values()]
        # The tools go by the folder to say that the sample's rankings and professors are made up.
        folder = DATA / "school" if is_sample(database) else None
        notes = [] if is_old else [note for (note,) in database.execute("SELECT note FROM load_notes ORDER BY rowid")]
        return School(**tables, folder=folder, notes=notes, scale=scale, pass_mark=pass_mark)
