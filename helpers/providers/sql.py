"""A tool that lets a model ask the school's database its own questions."""

import json
import subprocess
import sys
from pathlib import Path

from langchain_core.tools import BaseTool, tool

from helpers.providers.database import SCHEMA, opened, read_only_address
from helpers.tools._errors import explain_arguments

MAX_QUERY_CHARS = 5000
MAX_SUBJECTS = 30


def sql_tool(path: str | Path) -> BaseTool:
    """The `run_sql` tool, over a file that save_database wrote. The rules that it enforces are in query.py."""
    with opened(path) as database:
        found = [row[0][:60] for row in database.execute("SELECT DISTINCT subject FROM marks")]
    subjects = json.dumps(found[:MAX_SUBJECTS], ensure_ascii=False) + (" and more" if found[MAX_SUBJECTS:] else "")
    tables = f"The tables are:\n{SCHEMA}\nA JSON column holds a list. A missing mark has no row. Subjects: {subjects}"
    address = read_only_address(path)

    @tool(description=f"Run one SQLite SELECT on the school's read-only database. {tables}")
    def run_sql(query: str) -> str:
        if len(query) > MAX_QUERY_CHARS:
            return f"Error: the query is over the limit of {MAX_QUERY_CHARS:,} characters. Write a shorter one."
        command = [sys.executable, "-I", "-S", str(Path(__file__).with_name("query.py"))]
        try:
            done = subprocess.run(command, input=json.dumps([address, query]).encode(), capture_output=True)
            result: str = json.loads(done.stdout)
        except (OSError, ValueError):
            return "Error: the process that runs queries gave no reply. Try a simpler query."
        return f"{result}\n{tables}" if result.startswith("Error: SQLite says") else result

    run_sql.handle_validation_error = explain_arguments
    return run_sql
