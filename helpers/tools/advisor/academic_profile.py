"""A student's marks, summed up by area."""

from langchain_core.tools import BaseTool

from helpers.school import School
from helpers.school.advice import Profile, profile
from helpers.tools.advisor._arguments import StudentName
from helpers.tools.advisor._results import Result, advisor_tool, labelled, marks, opened


def describe(found: Profile) -> str:
    fields = {
        "Name": found.name,
        "Graduation year": found.graduation_year,
        "Marks by area": marks(found.marks_by_area),
        "Summary": found.summary,
    }
    return "\n".join(labelled(fields))


def make(school: School | None) -> BaseTool:
    @advisor_tool
    def academic_profile(name: StudentName) -> Result:
        """Create one student's academic profile: averages by area, with a summary of strengths and weaknesses."""
        found = profile(opened(school).student(name))
        return describe(found), found

    return academic_profile
