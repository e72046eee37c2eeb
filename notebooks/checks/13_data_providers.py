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
from agent_course.exercises import Hint, NotDone, attempted, exercise, expect, try_tool
from helpers.providers import save_database, sql_tool
from helpers.school import NotFound, School, Student

_APOSTROPHE = "Santa Bárbara d'Oeste"
_CITIES = {"Recife": ["Lia", "Rui", "Eva"], "Natal": ["Ivo", "Bia"], "Belém": ["Noa"], _APOSTROPHE: ["Teo"]}


@contextmanager
def _small_school() -> Iterator[Path]:
    marks = {"art": 5.0, "physics": 6.0}
    students = [Student(name, city=city, scores=marks) for city, names in _CITIES.items() for name in names]
    with TemporaryDirectory() as folder:
        yield save_database(School(students), Path(folder, "school.db"))


@exercise("13.1")
def exercise_1(query: Any) -> str:
    expect(isinstance(query, str), "Give the query itself, as text in quotes.")
    with _small_school() as file:
        result = sql_tool(file).invoke({"query": query})
    expect(not result.startswith("Error:"), f"The tool replied: {result.splitlines()[0]}")
    rows = [line.split(" | ") for line in result.splitlines()[1:]]
    expect(rows, "On another school, your query finds no rows. Read from students, with no WHERE.")
    expect(len(rows[0]) == 2 and rows[0][0] in _CITIES, "Select two columns: city, and then COUNT(*).")
    expect(len(rows) == len(_CITIES), "There should be one row for each city. Use GROUP BY city, with no LIMIT.")
    right = sorted([city, str(len(names))] for city, names in _CITIES.items())
    expect(sorted(rows) == right, "The numbers are wrong. Use COUNT(*) on students alone: a JOIN repeats each student.")
    return "Your query counts the students of each city, in a school that it had not seen."


@exercise("13.2")
def exercise_2(names_in: Any) -> str:
    expect(callable(names_in), "Give the function itself, with no brackets after its name.")
    with _small_school() as file, closing(sqlite3.connect(file)) as database:
        for city in [*_CITIES, "Lima", "name", "%", 'The "Old" Town']:
            try:
                got = names_in(database, city)
            except sqlite3.Error as error:
                if "bindings" in str(error):
                    raise Hint("Use one ? with no quotes round it, and pass the value in a list: [city].") from None
                raise Hint(f"For {city}, SQLite says: {error}. Check the query, and put ? for the city.") from None
            attempted(got)
            expect(isinstance(got, list), "Return a list of names.")
            expect(
                all(isinstance(name, str) for name in got), "SELECT only name, and take it out of each row with row[0]."
            )
            wanted = _CITIES.get(city, [])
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
    types = {name: schema.get("type") for name, schema in tool.parameters["properties"].items()}
    expect(types == {"university": "string"}, "Give it one argument, with its type: university: str.")
    for university in School.load(course_path("data/school")).universities[:2]:
        got = _finished(tool.fn(university.name))
        attempted(got)
        expect(isinstance(got, str) and university.exam in got, f"For {university.name}, return its .exam as text.")
    try:
        got = _finished(tool.fn("Hogwarts"))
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
    def school(drama: float) -> School:
        marks: list[dict[str, float]] = [{"drama": drama, "latin": 9.5}, {"drama": 6, "latin": 8}, {"drama": 7}]
        return School([Student(f"Student {n}", scores=scores) for n, scores in enumerate(marks)])

    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        file = save_database(school(9.5), Path(folder, "school.db"))
        got = try_tool(make_agent, ["drama"], file)
        expect("7.5" in got and "9.5" not in got, f"Drama's average is 7.5, and the model was told {got!r:.100}.")
        for subject, hint in [("latin", "Only two take it."), ("x' OR '1'='1", "That was read as SQL. Use a ?.")]:
            got = try_tool(make_agent, [subject], file)
            expect(got.startswith("Error:") and "8.75" not in got, f"For {subject!r} it was told {got!r:.80}. {hint}")

        def made_before_a_change(llm: Any) -> Any:
            agent = make_agent(llm, save_database(school(9.5), file))
            save_database(school(0.5), file)
            return agent

        expect("4.5" in try_tool(made_before_a_change, ["drama"]), "A mark changed, and the tool gave the old average.")
    return "The association gets today's averages, and nobody's own mark."
