"""Several profiles side by side. Lesson 08."""

from typing import Annotated

from langchain_core.tools import BaseTool, tool
from pydantic import BeforeValidator, Field

from helpers.school import School
from helpers.school.advice import Profile, profile
from helpers.tools.advisor._shared import name_of, opened, scale_note, with_the_rest
from tool_runtime.arguments import as_list, split_names
from tool_runtime.results import Result, guarded, joined, some

Names = Annotated[list[str], BeforeValidator(as_list), Field(description="Each student's name: two or more.")]


def verdict(area: str, profiles: list[Profile]) -> str:
    means = [(name_of(p), p.marks_by_area[area]) for p in profiles if area in p.marks_by_area]
    if len(means) < 2:
        return f"In the area of {area}, only {means[0][0]} has grades, with an average of {means[0][1]:g}."
    best = max(mean for _, mean in means)
    top = [name for name, mean in means if mean == best]
    others = [f"{name} has {mean:g}" for name, mean in sorted(means, key=lambda pair: -pair[1]) if mean < best]
    leads = f"In the area of {area}, {joined(top)} {'have' if top[1:] else 'has'} the best average, {best:g}"
    return f"{leads}, while {with_the_rest(some(others, room=250), len(others))}." if others else f"{leads}."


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
        verdicts = [verdict(area, profiles) for area in areas] or ["None of these students has any grades."]
        return " ".join(verdicts + scale_note(source)), profiles

    return guarded(compare_students)
