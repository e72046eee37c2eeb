"""A student's marks, summed up by area. Lesson 08."""

from langchain_core.tools import BaseTool, tool

from helpers.school import School
from helpers.school.advice import Profile, profile
from helpers.tools.advisor._shared import StudentName, marks, name_of, opened, scale_note
from tool_runtime.results import Result, clip, guarded


def describe(found: Profile) -> list[str]:
    name, year = name_of(found), found.graduation_year
    graduates = [f"{name} graduates in {year}."] if year else []
    means = [f"{name}'s average grades are {marks(found.marks_by_area)}."] if found.marks_by_area else []
    return [*graduates, *means, clip(found.summary, 900)]


def make(school: School | None) -> BaseTool:
    @tool(response_format="content_and_artifact")
    def academic_profile(name: StudentName) -> Result:
        """Create one student's academic profile: averages by area, with a summary of strengths and weaknesses."""
        source = opened(school)
        found = profile(source.student(name), source.scale)
        return " ".join(describe(found) + scale_note(source)), found

    return guarded(academic_profile)
