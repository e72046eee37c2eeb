"""Checks for lesson 07, Give the tool real data."""

import re
from collections import Counter
from pathlib import Path
from statistics import StatisticsError
from tempfile import TemporaryDirectory
from typing import Any

import pandas
from langchain_core.tools import BaseTool

from agent_course import course_path
from agent_course.exercises import (
    Hint,
    attempted,
    draw,
    exercise,
    expect,
    fresh_words,
    try_agent,
    try_tool,
)
from helpers.school import DataError, School, Student

_SAMPLE = course_path("data/school")


def _school_with(sheet: str) -> School:
    with TemporaryDirectory() as folder:
        Path(folder, "students.csv").write_text(sheet, encoding="utf-8")
        return School.load(folder)


@exercise("07.1")
def exercise_1(students_from: Any) -> str:
    expect(isinstance(students_from, BaseTool), "That is not a tool. Keep @tool on the line above def.")
    students = School.load(_SAMPLE).students
    longest_first = sorted((student.name for student in students), key=len, reverse=True)
    any_name = re.compile(rf"\b(?:{'|'.join(map(re.escape, longest_first))})\b")
    cities = Counter(student.city for student in students if student.city)
    largest = [city for city, _ in cities.most_common(2)]
    for city in largest + draw.sample(sorted(cities.keys() - largest), 6):
        wanted = {student.name for student in students if student.city == city}
        for typed in (city, city.upper(), city.lower()):
            got = students_from.invoke(typed)
            attempted(got)
            expect(isinstance(got, str), f'A model reads text, and you returned {type(got).__name__}. Use ", ".join.')
            named = set(any_name.findall(got.replace(city, "").replace(typed, "")))
            expect(named, f"For {typed!r} you named nobody. Compare the city column and the city, both in lower case.")
            expect(named <= wanted, f"Not from {city}: {', '.join(sorted(named - wanted))}. Keep only matching rows.")
            expect(named == wanted, f"{city} has {len(wanted)} students, and you named {len(named)}. Use every row.")
    nowhere = fresh_words(1)[0].title()
    got = students_from.invoke(nowhere)
    expect(
        str(got).startswith("Error:"),
        f"Nobody lives in {nowhere}, and you returned {got!r}. Say so, in a message that starts with 'Error:'.",
    )
    return "Your tool names everyone from a city, and says so when there is nobody."


@exercise("07.2")
def exercise_2(average_mark: Any) -> str:
    a, b, c = (draw.randint(10, 49) / 10 for _ in range(3))
    school = School(
        [
            Student("Lia", scores={"mathematics": a, "physics": b, "biology": 0}),
            Student("Rui", scores={"mathematics": a + 1, "physics": b + 3, "biology": c}),
            Student("Eva", scores={"mathematics": a + 5, "biology": 2 * c}),
        ]
    )
    for subject, wanted, hint in [
        ("mathematics", a + 2, "Add up the marks of the school you are given, and divide by their number."),
        ("physics", b + 1.5, "A blank is not a zero: leave that student out of the count as well."),
        ("biology", c, "A zero is a real mark. Test with: if subject in student.scores"),
    ]:
        try:
            got = average_mark(school, subject)
        except KeyError:
            raise Hint(f"Not everyone has a mark in {subject}. Test with: if subject in student.scores") from None
        attempted(got)
        expect(
            isinstance(got, int | float) or subject != "mathematics",
            f"Return the average as a number. You returned {got!r}.",
        )
        marks = ", ".join(f"{s.scores[subject]:g}" if subject in s.scores else "a blank" for s in school.students)
        expect(
            isinstance(got, int | float) and abs(got - wanted) < 0.01,
            f"The {subject} marks are {marks}, which average {wanted:g}. You returned {got!r}. {hint}",
        )
    unknown = fresh_words(1)[0]
    try:
        got = average_mark(school, unknown)
    except (ZeroDivisionError, StatisticsError):
        raise Hint(f"Nobody has a mark in {unknown}, so you divided by zero. Look for an empty list first.") from None
    expect(str(got).startswith("Error:"), f"Nobody has a mark in {unknown}, and you returned {got!r}. Use 'Error:'.")
    return "Your average skips a blank, counts a zero, and says when there is nothing to average."


@exercise("07.3")
def exercise_3(mended: Any) -> str:
    expect(isinstance(mended, str), "Paste the sheet as text, between triple quotes.")
    try:
        students = {student.name: student for student in _school_with(mended.strip()).students}
    except DataError as error:
        raise Hint(f"School.load says: {error}") from None
    expect(set(students) == {"Lia", "Rui", "Eva"}, "Keep Lia, Rui and Eva. Fix a row rather than removing it.")
    for name, year, marks, hint in [
        ("Lia", 2028, {"mathematics": 7, "physics": 6}, "Her row had no fault, so leave it as it was."),
        ("Rui", 2029, {"mathematics": 8.5, "physics": 9}, "His 8,5 is one mark that a comma split in two: write 8.5."),
        ("Eva", 2029, {"mathematics": 6}, "She has a 6 and a blank. A blank is no fault, so leave it blank."),
    ]:
        student = students[name]
        expect(dict(student.scores) == marks, f"{name}'s marks now read {dict(student.scores)}. {hint}")
        expect(student.graduation_year == year, f"{name} graduates in {year}. Leave the year as it was.")
        expect(student.username.lower() == name.lower(), f"Read the office's note again, for {name}'s user name.")
    return "The sheet loads, with Rui's mark restored and Eva's blank left blank."


@exercise(
    "07.4",
    hints=[
        "Start from the lesson's rows_for and look_up, inside a tool inside make_agent.",
        'rows.iloc[0]["allergy"] is one cell, and pd.isna(cell) says whether it is blank.',
        "Test len(rows) != 1 first, then the blank, and return the cell last.",
    ],
)
def exercise_4(make_agent: Any) -> str:
    words = fresh_words(8)
    known, shared, blank, unknown = (word.title() for word in words[:4])
    allergy, *others = (f"{word} nuts" for word in words[4:])
    rows = [(known, allergy), (f"{known}a", others[0]), (shared, others[1]), (shared, others[2]), (blank, None)]
    draw.shuffle(rows)
    table = pandas.DataFrame(rows, columns=["name", "allergy"]).assign(address="Secret Lane")
    sent = ""
    for typed in (known.upper(), known.lower()):
        got = try_tool(make_agent, [typed], table.copy())
        expect(
            allergy in got.lower(),
            f"{known} is allergic to {allergy}. For {typed!r} the model was told {got!r:.80}. "
            "Compare whole names, in lower case.",
        )
        sent += got
    for name, hint in [
        (unknown, "Nobody has that name."),
        (shared, "There are two students with that name."),
        (blank, "That student's allergy is blank, which means unknown."),
    ]:
        got = try_tool(make_agent, [name], table.copy())
        expect(got.startswith("Error:"), f"For {name} I expected an 'Error:', and got {got!r:.80}. {hint}")
        sent += got
    first = try_agent(make_agent, ["Hello."], table.copy()).model_calls[0]
    sent += f"{first.messages} {first.tools}"
    for private in ("Secret Lane", *others):
        expect(private not in sent, f"The model is sent more than it needs, such as {private!r}. Return one cell.")
    return "The canteen gets its answer, and nobody's address."
