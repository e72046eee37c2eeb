import sqlite3

import pytest

from helpers.providers import save_database, sql_tool
from helpers.school import School
from tool_runtime.sql_query import MAX_RESULT_CHARS, MAX_ROWS, only_reading

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return save_database(School.load(), tmp_path_factory.mktemp("sql") / "school.db")


@pytest.fixture
def ask(path):
    return lambda query: sql_tool(path).invoke({"query": query})


@pytest.mark.parametrize(
    ("query", "result"),
    [
        ("SELECT mark FROM marks JOIN students ON id=student_id WHERE name='Ana' AND subject='history';", "mark\n9.0"),
        ("SELECT value FROM students s, json_each(favourite_countries) WHERE s.id = 1", "value\nBrazil\nGermany"),
        ("SELECT 'DROP' AS a, NULL AS b, 'São' || char(10) || 'x' AS c", "a | b | c\nDROP | NULL | São x"),
        ("SELECT atom FROM json_tree('[[7]]') WHERE atom", "atom\n7"),
        (ENDLESS + "SELECT i FROM n LIMIT 2", "i\n1\n2"),
        ("SELECT name FROM students WHERE 0", "No rows match. The columns were: name"),
    ],
)
def test_a_reading_query_is_answered(ask, query, result):
    assert ask(query) == result


@pytest.mark.parametrize(
    "query",
    [
        "UPDATE marks SET mark = 10",
        "WITH a AS (SELECT 1) DELETE FROM students RETURNING name",
        "DROP TABLE marks",
        "CREATE TEMP TABLE t(a)",
        "ATTACH '{copy}' AS other",
        "VACUUM INTO '{copy}'",
        "PRAGMA temp_store = FILE",
        "BEGIN EXCLUSIVE",
        "SELECT LOAD_EXTENSION('{copy}')",
        "SELECT 1; DELETE FROM marks",
    ],
)
def test_anything_else_is_refused_and_changes_nothing(ask, path, query):
    before = path.read_bytes()
    result = ask(query.format(copy=path.with_name("copy.db")))
    assert result.startswith("Error: not allowed") or "one statement at a time" in result
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        (ENDLESS + "SELECT count(*) FROM n", "stopped after"),
        ("SELECT zeroblob(900000000)", "memory"),
        ("WITH RECURSIVE t(s) AS (SELECT 'x' UNION ALL SELECT s || s FROM t) SELECT max(s) FROM t", "memory"),
        (ENDLESS + "SELECT hex(zeroblob(100000)) || i FROM n ORDER BY 1", "memory"),
        ("SELECT " + "1" * 5000, "over the limit"),
        ("SELECT mathematics FROM students", "marks(student_id"),
        ("SELECT authorized FROM students", "no such column"),
        ("SELECT '\0'", "null character"),
        ("-- nothing", "SELECT"),
        (None, "invalid arguments"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_an_error_names_its_cause(ask, query, cause):
    result = ask(query)
    assert result.startswith("Error:")
    assert cause in result


@pytest.mark.parametrize(
    ("query", "note"),
    [
        (ENDLESS + "SELECT i FROM n", f"after the first {MAX_ROWS}."),
        ("SELECT * FROM students", "Left out: every row after"),
        ("SELECT hex(zeroblob(500))", "800 characters left out"),
        ("SELECT " + ", ".join(["hex(zeroblob(500))"] * 100), "characters left out"),
    ],
    ids=["rows", "characters", "cell", "columns"],
)
def test_a_long_result_says_what_was_left_out(ask, query, note):
    result = ask(query)
    assert note in result
    assert len(result) <= MAX_RESULT_CHARS


@pytest.mark.parametrize(("name", "allowed"), [("upper", True), ("load_extension", False), ("fts3_tokenizer", False)])
def test_a_function_that_loads_code_is_refused_however_sqlite_was_built(name, allowed):
    assert (only_reading(sqlite3.SQLITE_FUNCTION, None, name) == sqlite3.SQLITE_OK) == allowed
