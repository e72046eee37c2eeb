"""Advice from a student's marks: an academic profile, and who could help with a subject."""

from dataclasses import dataclass
from statistics import fmean

from helpers.school.records import Student
from helpers.school.school import School
from tool_runtime.tables.gradebook import OUT_OF_TEN, Scale
from tool_runtime.tables.vocabulary import ACTIVITIES, area_of, spoken

GOOD_MARK = 7  # A partner needs at least this mark, out of 10, to help,
USEFUL_LEAD = 1  # and to be at least this far ahead.


@dataclass(frozen=True)
class Profile:
    name: str
    graduation_year: int | None
    marks_by_area: dict[str, float]
    summary: str


@dataclass(frozen=True)
class Pairing:
    """`verdict` is "good", "poor", or "unknown" when a mark is missing."""

    student: Student
    partner: Student
    subject: str
    verdict: str
    reason: str


def academic_marks(student: Student) -> dict[str, float]:
    """The student's marks without activities such as projects, unless there are no others."""
    return {s: mark for s, mark in student.scores.items() if area_of(s) != ACTIVITIES} or dict(student.scores)


def weakest_subject(student: Student) -> str | None:
    marks = academic_marks(student)
    return min(marks, key=lambda subject: marks[subject], default=None)


def profile(student: Student, scale: Scale = OUT_OF_TEN) -> Profile:
    """The mean mark in each area, with the strongest and weakest subjects in words. All are on `scale`."""
    areas: dict[str, list[float]] = {}
    for subject, mark in student.scores.items():
        areas.setdefault(area_of(subject), []).append(mark)
    marks = academic_marks(student)

    def subjects_at(mark: float) -> str:
        return " and ".join(spoken(subject) for subject in marks if marks[subject] == mark) + f" ({scale.show(mark)})"

    if not marks:
        summary = f"{student.name} has no grades."
    elif (best := max(marks.values())) == (worst := min(marks.values())):
        summary = f"{student.name} has the same grade throughout, in {subjects_at(best)}."
    else:
        summary = (
            f"{student.name}'s highest grade is in {subjects_at(best)}, and the lowest is in {subjects_at(worst)}."
        )
    if student.favourite_areas:
        summary += f" {student.name} prefers {' and '.join(student.favourite_areas)}."
    means = {area: round(scale.own(fmean(values)), 1) for area, values in areas.items()}
    return Profile(student.name, student.graduation_year, means, summary)


def judge_pair(student: Student, partner: Student, subject: str, scale: Scale = OUT_OF_TEN) -> Pairing:
    """Can `partner` help `student` with `subject`, a key such as "mathematics"?"""
    own, theirs = student.scores.get(subject), partner.scores.get(subject)
    if own is None or theirs is None:
        who = student if own is None else partner
        return Pairing(student, partner, subject, "unknown", f"{who.name} has no grade in {spoken(subject)}.")
    if theirs < GOOD_MARK:
        verdict, why = "poor", f"A partner needs a grade of {scale.show(GOOD_MARK)} or more to help"
    elif (lead := round(theirs - own, 10)) < USEFUL_LEAD:
        verdict, why = "poor", f"A partner needs to be at least {scale.own(USEFUL_LEAD):g} ahead to help"
    else:
        verdict, why = "good", f"{partner.name} is {scale.own(lead):g} points ahead, and is strong enough to help"
    marks = f"{partner.name} has a grade of {scale.show(theirs)} in {spoken(subject)}, and {student.name} has"
    return Pairing(student, partner, subject, verdict, f"{marks} {scale.show(own)}. {why}.")


def best_partners(school: School, student: Student, subject: str) -> list[Pairing]:
    """Every good partner, highest mark first. Equal marks keep the table's order."""
    strong = (other for other in school.students if other.scores.get(subject, 0) >= GOOD_MARK)
    pairs = (judge_pair(student, other, subject, school.scale) for other in strong)
    return sorted((pair for pair in pairs if pair.verdict == "good"), key=lambda pair: -pair.partner.scores[subject])
