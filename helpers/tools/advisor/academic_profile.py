"""A student's marks, summed up by area. Lesson 08."""

from langchain_core.tools import BaseTool, tool

from helpers.school import School
from helpers.school.advice import Profile, profile
from helpers.tools.advisor._shared import StudentName, marks, opened, scale_note
from tool_runtime.results import Result, guarded, labelled


def describe(found: Profile) -> str:
    fields = {
        "Name": found.name,
        "Graduation year": found.graduation_year,
        "Marks by area": marks(found.marks_by_area),
        "Summary": found.summary,
    }
    return "\n".join(labelled(fields))


def make(school: School | None) -> BaseTool:
    @tool(response_format="content_and_artifact")
    def academic_profile(name: StudentName) -> Result:
        """Create one student's academic profile: averages by area, with a summary of strengths and weaknesses."""
        source = opened(school)
        found = profile(source.student(name), source.scale)
        return "\n".join([describe(found), *scale_note(source)]), found

    return guarded(academic_profile)
