"""What the advisor's tools have in common."""

import os
from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated

from pydantic import Field

from helpers.school import School, University
from tool_runtime.results import MAX_NAME_CHARS, clip
from tool_runtime.tables.vocabulary import spoken

StudentName = Annotated[str, Field(description="The student's name.")]
UniversityName = Annotated[str, Field(description="The university's name or acronym.")]


def opened(school: School | None) -> School:
    """The school that was given, or the default one, which is read once."""
    return _default_school(os.environ.get("COURSE_DATA")) if school is None else school


@lru_cache(maxsize=1)
def _default_school(setting: str | None) -> School:  # The argument makes a changed setting load afresh.
    return School.load()


def marks(scores: Mapping[str, float]) -> str:
    return ", ".join(f"{spoken(subject)} {mark:g}" for subject, mark in scores.items())


def correction(school: School, typed: str, university: University) -> list[str]:
    if school.is_exact(typed, university):
        return []
    return [f'Note: "{clip(typed, MAX_NAME_CHARS)}" was corrected to {clip(university.name, MAX_NAME_CHARS)}.']


def sample_note(school: School, note: str) -> list[str]:
    """The note, only if this is the course's own made-up school."""
    return [f"Note: sample data; {note}."] if school.is_sample else []
