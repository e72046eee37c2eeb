import pytest
from fastmcp import FastMCP

from agent_course import check
from helpers.school import NotFound, School
from tests.support.lessons import ran
from tool_runtime.paths import DATA

SCHOOL = School.load(DATA / "school")


@pytest.mark.parametrize("cell", ["from_csv =", "from_database =", "from_mcp ="])
def test_each_provider_gives_anas_mark(cell):
    assert "4 in mathematics," in ran("13").output_of(cell)


def test_the_providers_agree():
    assert ran("13").output_of("Same labels").splitlines() == ["Same labels: True", "Same facts:  True"]


def test_the_models_query_and_ours_find_the_lowest_average():
    marks = {s: [student.scores[s] for student in SCHOOL.students if s in student.scores] for s in SCHOOL.subjects}
    average, subject = min((sum(found) / len(found), subject) for subject, found in marks.items())
    assert "GROUP BY subject" in (shown := ran("13", "nobody").output_of("advisor([run_sql])")) and subject in shown
    shown = ran("13").output_of("wrong =")
    assert all(part in shown for part in ("no such column: score", f"{subject} | {round(average, 2)}"))


def test_each_harmful_query_meets_its_guard():
    lines = ran("13").output_of("DROP TABLE").splitlines()
    for line, cause in zip(lines[1::2], ["read-only", "read-only", "memory", "stopped after"], strict=True):
        assert cause in line
    assert lines[-1] == "Unchanged: True"


def finder(query="SELECT name FROM students WHERE city = ?", values=lambda city: [city], take=lambda row: row[0]):
    return lambda database, city: [take(row) for row in database.execute(query.format(city), values(city))]


def serving(name="entrance_exam", description="Gives the exam.", field="exam", unknown="Error: unknown."):
    def answer(university: str) -> str:
        try:
            return getattr(SCHOOL.university(university), field)
        except NotFound:
            if unknown is None:
                raise
            return unknown

    server = FastMCP("test")
    server.tool(answer, name=name, description=description)
    return server


MISTAKES = [
    ("13.1", "SELECT town FROM students", "no such column"),
    ("13.1", "SELECT city, COUNT(*) FROM students", "GROUP BY"),
    ("13.1", "SELECT COUNT(*), city FROM students GROUP BY city", "two columns"),
    ("13.1", "SELECT city, COUNT(*) FROM students JOIN marks ON id = student_id GROUP BY city", "JOIN repeats"),
    ("13.2", finder("SELECT name FROM students WHERE city = '{}'", lambda city: []), "put ?"),
    ("13.2", finder('SELECT name FROM students WHERE city = "{}"', lambda city: []), "?"),
    ("13.1", "SELECT city, COUNT(*) FROM students GROUP BY city LIMIT 3", "no LIMIT"),
    ("13.2", finder("SELECT name FROM students WHERE city LIKE ?"), "city = ?"),
    ("13.2", finder("SELECT * FROM students WHERE city = ?"), "only name"),
    ("13.2", finder(values=str), "in a list"),
    ("13.2", finder(take=tuple), "row[0]"),
    ("13.3", serving(name="exam"), "entrance_exam"),
    ("13.3", serving(description=None), "docstring"),
    ("13.3", serving(field="city"), ".exam"),
    ("13.3", serving(unknown=None), "Catch it"),
    ("13.3", serving(unknown=""), "Error:"),
]


@pytest.mark.parametrize(
    ("exercise", "answer"),
    [
        ("13.1", "select city, count(id) n from students group by 1 order by n;"),
        ("13.2", finder()),
        ("13.3", serving()),
    ],
)
def test_another_right_answer_passes(exercise, answer):
    assert check(exercise, answer)


def test_an_empty_server_is_told_where_to_start_and_an_async_tool_passes():
    server = FastMCP("test")
    assert "@server.tool" in check("13.3", server).message

    @server.tool
    async def entrance_exam(university: str) -> str:
        """Gives the exam."""
        return {each.name: each.exam for each in SCHOOL.universities}.get(university, "Error: unknown.")

    assert check("13.3", server)
