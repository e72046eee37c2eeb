"""One student's record. Lesson 07."""

from langchain_core.tools import BaseTool, tool

from helpers.school import NotFound, School, Student
from helpers.tools.advisor._shared import StudentName, marks, opened, scale_note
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
        source = opened(school)
        student, notes = find(source, name), scale_note(source)
        lines = [
            *labelled({"Name": student.name, "User name": student.username}, 100),
            *labelled({"Graduation year": student.graduation_year, "City": student.city}, 100),
            *labelled({"Marks": marks(student.scores, source.scale)}, 900),
            *labelled(
                {
                    "Languages (levels out of 10)" if notes else "Languages": marks(student.languages),
                    "Favourite areas": student.favourite_areas,
                    "Favourite countries": student.favourite_countries,
                    "Favourite universities": student.favourite_universities,
                }
            ),
        ]
        return "\n".join(lines + notes), student

    return guarded(student_data)
