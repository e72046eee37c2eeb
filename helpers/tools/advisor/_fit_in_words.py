"""The sentences of a recommendation. Lesson 10."""

from helpers.school import School, Student
from helpers.school.fit import WEIGHTS, Fit, favourites, recommend
from helpers.tools.advisor._shared import name_of
from tool_runtime.results import clip, counted, joined
from tool_runtime.tables.gradebook import Scale
from tool_runtime.tables.vocabulary import spoken

MAX_SHOWN = 5
BEST_SHOWN = 3


def scored(fit: Fit) -> str:
    return f"{name_of(fit.university)}, with a score of {fit.score}/100"


def ranking(fits: list[Fit], student: Student, scope: str) -> list[str]:
    """`scope` is empty if the user named the universities. Then more of them are told."""
    name, best, others = name_of(student), fits[0], fits[1 : BEST_SHOWN if scope else MAX_SHOWN]
    among = f" among {scope}" if scope else ""
    if not others and not scope:
        return [f"For {name}, {name_of(best.university)} has a fit score of {best.score}/100."]
    sentences = [f"The best university for {name}{among} is {scored(best)}."]
    if tied := sum(fit.rank == 1 for fit in fits[1:]):
        sentences.append(f"It is tied with {counted(tied, 'other', 'others')}.")
    following = ", and then ".join(f"{name_of(fit.university)}, with {fit.score}/100" for fit in others)
    return [*sentences, f"Next comes {following}."] if others else sentences


def other_side(school: School, student: Student, best: Fit) -> list[str]:
    """The best of the favourites, if the winner is not one of them. If it is, the best of the rest."""
    liked = {university.name for university in favourites(school, student).values() if university}
    is_liked = best.university.name in liked
    others = recommend(school, student, [u for u in school.universities if (u.name in liked) != is_liked])
    where = f"{'Outside' if is_liked else 'Among'} {name_of(student)}'s favourites"
    return [f"{where}, the best is {scored(others[0])}."] if others and liked else []


def plan(fit: Fit, student: Student, scale: Scale) -> list[str]:
    """The exam to sit, and the subjects to strengthen."""
    name, university, entry = name_of(student), name_of(fit.university), fit.university.entry_marks
    weak = [
        f"{spoken(subject)} (has {scale.show(student.scores[subject])}"
        + (f", needs {scale.show(entry[subject])})" if subject in entry else ")")
        for subject in fit.strengthen
    ]
    sentences = [f"The entrance exam of {university} is {clip(fit.exam, 130) or 'not recorded'}."]
    if weak:
        sentences.append(f"To enter {university}, {name} must improve in {joined(weak, 300)}.")
    if unknown := [spoken(subject) for subject in entry if subject not in student.scores]:
        sentences.append(f"{university} asks for {joined(unknown)}, in which {name} has no grade.")
    elif entry and not weak:
        sentences.append(f"{name} already has all the grades that {university} asks for.")
    return sentences


def cautions(fits: list[Fit]) -> list[str]:
    lacking = [factor for factor in WEIGHTS if all(factor in fit.missing for fit in fits)]
    sentences = [f"For lack of evidence, the scores leave out {joined(lacking)}."] if lacking else []
    if thin := [name_of(fit.university) for fit in fits[:MAX_SHOWN] if len(fit.missing) > len(lacking)]:
        sentences.append(f"There is less evidence for {joined(thin)} than for others, so those scores may be too high.")
    return [*sentences, "A score is not a probability of admission."]
