"""What `chat` remembers: one SQLite row for each finished turn, so that half a turn is never kept."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from langchain_core.messages import BaseMessage, messages_from_dict, messages_to_dict

from agent_course.text import Cleaner
from agent_course.workspace.course import course_root
from tool_runtime.errors import Explained
from tool_runtime.files import expanded

VERSION = 1
APPLICATION_ID = 0x41434348  # "ACCH" in the file's header tells our file from another program's.
_MARKS = {"application_id": APPLICATION_ID, "user_version": VERSION}
MAX_TURNS = 40  # How many earlier turns the model is sent. The file keeps them all.


class StoreError(Explained, ValueError):
    """The chat file cannot be used."""


class Memory:
    """The latest turns of a conversation. With no thread, no file is touched.

    Two chats on one thread are both saved, but each sees the other's turns only when it is resumed.
    """

    def __init__(self, thread: str | None) -> None:
        self.thread = thread
        self.turns: list[list[BaseMessage]] = []
        if thread is None:
            return
        named = os.environ.get("COURSE_CHAT_FILE", "").strip()
        self.path = course_root() / expanded(named or ".chat/threads.sqlite")
        with self._open() as database:
            if not named:
                self.path.with_name(".gitignore").write_text("*\n", encoding="utf-8")
            query = "SELECT messages FROM turns WHERE thread = ? ORDER BY id DESC LIMIT ?"
            rows = database.execute(query, [thread, MAX_TURNS]).fetchall()
            try:
                self.turns = [messages_from_dict(json.loads(text)) for (text,) in reversed(rows)]
                if not all(self.turns):
                    raise ValueError
            except (ValueError, LookupError, TypeError, AttributeError):
                raise sqlite3.DatabaseError("a saved turn is damaged") from None

    def add(self, turn: list[BaseMessage]) -> None:
        self.turns = [*self.turns, turn][-MAX_TURNS:]
        if self.thread is not None:
            text = json.dumps(Cleaner().data(messages_to_dict(turn)))
            with self._open() as database:
                database.execute("INSERT INTO turns (thread, messages) VALUES (?, ?)", [self.thread, text])

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        """One transaction, on a file that is new or is known to be ours."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if self.path.is_file() and self.path.stat().st_size == 1:  # SQLite would take it for an empty file.
                raise sqlite3.DatabaseError("file is not a database")
            with closing(sqlite3.connect(self.path, isolation_level=None)) as database:
                database.execute("BEGIN IMMEDIATE")
                owner, version = (database.execute(f"PRAGMA {p}").fetchone()[0] for p in _MARKS)
                if not (owner or version or database.execute("SELECT 1 FROM sqlite_master").fetchone()):
                    database.execute("CREATE TABLE turns (id INTEGER PRIMARY KEY, thread TEXT, messages TEXT)")
                    for pragma, value in _MARKS.items():
                        database.execute(f"PRAGMA {pragma} = {value}")
                elif owner != APPLICATION_ID:
                    raise sqlite3.DatabaseError("it is another program's database")
                elif version != VERSION:
                    raise sqlite3.DatabaseError(f"it is version {version}, which needs a newer agent-course")
                yield database
                database.execute("COMMIT")
        except (sqlite3.Error, OSError) as error:
            if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
                fix = "Close that program, or wait for it, and try again."
                raise StoreError(f"The chat file {self.path} is in use by another program. {fix}") from None
            raise StoreError(
                f"Cannot use the chat file {self.path}: {getattr(error, 'strerror', None) or error}. "
                "It is unchanged. Move it aside, or name another file with COURSE_CHAT_FILE."
            ) from None
