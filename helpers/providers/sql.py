"""A tool that lets a model ask the school's database its own questions. Lesson 13."""

import json
from pathlib import Path

from langchain_core.tools import BaseTool, tool

from helpers.providers.database import HISTORY, SCHEMA, is_sample, opened, read_only_address, scale_of, version_of
from helpers.school.school import pass_mark_setting
from tool_runtime.arguments import explain_arguments
from tool_runtime.sql_query import in_own_process
from tool_runtime.tables.gradebook import Scale

MAX_QUERY_CHARS = 5000
MAX_SUBJECTS = 30


def _about_marks(scale: Scale, pass_mark: float | None) -> str:
    """What a model needs in order to compare marks, unless they are plain marks out of 10."""
    lines = [f"Marks are out of {scale.top:g}. Language levels are out of 10."] if scale.top != 10 else []
    if scale.letters:
        values = ", ".join(f"{letter.upper()} is {mark:g}" for letter, mark in scale.letters.items())
        lines.append(f"Letter grades are stored as numbers: {values}.")
    if pass_mark is not None:
        lines.append(f"The pass mark is {pass_mark:g}: a lower mark is failing. Say so when you answer about failing.")
    return "".join(f"\n{line}" for line in lines)


def sql_tool(path: str | Path) -> BaseTool:
    """The `run_sql` tool, over a file that save_database wrote. Its rules are in tool_runtime/sql_query.py."""
    with opened(path) as database:
        found = [row[0][:60] for row in database.execute("SELECT DISTINCT subject FROM marks")]
        history = f";\n{HISTORY}\nmarks has the latest marks. In mark_history, position 1 is the oldest."
        schema = SCHEMA + (history if version_of(database) > 1 else "")
        scale, pass_mark = scale_of(database)
        follows_setting = pass_mark is None and not is_sample(database)
    subjects = json.dumps(found[:MAX_SUBJECTS], ensure_ascii=False) + (" and more" if found[MAX_SUBJECTS:] else "")
    tables = f"The tables are:\n{schema}\nA JSON column holds a list. A missing mark has no row. Subjects: {subjects}"
    tables += _about_marks(scale, pass_mark_setting(scale) if follows_setting else pass_mark)
    address = read_only_address(path)

    @tool(description=f"Run one SQLite SELECT on the school's read-only database. {tables}")
    def run_sql(query: str) -> str:
        if len(query) > MAX_QUERY_CHARS:
            return f"Error: the query is over the limit of {MAX_QUERY_CHARS:,} characters. Write a shorter one."
        result = in_own_process(address, query)
        return f"{result}\n{tables}" if result.startswith("Error: SQLite says") else result

    run_sql.handle_validation_error = explain_arguments
    return run_sql
