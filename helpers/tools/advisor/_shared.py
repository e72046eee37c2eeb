"""What the advisor's tools have in common."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Annotated, Any

from pydantic import Field

from helpers.school import School, Student, University
from helpers.school.advice import Profile
from tool_runtime.folding import fold
from tool_runtime.results import MAX_NAME_CHARS, MAX_RESULT_CHARS, clip, joined, some
from tool_runtime.tables.gradebook import OUT_OF_TEN, Scale
from tool_runtime.tables.headers import gist, subject_key
from tool_runtime.tables.vocabulary import area_of, spoken

StudentName = Annotated[str, Field(description="The student's name.")]
UniversityName = Annotated[str, Field(description="The university's name or acronym.")]
LIST_CHARS = 800  # A small model can read about this much of a list, and still say it all again.


def opened(school: School | None) -> School:
    """The school that was given, or the default one, which is read once."""
    return _default_school(os.environ.get("COURSE_DATA"), os.environ.get("COURSE_SCALE")) if school is None else school


@lru_cache(maxsize=1)
def _default_school(*settings: str | None) -> School:  # The arguments make a changed setting load afresh.
    return School.load()


def name_of(record: Student | University | Profile) -> str:
    return clip(record.name, MAX_NAME_CHARS)


def marks(scores: Mapping[str, float], scale: Scale = OUT_OF_TEN) -> str:
    return joined((f"{scale.show(mark)} in {spoken(subject)}" for subject, mark in scores.items()), 900)


def scale_note(school: School) -> list[str]:
    """What the marks are out of, unless that is 10."""
    if school.scale.letters:
        return ["The number after a letter is its value out of 10. Means and changes use those values."]
    return [f"The marks are out of {school.scale.top:g}."] if school.scale.top != 10 else []


def told(name: str, facts: Sequence[tuple[str, object, str]]) -> list[str]:
    """From (topic, value, sentence): the sentences that have a value, and one that names the topics with none."""
    lacking = joined(topic for topic, value, _ in facts if not value)
    unknown = [f"For {name}, the school has not recorded the {lacking}."] if lacking else []
    return [sentence for _, value, sentence in facts if value] + unknown


def subjects(school: School | None) -> str:
    return ", ".join(some((clip(spoken(subject), 40) for subject in opened(school).subjects), room=400)) or "none"


def subject_field(school: School) -> Any:
    return Field(description=f"One subject, such as {subjects(school)}. Leave out for all subjects.")


def known_subject(school: School, typed: str) -> str:
    key = subject_key(typed)
    alike = [subject for subject in school.subjects if gist(subject) == gist(key)]
    if fold(typed) in {fold(area_of(subject)) for subject in school.subjects} and not alike:
        raise ValueError(f'"{clip(typed, 80)}" is an area, not a subject. Call compare_students or academic_profile.')
    if not alike:
        raise ValueError(f'There is no subject "{clip(typed, 80)}". Use one such as {subjects(school)}.')
    return key if key in alike else alike[0]


def listed(
    entries: list[tuple[Student, str]], school: School, limit: int | None, share: float = 1
) -> tuple[str, list[Student]]:
    """The students and details that fit, as the end of a sentence, and the students shown."""
    bearers = Counter(student.name for student in school.students)

    def entry(student: Student, detail: str) -> str:
        user = f" ({clip(student.username, 40)})" if student.username and bearers[student.name] > 1 else ""
        return f"{name_of(student)}{user}" + (f" ({clip(detail)})" if detail else "")

    kept = some((entry(*each) for each in entries[:limit]), room=int(LIST_CHARS * share))
    return with_the_rest(kept, len(entries)), [student for student, _ in entries[: len(kept)]]


def with_the_rest(shown: list[str], total: int) -> str:
    rest = [f"{total - len(shown):,} more"] if total > len(shown) else []
    return joined(shown + rest, MAX_RESULT_CHARS)


def correction(school: School, typed: str, university: University) -> list[str]:
    if school.is_exact(typed, university):
        return []
    return [f'The name "{clip(typed, MAX_NAME_CHARS)}" was corrected to {name_of(university)}.']


def sample_note(school: School, what: str) -> list[str]:
    """A note, only if this is the course's own made-up school."""
    return [f"{what} are fictional."] if school.is_sample else []
