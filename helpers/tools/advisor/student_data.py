"""One student's record. Lesson 07."""

from langchain_core.tools import BaseTool, tool

from helpers.school import NotFound, School, Student
from helpers.tools.advisor._shared import StudentName, marks, opened
from tool_runtime.results import Result, clip, guarded, labelled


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


def make(school: School | None) -> BaseTool:
    @tool(response_format="content_and_artifact")
    def student_data(name: StudentName) -> Result:
        """Look up one student's data: marks, graduation year, languages, favourites and other details."""
        student = find(opened(school), name)
        lines = [
            *labelled({"Name": student.name, "User name": student.username}, 100),
            *labelled({"Graduation year": student.graduation_year, "City": student.city}, 100),
            *labelled({"Marks": marks(student.scores)}, 900),
            *labelled(
                {
                    "Languages": marks(student.languages),
                    "Favourite areas": student.favourite_areas,
                    "Favourite countries": student.favourite_countries,
                    "Favourite universities": student.favourite_universities,
                }
            ),
        ]
        return "\n".join(lines), student

    return guarded(student_data)
