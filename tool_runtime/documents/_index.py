"""A folder's passages in SQLite. The index is kept in the cache, and only a file that has changed is read again."""

import hashlib
import json
import os
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy
from tqdm import tqdm

from tool_runtime.documents import _keywords, _meaning
from tool_runtime.documents._parts import Unreadable
from tool_runtime.documents._reading import read
from tool_runtime.documents._splitting import Passage, split, title_of
from tool_runtime.errors import DataError
from tool_runtime.files import expanded
from tool_runtime.paths import cache_folder

FORMAT_VERSION = 2  # In the file's name. An earlier version's index is deleted, and the documents are read again.
MAX_FILES = 10_000
MAX_QUERY_CHARS = 1000
WAYS = ("keywords", "meaning", "both")
_CANDIDATES = 50
_MANY = 200  # So many passages take the embedding model about ten seconds.
_FUSION = 1  # The usual 60 favours what is middling in both rankings, which suits a long list and not a top three.
_PASSAGES = "SELECT file, page, heading, text, parents FROM passages"
_SCHEMA = """
CREATE TABLE IF NOT EXISTS files(name TEXT PRIMARY KEY, stamp TEXT, note TEXT);
CREATE TABLE IF NOT EXISTS passages(id INTEGER PRIMARY KEY, file, page, heading, text, parents, context, vector BLOB);
CREATE INDEX IF NOT EXISTS passages_of_a_file ON passages(file);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(place, text, tokenize = "porter unicode61");
"""


class Documents:
    """The Markdown, text, PDF and Word files in a folder and below it. `notes` names whatever was not read."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = expanded(folder).resolve()
        if not self.folder.is_dir():
            raise DataError(f"{self.folder} is not a folder. Give the folder that holds the documents.")
        name = hashlib.sha256(os.fsencode(self.folder)).hexdigest()[:24]
        self._file = cache_folder() / "documents" / f"{name}.v{FORMAT_VERSION}.sqlite"
        self.notes: list[str] = []
        with self._opened():
            for version in range(1, FORMAT_VERSION):
                self._file.with_name(f"{name}.v{version}.sqlite").unlink(missing_ok=True)

    def __repr__(self) -> str:
        with self._opened() as database:
            files, passages = database.execute("SELECT COUNT(DISTINCT file), COUNT(*) FROM passages").fetchone()
        return "\n".join([f"{passages:,} passages from {files:,} files", *self.notes])

    @property
    def passages(self) -> list[Passage]:
        with self._opened() as database:
            return [_passage(row) for row in database.execute(f"{_PASSAGES} ORDER BY file, id")]

    def search(self, query: str, by: str | None = None, top: int = 3) -> list[Passage]:
        """The best passages. See `prepare` for `by`."""
        by = self.prepare(by)
        if not query.strip() or len(query) > MAX_QUERY_CHARS:
            raise ValueError(f"Give a query of a few words, and under {MAX_QUERY_CHARS:,} characters.")
        with self._opened() as database:
            scores: Counter[int] = Counter()
            rankings = [_by_keywords(database, query)] if by != "meaning" else []
            rankings += [_by_meaning(database, query)] if by != "keywords" else []
            for ranking in rankings:  # Reciprocal rank fusion.
                scores.update({number: 1 / (_FUSION + rank) for rank, number in enumerate(ranking, start=1)})
            best = (database.execute(f"{_PASSAGES} WHERE id = ?", [number]) for number, _ in scores.most_common(top))
            return [_passage(rows.fetchone(), found_by=by) for rows in best]

    def prepare(self, by: str | None) -> str:
        """Install the embedding model if `by` needs it. With no `by`, choose "both" if the model is there."""
        if by is None:
            return "both" if _meaning.has_meaning() else "keywords"
        if by not in WAYS:
            raise ValueError(f"by is one of {', '.join(map(repr, WAYS))}, not {by!r}.")
        if by != "keywords":
            _meaning.install()
        return by

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        """The index, up to date. Each use has its own connection, since tools run in several threads."""
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            with closing(sqlite3.connect(self._file, timeout=600)) as database, database:
                database.executescript(_SCHEMA + "BEGIN IMMEDIATE;")
                self._refresh(database)
                yield database
        except (sqlite3.Error, OSError) as error:
            fix = "Delete that file, or set COURSE_CACHE to a folder that you can write to."
            raise DataError(f"Cannot use the index {self._file}: {error}. {fix}") from None

    def _refresh(self, database: sqlite3.Connection) -> None:
        known, now = dict(database.execute("SELECT name, stamp FROM files")), self._stamps()
        for name in [name for name in known if known[name] != now.get(name)]:
            database.execute("DELETE FROM words WHERE rowid IN (SELECT id FROM passages WHERE file = ?)", [name])
            database.execute("DELETE FROM passages WHERE file = ?", [name])
            database.execute("DELETE FROM files WHERE name = ?", [name])
        for name in sorted(name for name in now if known.get(name) != now[name]):
            note = _add(database, name, self.folder / name)
            database.execute("INSERT INTO files VALUES (?, ?, ?)", [name, now[name], note])
        noted = database.execute("SELECT name, note FROM files WHERE note != '' ORDER BY name")
        self.notes = [f"{name} {note}." for name, note in noted]

    def _stamps(self) -> dict[str, str]:
        stamps = {}
        for folder, folders, names in os.walk(self.folder):
            folders[:] = [name for name in folders if not name.startswith((".", "__"))]
            for path in (Path(folder, name) for name in names if not name.startswith((".", "~$", "Thumbs.db"))):
                if path.is_file():
                    status, name = path.stat(), path.relative_to(self.folder).as_posix()
                    stamps[name.encode("utf-8", "replace").decode()] = (
                        f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
                    )
            if len(stamps) > MAX_FILES:
                raise DataError(f"{self.folder} is over the limit of {MAX_FILES:,} files. Give a smaller folder.")
        return stamps


def _add(database: sqlite3.Connection, name: str, path: Path) -> str:
    """Index one file, and return its note."""
    try:
        contents = read(path)
    except Unreadable as reason:
        return f"was skipped: it {reason}"
    title = title_of(contents.parts)
    for passage in split(name, contents.parts):
        context = ". ".join(dict.fromkeys(filter(None, [title, passage.section])))
        row = [name, passage.page, passage.heading, passage.text, json.dumps(passage.parents), context]
        number = database.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL)", row).lastrowid
        searched = [_keywords.indexed(each) for each in (f"{path.stem} {context}", passage.text)]
        database.execute("INSERT INTO words(rowid, place, text) VALUES (?, ?, ?)", [number, *searched])
    return ", and ".join(contents.gaps)


def _passage(row: tuple[Any, ...], found_by: str = "") -> Passage:
    file, page, heading, text, parents = row
    return Passage(file, page, heading, text, tuple(json.loads(parents)), found_by)


def _by_keywords(database: sqlite3.Connection, query: str) -> list[int]:
    ranked = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rank LIMIT ?"
    return (
        [row[0] for row in database.execute(ranked, [terms, _CANDIDATES])] if (terms := _keywords.match(query)) else []
    )


def _by_meaning(database: sqlite3.Connection, query: str) -> list[int]:
    new = database.execute("SELECT id, context, text FROM passages WHERE vector IS NULL").fetchall()
    for number, context, text in tqdm(new, "Reading for meaning", unit=" passages", disable=len(new) < _MANY):
        vector = _meaning.embed(f"{context}. {text}")
        database.execute("UPDATE passages SET vector = ? WHERE id = ?", [vector.tobytes(), number])
        if number % _MANY == 0:  # If it is stopped, the next search goes on from here.
            database.commit()
    rows = database.execute("SELECT id, vector FROM passages").fetchall()
    asked = _meaning.embed(query)
    likeness = numpy.frombuffer(b"".join(vector for _, vector in rows), "<f4").reshape(len(rows), len(asked)) @ asked
    return [rows[place][0] for place in numpy.argsort(-likeness)[:_CANDIDATES]]
