"""Run one query, read-only. This is a process of its own, because SQLite's memory limit holds for a whole process."""

import json
import os
import sqlite3
import subprocess
import sys
import threading

MAX_SECONDS = 3
MAX_MEMORY_BYTES = 64_000_000  # hard_heap_limit needs SQLite 3.31 or later, with memory statistics on.
MAX_VALUE_BYTES = 1_000_000
MAX_ROWS = 50
MAX_CELL_CHARS = 200
MAX_RESULT_CHARS = 2500

READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
_replying = threading.Lock()


def in_own_process(address: str, query: str) -> str:
    """The rows as text, or a message that starts with "Error:"."""
    try:
        request = json.dumps([address, query]).encode()
        done = subprocess.run([sys.executable, "-I", "-S", __file__], input=request, capture_output=True)
        return json.loads(done.stdout)
    except (OSError, ValueError):
        return "Error: the process that runs queries gave no reply. Try a simpler query."


def only_reading(action: int, first: str | None, second: str | None, *_: object) -> int:
    """SQLite asks this about each thing that a query would do. Whatever is not on the list is refused."""
    loads_code = action == sqlite3.SQLITE_FUNCTION and second in ("load_extension", "fts3_tokenizer")
    return sqlite3.SQLITE_OK if action in READING and not loads_code else sqlite3.SQLITE_DENY


def cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}... ({len(text) - limit:,} characters left out)"


def line(values: tuple[object, ...]) -> str:
    """A row on one line, so that a cell cannot pass for another row."""
    cells = ("NULL" if value is None else " ".join(str(value).split()) for value in values)
    return cut(" | ".join(cut(cell, MAX_CELL_CHARS) for cell in cells), MAX_RESULT_CHARS // 3)


def answer(address: str, query: str) -> str:
    database = sqlite3.connect(address, uri=True, isolation_level=None)
    database.executescript(f"PRAGMA hard_heap_limit = {MAX_MEMORY_BYTES}; PRAGMA temp_store = MEMORY")
    database.execute("SELECT * FROM json_each('[]'), json_tree('[]')")  # Their first use looks like a write.
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
    database.set_authorizer(only_reading)
    rows = database.execute(query)
    if rows.description is None:
        return "Error: that is not a query. Send one SELECT statement."
    lines = [line(tuple(column[0] for column in rows.description))]
    for shown, row in enumerate(map(line, rows)):
        if shown == MAX_ROWS or len("\n".join([*lines, row])) > MAX_RESULT_CHARS - 100:
            return "\n".join([*lines, f"Left out: every row after the first {shown}. Use WHERE, LIMIT or COUNT."])
        lines.append(row)
    return "\n".join(lines) if lines[1:] else f"No rows match. The columns were: {lines[0]}"


def reply(text: str) -> None:
    """Send the reply and end the process, even in the middle of a query."""
    with _replying:
        print(json.dumps(text), flush=True)
        os._exit(0)


if __name__ == "__main__":
    request = json.load(sys.stdin)
    too_slow = f"Error: the query was stopped after {MAX_SECONDS} seconds. Ask for less, and end any recursion."
    threading.Timer(MAX_SECONDS, reply, [too_slow]).start()
    try:
        reply(answer(*request))
    except (MemoryError, sqlite3.DataError):
        reply("Error: the query needs too much memory. Ask for fewer rows or shorter values.")
    except (sqlite3.Error, ValueError) as error:
        if str(error).startswith(("not authorized", "authorization denied")) or "may not be modified" in str(error):
            reply("Error: not allowed. This database is read-only: send one SELECT statement.")
        reply(f"Error: SQLite says: {cut(str(error), MAX_CELL_CHARS)}")
