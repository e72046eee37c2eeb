"""What the advisor's tools have in common."""

import os
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Any

from pydantic import Field

from helpers.school import School, Student, University
from tool_runtime.results import MAX_NAME_CHARS, clip, some
from tool_runtime.tables.gradebook import OUT_OF_TEN, Scale
from tool_runtime.tables.headers import gist, subject_key
from tool_runtime.tables.vocabulary import spoken

StudentName = Annotated[str, Field(description="The student's name.")]
UniversityName = Annotated[str, Field(description="The university's name or acronym.")]
LIST_CHARS = 800  # A small model can read about this much of a list, and still say it all again.


def opened(school: School | None) -> School:
    """The school that was given, or the default one, which is read once."""
    return _default_school(os.environ.get("COURSE_DATA"), os.environ.get("COURSE_SCALE")) if school is None else school


@lru_cache(maxsize=1)
def _default_school(*settings: str | None) -> School:  # The arguments make a changed setting load afresh.
    return School.load()


def marks(scores: Mapping[str, float], scale: Scale = OUT_OF_TEN) -> str:
    return ", ".join(f"{spoken(subject)} {scale.show(mark)}" for subject, mark in scores.items())


def scale_note(school: School) -> list[str]:
    """What the marks are out of, unless that is 10."""
    if school.scale.letters:
        return ["Note: the number after a letter is its value out of 10. Means and changes use those values."]
    return [f"Note: marks are out of {school.scale.top:g}."] if school.scale.top != 10 else []


def subjects(school: School | None) -> str:
    return ", ".join(some((clip(spoken(subject), 40) for subject in opened(school).subjects), room=400)) or "none"


def subject_field(school: School) -> Any:
    return Field(description=f"One subject, such as {subjects(school)}. Leave out for all subjects.")


def known_subject(school: School, typed: str) -> str:
    key = subject_key(typed)
    alike = [subject for subject in school.subjects if gist(subject) == gist(key)]
    if not alike:
        raise ValueError(f'There is no subject "{clip(typed, 80)}". Use one such as {subjects(school)}.')
    return key if key in alike else alike[0]


def listed(
    entries: list[tuple[Student, str]], school: School, limit: int | None, share: float = 1
) -> tuple[list[str], list[Student]]:
    """A line for each student and detail that fits, one on those that do not, and the students shown."""
    bearers = Counter(student.name for student in school.students)

    def line(student: Student, detail: str) -> str:
        user = f" ({clip(student.username, 40)})" if student.username and bearers[student.name] > 1 else ""
        return f"- {clip(student.name, MAX_NAME_CHARS)}{user}" + (f": {clip(detail)}" if detail else "")

    lines = some((line(*entry) for entry in entries[:limit]), room=int(LIST_CHARS * share))
    shown = [student for student, _ in entries[: len(lines)]]
    if left_out := len(entries) - len(lines):
        lines.append(f"Left out: {left_out:,} more, to keep this list short.")
    return lines, shown


def correction(school: School, typed: str, university: University) -> list[str]:
    if school.is_exact(typed, university):
        return []
    return [f'Note: "{clip(typed, MAX_NAME_CHARS)}" was corrected to {clip(university.name, MAX_NAME_CHARS)}.']


def sample_note(school: School, note: str) -> list[str]:
    """The note, only if this is the course's own made-up school."""
    return [f"Note: sample data; {note}."] if school.is_sample else []
