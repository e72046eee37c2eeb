"""Several profiles side by side. Lesson 08."""

from typing import Annotated

from langchain_core.tools import BaseTool, tool
from pydantic import BeforeValidator, Field

from helpers.school import School
from helpers.school.advice import Profile, profile
from helpers.tools.advisor._shared import opened, scale_note
from helpers.tools.advisor.academic_profile import describe
from tool_runtime.arguments import as_list, split_names
from tool_runtime.results import Result, clip, guarded, some

Names = Annotated[list[str], BeforeValidator(as_list), Field(description="Each student's name: two or more.")]


def leader(area: str, profiles: list[Profile]) -> str:
    means = [(p.name, p.marks_by_area[area]) for p in profiles if area in p.marks_by_area]
    if len(means) < 2:
        return f"{area}: only {means[0][0]} has marks."
    best = max(mean for _, mean in means)
    top = [name for name, mean in means if mean == best]
    return f"{area}: {' and '.join(top)} {'tie' if top[1:] else 'leads'} with {best:g}."


def make(school: School | None) -> BaseTool:
    @tool(response_format="content_and_artifact")
    def compare_students(students: Names) -> Result:
        """Compare the academic profiles of two or more students, and say who is stronger in each area."""
        source = opened(school)
        find = source.student
        distinct = {id(student): student for student in map(find, split_names(students, find))}
        if len(distinct) < 2:
            raise ValueError("Give the names of at least two different students.")
        profiles = [profile(student, source.scale) for student in distinct.values()]
        areas = dict.fromkeys(area for found in profiles for area in found.marks_by_area)
        blocks = some(map(describe, profiles), room=1500)
        if left_out := len(profiles) - len(blocks):
            blocks.append(f"Left out: {left_out} more profiles, which still count in the comparison.")
        verdict = " ".join(leader(area, profiles) for area in areas) or "no marks are recorded."
        return "\n\n".join([*blocks, f"Comparison: {clip(verdict, 700)}", *scale_note(source)]), profiles

    return guarded(compare_students)
