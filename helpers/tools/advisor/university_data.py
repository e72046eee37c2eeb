"""One university's record. Lesson 09."""

from langchain_core.tools import BaseTool, tool

from helpers.school import School
from helpers.tools.advisor._shared import UniversityName, correction, marks, opened, sample_note, scale_note
from tool_runtime.results import Result, guarded, labelled


def make(school: School | None) -> BaseTool:
    @tool(response_format="content_and_artifact")
    def university_data(name: UniversityName) -> Result:
        """Look up one university's data by its name: selection criteria, entrance exam, courses and other details."""
        source = opened(school)
        university = source.university(name)
        short = {
            "Name": university.name,
            "Also called": university.aliases,
            "Country": university.country,
            "City": university.city,
            "Language": university.language.title(),
            "Ranking": university.ranking,
            "Entrance exam": university.exam,
        }
        long = {
            "Selection criteria": university.criteria,
            "Leading courses": university.courses,
            "Desired profile": university.desired_profile,
            "Entry marks": marks(university.entry_marks, source.scale),
        }
        notes = correction(source, name, university) + sample_note(source, "the ranking and entry marks are made up")
        notes += scale_note(source) if university.entry_marks else []
        return "\n".join(labelled(short, 120) + labelled(long, 280) + notes), university

    return guarded(university_data)
