"""A tool that lets a model ask the school's database its own questions. Lesson 13."""

import json
from pathlib import Path

from langchain_core.tools import BaseTool, tool

from helpers.providers.database import HISTORY, SCHEMA, opened, read_only_address, version_of
from tool_runtime.arguments import explain_arguments
from tool_runtime.sql_query import in_own_process

MAX_QUERY_CHARS = 5000
MAX_SUBJECTS = 30


def sql_tool(path: str | Path) -> BaseTool:
    """The `run_sql` tool, over a file that save_database wrote. Its rules are in tool_runtime/sql_query.py."""
    with opened(path) as database:
        found = [row[0][:60] for row in database.execute("SELECT DISTINCT subject FROM marks")]
        history = f";\n{HISTORY}\nmarks has the latest marks. In mark_history, position 1 is the oldest."
        schema = SCHEMA + (history if version_of(database) > 1 else "")
    subjects = json.dumps(found[:MAX_SUBJECTS], ensure_ascii=False) + (" and more" if found[MAX_SUBJECTS:] else "")
    tables = f"The tables are:\n{schema}\nA JSON column holds a list. A missing mark has no row. Subjects: {subjects}"
    address = read_only_address(path)

    @tool(description=f"Run one SQLite SELECT on the school's read-only database. {tables}")
    def run_sql(query: str) -> str:
        if len(query) > MAX_QUERY_CHARS:
            return f"Error: the query is over the limit of {MAX_QUERY_CHARS:,} characters. Write a shorter one."
        result = in_own_process(address, query)
        return f"{result}\n{tables}" if result.startswith("Error: SQLite says") else result

    run_sql.handle_validation_error = explain_arguments
    return run_sql
