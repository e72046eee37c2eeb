"""How well a university fits a student: a weighted sum that shows its working. It is no probability of admission."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from helpers.school.advice import GOOD_MARK
from helpers.school.records import Student, University
from helpers.school.school import School
from tool_runtime.errors import NotFound
from tool_runtime.folding import fold
from tool_runtime.tables.headers import subject_key
from tool_runtime.tables.vocabulary import country_key, course_key, courses_in, spoken, subjects_for

WEIGHTS = {"marks": 40, "area": 20, "place": 15, "language": 10, "favourites": 10, "ranking": 5}
HOPELESS_GAP = 4  # This far below an entry mark, out of 10, a subject counts for nothing.
LAST_RANKING = 1000  # From here down, a ranking counts for nothing.

# Each factor gives a value from 0 to 1 with its reason, or None when the tables lack the evidence.
Evidence = tuple[float, str] | None


@dataclass(frozen=True)
class Fit:
    university: University
    score: int  # 0 to 100
    rank: int  # Equal scores share a rank.
    parts: dict[str, float]  # factor -> 0 to 1
    missing: tuple[str, ...]  # Factors left out of the sum.
    reasons: tuple[str, ...]
    exam: str
    strengthen: tuple[str, ...]  # Subject keys, most urgent first.


def favourites(school: School, student: Student) -> dict[str, University | None]:
    """Each favourite as the student wrote it, with the university it means, or None when the table has none."""
    found: dict[str, University | None] = {}
    for name in student.favourite_universities:
        try:
            found[name] = school.university(name)
        except NotFound:
            found[name] = None
    return found


def recommend(school: School, student: Student, universities: Iterable[University] | None = None) -> list[Fit]:
    """Score the universities (all of the school's, if none are given), best first."""
    liked = {university.name for university in favourites(school, student).values() if university}
    # Many universities share a city or a language, so each answer is worked out once.
    area, place, language = (_once(factor, student) for factor in (_area, _place, _language))
    rows = []
    for university in school.universities if universities is None else universities:
        favourite = (1.0, "a favourite") if university.name in liked else (0.0, "not a favourite")
        evidence = {
            "marks": _marks(student, university),
            "area": area(university.courses),
            "place": place(university.country, university.city),
            "language": language(university.language),
            "favourites": favourite if student.favourite_universities else None,
            "ranking": _ranking(university.ranking),
        }
        parts = {factor: found[0] for factor, found in evidence.items() if found}
        weight = sum(WEIGHTS[factor] for factor in parts)
        score = round(100 * sum(WEIGHTS[factor] * value for factor, value in parts.items()) / weight) if weight else 0
        missing = tuple(factor for factor in evidence if factor not in parts)
        rows.append((university, score, parts, missing, tuple(found[1] for found in evidence.values() if found)))
    rows.sort(key=lambda row: (-row[1], len(row[3])))  # Within a tie, fuller evidence is listed first.
    fits: list[Fit] = []
    for position, (university, score, parts, missing, reasons) in enumerate(rows, 1):
        rank = fits[-1].rank if fits and fits[-1].score == score else position
        fits.append(
            Fit(university, score, rank, parts, missing, reasons, university.exam, _strengthen(student, university))
        )
    return fits


def _once(factor: Callable[..., Evidence], student: Student) -> Callable[..., Any]:
    return cache(partial(factor, student))


def _marks(student: Student, university: University) -> Evidence:
    gaps = [max(0, entry - student.scores[s]) for s, entry in university.entry_marks.items() if s in student.scores]
    if not gaps:
        return None
    reason = f"meets {gaps.count(0)} of {len(gaps)} entry marks"
    if unknown := [spoken(subject) for subject in university.entry_marks if subject not in student.scores]:
        reason += f" (no mark to compare in {', '.join(unknown)})"
    return sum(max(0, 1 - gap / HOPELESS_GAP) for gap in gaps) / len(gaps), reason


def _area(student: Student, courses: tuple[str, ...]) -> Evidence:
    known = {key for area in student.favourite_areas for key in courses_in(area)}
    wanted = known or {course_key(area) for area in student.favourite_areas}
    if matching := [course for course in courses if course_key(course) in wanted]:
        # One course to apply for is what matters most; having a choice adds the rest.
        return 0.75 + 0.25 * len(matching) / len(courses), f"teaches {', '.join(matching)} in a favourite area"
    return (0.0, "no leading course in a favourite area") if known and courses else None


def _place(student: Student, country: str, city: str) -> Evidence:
    if city and fold(city) == fold(student.city):
        return 1.0, f"in the home city, {city}"
    if not (country and student.favourite_countries):
        return None
    if country_key(country) not in map(country_key, student.favourite_countries):
        return 0.0, f"{country} is not a favourite country"
    return 0.75 if city and student.city else 1.0, f"{country} is a favourite country"


def _language(student: Student, taught_in: str) -> Evidence:
    names = [name.strip() for name in re.split(r"[;,/]| and | e ", taught_in) if name.strip()]
    levels = [(student.languages[subject_key(name)], name) for name in names if subject_key(name) in student.languages]
    if not levels:
        return None
    level, name = max(levels)
    return level / 10, f"taught in {name.title()} (level {level:g})"


def _ranking(ranking: int | None) -> Evidence:
    if not ranking or ranking < 1:
        return None
    return max(0, 1 - math.log(ranking, LAST_RANKING)), f"ranked {ranking}"


def _strengthen(student: Student, university: University) -> tuple[str, ...]:
    """Subjects below the entry mark; without entry marks, weak subjects that the leading courses build on."""
    targets = university.entry_marks or {s: GOOD_MARK for course in university.courses for s in subjects_for(course)}
    gaps = {s: student.scores[s] - target for s, target in targets.items() if student.scores.get(s, target) < target}
    return tuple(sorted(gaps, key=gaps.__getitem__))
