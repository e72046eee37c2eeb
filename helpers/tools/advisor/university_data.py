"""One university's record. Lesson 09."""

from langchain_core.tools import BaseTool, tool

from helpers.school import School, University
from helpers.tools.advisor._shared import (
    UniversityName,
    correction,
    marks,
    name_of,
    opened,
    sample_note,
    scale_note,
    told,
)
from tool_runtime.results import Result, clip, guarded, joined
from tool_runtime.tables.gradebook import Scale


def describe(university: University, scale: Scale) -> list[str]:
    name, place = name_of(university), clip([part for part in (university.city, university.country) if part], 120)
    exam, language = clip(university.exam, 120), clip(university.language.title(), 120)
    courses, criteria = joined(university.courses), joined(university.criteria).lower()
    wanted, entry = joined(university.desired_profile).lower(), marks(university.entry_marks, scale)
    facts = [
        ("place", place, f"{name} is a university in {place}."),
        ("entrance exam", exam, f"The entrance exam of {name} is {exam}."),
        ("selection criteria", criteria, f"{name} selects its students by {criteria}."),
        ("courses", courses, f"The main degrees that {name} offers are {courses}."),
        ("teaching language", language, f"Classes at {name} are in {language}."),
        ("entry grades", entry, f"To enter {name}, a student needs grades of at least {entry}."),
        ("desired profile", wanted, f"{name} looks for students who are {wanted}."),
        ("ranking", university.ranking, f"{name}'s position in the ranking is {university.ranking}."),
    ]
    return told(name, facts)


def make(school: School | None) -> BaseTool:
    @tool(response_format="content_and_artifact")
    def university_data(name: UniversityName) -> Result:
        """Look up one university's data by its name: selection criteria, entrance exam, courses and other details."""
        source = opened(school)
        university = source.university(name)
        notes = correction(source, name, university) + sample_note(source, "The ranking and the entry grades")
        notes += scale_note(source) if university.entry_marks else []
        return " ".join(describe(university, source.scale) + notes), university

    return guarded(university_data)
