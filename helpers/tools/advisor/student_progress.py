"""Whose marks are rising or falling. Lesson 10."""

from statistics import fmean
from typing import Annotated, Literal

from langchain_core.tools import BaseTool, tool
from pydantic import Field

from helpers.school import School, Student
from helpers.tools.advisor._shared import known_subject, listed, name_of, scale_note, subject_field
from tool_runtime.arguments import OR_ANY, choice, only_known_arguments
from tool_runtime.results import MAX_NAME_CHARS, Result, clip, counted, guarded, joined, some
from tool_runtime.tables.gradebook import Scale
from tool_runtime.tables.vocabulary import spoken

STEADY = 0.25  # A change smaller than this, out of 10, is neither a rise nor a fall.


def change(student: Student, subject: str | None, scale: Scale) -> float | None:
    """The latest mark less the first; with no subject, the mean of that. None unless there are two marks to compare."""
    series = [marks for each, marks in student.history.items() if len(marks) > 1 and subject in (None, each)]
    return round(scale.own(fmean(marks[-1][1] - marks[0][1] for marks in series)), 2) if series else None


def trend(by: float, scale: Scale) -> str:
    return "steady" if abs(by) < scale.own(STEADY) else "rising" if by > 0 else "falling"


def one_student(student: Student, subject: str | None, scale: Scale) -> list[str]:
    name = name_of(student)
    if (overall := change(student, subject, scale)) is None:
        raise ValueError(f"{name} has no two grades to compare in {spoken(subject or 'any subject')}.")
    entries = []
    for each in [subject] if subject else student.history:
        if (by := change(student, each, scale)) is not None:
            history = student.history[each]
            kept = [*history[:1], *history[1:][-5 if subject else -1 :]]
            marks = joined(f"{scale.show(mark)} {f'in {period}' if period else 'now'}" for period, mark in kept)
            entries.append(f"{name}'s grade in {clip(spoken(each), 40)} is {trend(by, scale)}: it was {marks}.")
    if subject:
        return [*entries, f"That is a change of {overall:+g}."]
    shown = some(entries)
    rest = [f"That leaves out {len(entries) - len(shown)} more subjects."] if len(shown) < len(entries) else []
    return [f"On average, {name}'s grades are {trend(overall, scale)}, with a change of {overall:+g}.", *shown, *rest]


def make(school: School) -> BaseTool:
    scale = school.scale

    @tool(response_format="content_and_artifact")
    def student_progress(
        student: Annotated[
            str | None, OR_ANY, Field(description="A student's name. Leave out for the whole class.")
        ] = None,
        subject: Annotated[str | None, OR_ANY, subject_field(school)] = None,
        direction: Annotated[Literal["both", "rising", "falling"], choice("both", improving="rising")] = "both",
        limit: Annotated[int | None, OR_ANY, Field(description="How many to list.")] = None,
    ) -> Result:
        """Show how marks have changed over the terms: whether a student is improving, or who in the class is rising
        or falling."""
        key = known_subject(school, subject) if subject else None
        if student:
            person = school.student(student)
            return " ".join(one_student(person, key, scale) + scale_note(school)), [person]
        if limit is not None and limit < 1:
            raise ValueError("limit must be 1 or more. Leave it out for every student.")
        changes = [(each, by) for each in school.students if (by := change(each, key, scale)) is not None]
        if not changes:
            raise ValueError("The school's table has only one term's marks for that, so it shows no trend.")
        changes.sort(key=lambda pair: -abs(pair[1]))
        grades = f"grades in {clip(spoken(key), MAX_NAME_CHARS)}" if key else "average grades"
        ways = ["rising", "falling"] if direction == "both" else [direction]
        sentences, shown = [], []
        for way in ways:
            moved = [(each, f"{by:+g}") for each, by in changes if trend(by, scale) == way]
            names, students = listed(moved, school, limit, share=1 / len(ways))
            verdict = f"The {grades} are {way} for {len(moved):,} of {len(changes):,} students"
            sentences.append(f"{verdict}. From the largest change, they are {names}." if moved else f"{verdict}.")
            shown += students
        if unknown := len(school.students) - len(changes):
            sentences.append(f"That leaves out {counted(unknown, 'student', 'students')} with fewer than two grades.")
        return " ".join(sentences + scale_note(school)), shown

    return guarded(only_known_arguments(student_progress))
