"""One student's record."""

from langchain_core.tools import BaseTool

from helpers.school import School
from helpers.tools.advisor._arguments import StudentName
from helpers.tools.advisor._results import Result, advisor_tool, labelled, marks, opened


def make(school: School | None) -> BaseTool:
    @advisor_tool
    def student_data(name: StudentName) -> Result:
        """Look up one student's data: marks, graduation year, languages, favourites and other details."""
        student = opened(school).student(name)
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

    return student_data
