"""Whose marks are rising or falling. Lesson 10."""

from collections import Counter
from statistics import fmean
from typing import Annotated, Literal

from langchain_core.tools import BaseTool, tool
from pydantic import Field

from helpers.school import School, Student
from helpers.tools.advisor._shared import known_subject, listed, scale_note, subject_field
from tool_runtime.arguments import OR_ANY, choice, only_known_arguments
from tool_runtime.results import MAX_NAME_CHARS, Result, clip, guarded, some
from tool_runtime.tables.gradebook import Scale
from tool_runtime.tables.vocabulary import spoken

STEADY = 0.25  # A change smaller than this, out of 10, is neither a rise nor a fall.


def change(student: Student, subject: str | None, scale: Scale) -> float | None:
    """The latest mark less the first; with no subject, the mean of that. None unless there are two marks to compare."""
    series = [marks for each, marks in student.history.items() if len(marks) > 1 and subject in (None, each)]
    return round(scale.own(fmean(marks[-1][1] - marks[0][1] for marks in series)), 2) if series else None


def trend(by: float, scale: Scale) -> str:
    return "steady" if abs(by) < scale.own(STEADY) else "rising" if by > 0 else "falling"


def one_student(student: Student, subject: str | None, scale: Scale) -> str:
    name = clip(student.name, MAX_NAME_CHARS)
    if (overall := change(student, subject, scale)) is None:
        raise ValueError(f"{name} has no two marks to compare in {spoken(subject or 'any subject')}.")
    entries = []
    for each in [subject] if subject else student.history:
        history, by = student.history[each], change(student, each, scale)
        kept = [*history[:1], *history[1:][-5:]]
        marks = ", ".join(f"{scale.show(mark)} ({period or 'current'})" for period, mark in kept)
        marks += f"; {len(history) - len(kept)} more left out" if len(kept) < len(history) else ""
        verdict = "one mark" if by is None else f"{trend(by, scale)}, {by:+g}"
        entries.append(f"- {clip(spoken(each), 40)}: {verdict}: {marks}")
    lines = some(entries)
    if len(lines) < len(entries):
        lines.append(f"Left out: {len(entries) - len(lines)} more subjects.")
    topic = f"in {spoken(subject)}" if subject else "on average"
    return "\n".join([f"{name} is {trend(overall, scale)} {topic}, by {overall:+g}.", *lines])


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
            return "\n".join([one_student(person, key, scale), *scale_note(school)]), [person]
        if limit is not None and limit < 1:
            raise ValueError("limit must be 1 or more. Leave it out for every student.")
        changes = [(each, by) for each in school.students if (by := change(each, key, scale)) is not None]
        topic = clip(spoken(key), MAX_NAME_CHARS) if key else "the mean over subjects"
        if not changes:
            raise ValueError("The school's table has only one term's marks for that, so it shows no trend.")
        changes.sort(key=lambda pair: -abs(pair[1]))
        lines, shown = [f"Change from the first mark to the latest, in {topic}, for {len(changes):,} students."], []
        ways = ["rising", "falling"] if direction == "both" else [direction]
        for way in ways:
            moved = [(each, f"{by:+g}") for each, by in changes if trend(by, scale) == way]
            names, students = listed(moved, school, limit, share=1 / len(ways))
            lines += [f"{len(moved):,} are {way}" + (", the most first:" if moved else "."), *names]
            shown += students
        if others := Counter(trend(by, scale) for _, by in changes if trend(by, scale) not in ways):
            lines.append(f"Of the others, {' and '.join(f'{size:,} are {way}' for way, size in others.items())}.")
        if unknown := len(school.students) - len(changes):
            lines.append(f"Not counted: {unknown:,} with fewer than two marks.")
        return "\n".join(lines + scale_note(school)), shown

    return guarded(only_known_arguments(student_progress))
