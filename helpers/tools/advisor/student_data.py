"""One student's record. Lesson 07."""

from langchain_core.tools import BaseTool, tool

from helpers.school import NotFound, School, Student
from helpers.tools.advisor._shared import StudentName, marks, name_of, opened, scale_note, told
from tool_runtime.results import Result, clip, guarded, joined
from tool_runtime.tables.gradebook import Scale
from tool_runtime.tables.vocabulary import spoken


def find(school: School, name: str) -> Student:
    """A model that takes a university for a student is told so, and can try the right tool."""
    try:
        return school.student(name)
    except NotFound as error:
        if error.suggestions:
            raise
        try:
            place = school.university(name).name
        except NotFound:
            raise error from None
        raise NotFound(
            f'There is no student called "{clip(name)}". {place} is a university: call university_data.'
        ) from None


def favourite(name: str, one: str, several: str, liked: tuple[str, ...]) -> tuple[str, object, str]:
    kind = f"{several} are" if liked[1:] else f"{one} is"
    return f"favourite {several}", liked, f"{name}'s favourite {kind} {joined(liked)}."


def describe(student: Student, scale: Scale) -> list[str]:
    name, year, city = name_of(student), student.graduation_year, clip(student.city, 100)
    levels = joined(f"{level:g} in {spoken(language).title()}" for language, level in student.languages.items())
    who = f"{name} is a secondary-school student" + (f" who lives in {city}" if city else "")
    facts = [
        ("graduation year", year, f"{name} graduates in {year}."),
        ("grades", student.scores, f"{name}'s grades are {marks(student.scores, scale)}."),
        ("language levels", levels, f"{name}'s language levels, from 0 to 10, are {levels}."),
        favourite(name, "area", "areas", student.favourite_areas),
        favourite(name, "country", "countries", student.favourite_countries),
        favourite(name, "university", "universities", student.favourite_universities),
    ]
    return [f"{who}.", *told(name, facts)]


def make(school: School | None) -> BaseTool:
    @tool(response_format="content_and_artifact")
    def student_data(name: StudentName) -> Result:
        """Look up one student's data: marks, graduation year, languages, favourites and other details."""
        source = opened(school)
        student = find(source, name)
        return " ".join(describe(student, source.scale) + scale_note(source)), student

    return guarded(student_data)
