"""Checks for lesson 13, Other data providers."""

import asyncio
import inspect
import sqlite3
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from agent_course import course_path
from agent_course.exercises import (
    Hint,
    NotDone,
    attempted,
    draw,
    exercise,
    expect,
    fresh_words,
    numbers_in,
    try_tool,
)
from helpers.providers import save_database, sql_tool
from helpers.school import NotFound, School, Student

_APOSTROPHE = "Santa Bárbara d'Oeste"


def _cities() -> dict[str, list[str]]:
    """Made-up cities, each with the names of its students."""
    cities = [*(word.title() for word in fresh_words(3)), _APOSTROPHE]
    names = iter(fresh_words(28))
    sizes = draw.sample(range(1, 8), len(cities))
    return {city: [next(names).title() for _ in range(size)] for city, size in zip(cities, sizes, strict=True)}


@contextmanager
def _small_school(cities: dict[str, list[str]]) -> Iterator[Path]:
    marks = {"art": 5.0, "physics": 6.0}
    students = [Student(name, city=city, scores=marks) for city, names in cities.items() for name in names]
    with TemporaryDirectory() as folder:
        yield save_database(School(students), Path(folder, "school.db"))


@exercise("13.1")
def exercise_1(query: Any) -> str:
    expect(isinstance(query, str), "Give the query itself, as text in quotes.")
    cities = _cities()
    with _small_school(cities) as file:
        result = sql_tool(file).invoke({"query": query})
    expect(
        not result.startswith("Error:"), f"The query should give rows, and the tool replied: {result.splitlines()[0]}"
    )
    rows = sorted(line.split(" | ") for line in result.splitlines()[1:])
    expect(rows, "On another school, your query finds no rows. Read from students, with no WHERE.")
    right = sorted([city, str(len(names))] for city, names in cities.items())
    seen = f"On another school I expected {right}, and got {rows!s:.200}."
    expect(len(rows[0]) == 2 and rows[0][0] in cities, f"{seen} Select two columns: city, and then COUNT(*).")
    expect(len(rows) == len(cities), f"{seen} Use GROUP BY city, with no LIMIT.")
    expect(rows == right, f"{seen} Use COUNT(*) on students alone: a JOIN repeats each student.")
    return "Your query counts the students of each city, in a school that it had not seen."


@exercise("13.2")
def exercise_2(names_in: Any) -> str:
    expect(callable(names_in), "Give the function itself, with no brackets after its name.")
    cities = _cities()
    with _small_school(cities) as file, closing(sqlite3.connect(file)) as database:
        for city in [*cities, "Lima", "name", "%", 'The "Old" Town']:
            try:
                got = names_in(database, city)
            except sqlite3.Error as error:
                if "bindings" in str(error):
                    raise Hint("Use one ? with no quotes round it, and pass the value in a list: [city].") from None
                raise Hint(f"For {city}, SQLite says: {error}. Check the query, and put ? for the city.") from None
            attempted(got)
            expect(isinstance(got, list), f"Return a list of names. You returned {got!r:.80}.")
            expect(
                all(isinstance(name, str) for name in got), "SELECT only name, and take it out of each row with row[0]."
            )
            wanted = cities.get(city, [])
            expect(sorted(got) == sorted(wanted), f"For {city!r} you gave {got}, not {wanted}. Use WHERE city = ?.")
    return f"The city stays a value, even the apostrophe in {_APOSTROPHE}."


def _finished(value: Any) -> Any:
    """The value, awaited if need be. A notebook's own thread is already running an event loop."""
    if not inspect.iscoroutine(value):
        return value
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, value).result()


@exercise("13.3")
def exercise_3(server: Any) -> str:
    from fastmcp import FastMCP

    expect(isinstance(server, FastMCP), "Give the server to check, not the function.")
    tools = {tool.name: tool for tool in _finished(server.list_tools())}
    if not tools:
        raise NotDone("The server has no tool yet. Write a function, with @server.tool on the line above it.")
    expect("entrance_exam" in tools, f"The server offers {', '.join(tools)}. Call your function entrance_exam.")
    tool = tools["entrance_exam"]
    expect(tool.description, "A client would get no description. Add a docstring.")
    types = [schema.get("type") for schema in tool.parameters["properties"].values()]
    expect(types == ["string"], "Give it one argument, with its type: university: str.")
    universities = [each for each in School.load(course_path("data/school")).universities if each.exam]
    for university in [universities[0], *draw.sample(universities, 6)]:
        got = _finished(tool.fn(university.name))
        attempted(got)
        seen = f"For {university.name} I expected {university.exam!r}, and you returned {got!r:.80}."
        expect(isinstance(got, str) and university.exam in got, f"{seen} Return its .exam as text.")
        rest = got.replace(university.exam, "")
        expect(not any(other.exam in rest for other in universities), f"{seen} Name no other exam.")
    try:
        got = _finished(tool.fn(fresh_words(1, syllables=4)[0].title()))
    except NotFound:
        raise Hint("An unknown university raises NotFound. Catch it with try and except.") from None
    expect(str(got).startswith("Error:"), f"For an unknown university you returned {got!r}. Start with 'Error:'.")
    return "Your server lists a described, typed tool, which answers and says when it cannot."


@exercise(
    "13.4",
    hints=[
        "One query can give both numbers: SELECT COUNT(*), AVG(mark) FROM marks WHERE subject = ?",
        "Connect inside the tool: with closing(sqlite3.connect(file)) as database:",
        "database.execute(query, [subject]).fetchone() gives the pair.",
    ],
)
def exercise_4(make_agent: Any) -> str:
    subject, rare = fresh_words(2)
    before, after = (tenths / 10 for tenths in draw.sample(range(50, 76), 2))

    def school(average: float) -> School:
        marks = [{subject: average + 2, rare: 9.5}, {subject: average - 0.5, rare: 8}, {subject: average - 1.5}]
        return School([Student(f"Student {n}", scores=scores) for n, scores in enumerate(marks)])

    def figures(text: str) -> set[float]:
        """The numbers in a text, except the 2 or 3 that may count students, and the 10 of "out of 10"."""
        return {round(number, 2) for number in numbers_in(text)} - {2, 3, 10}

    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        file = save_database(school(before), Path(folder, "school.db"))
        got = try_tool(make_agent, [subject], file)
        expect(figures(got) == {before}, f"The model should get only the average, {before}, and was told {got!r:.100}.")
        for asked, hint in [(rare, "Only two take it."), ("x' OR 'a'='a", "That was read as SQL. Use a ?.")]:
            got = try_tool(make_agent, [asked], file)
            expect(
                got.startswith("Error:") and not figures(got) & {9.5, 8, 8.75, 8.8},
                f"For {asked!r} the model should get an 'Error:' with no marks, and was told {got!r:.80}. {hint}",
            )

        def made_before_a_change(llm: Any) -> Any:
            agent = make_agent(llm, save_database(school(before), file))
            save_database(school(after), file)
            return agent

        got = try_tool(made_before_a_change, [subject])
        expect(
            figures(got) == {after},
            f"The average changed to {after}, and the model was told {got!r:.80}. Read the database at each call.",
        )
    return "The association gets today's averages, and nobody's own mark."
