"""Judge a pair of students, or find the best partner. Lesson 08."""

from typing import Annotated

from langchain_core.tools import BaseTool, tool
from pydantic import Field

from helpers.school import School
from helpers.school.advice import best_partners, judge_pair, weakest_subject
from helpers.tools.advisor._shared import known_subject, name_of, opened, scale_note, subjects, with_the_rest
from tool_runtime.arguments import OptionalText
from tool_runtime.results import MAX_NAME_CHARS, Result, clip, counted, guarded
from tool_runtime.tables.vocabulary import spoken

MAX_PARTNERS = 3
VERDICTS = {
    "good": "Yes, {} is a good {}.",
    "poor": "No, {} is not a good {}.",
    "unknown": "Nobody can tell whether {} would be a good {}.",
}


def make(school: School | None) -> BaseTool:
    about_subject = f"The subject to study, such as {subjects(school)}. Leave out for the weakest one."

    @tool(response_format="content_and_artifact")
    def study_partner(
        student: Annotated[str, Field(description="The student's name: the one who needs help.")],
        partner: Annotated[OptionalText, Field(description="The other student's name, if one is proposed.")] = None,
        subject: Annotated[OptionalText, Field(description=about_subject)] = None,
    ) -> Result:
        """Check whether two students are a good pair to study a subject, or find the best partner to help one."""
        source = opened(school)
        learner = source.student(student)
        key = known_subject(source, subject) if subject else weakest_subject(learner)
        name = name_of(learner)
        if key is None or key not in learner.scores:
            raise ValueError(f"{name} has no grade in {spoken(key or 'any subject')}, so no pair can be judged.")
        topic = clip(spoken(key), MAX_NAME_CHARS)
        notes = [] if subject else [f"{name}'s weakest subject is {topic}."]
        notes += scale_note(source)
        if partner:
            pair = judge_pair(learner, source.student(partner), key, source.scale)
            if pair.partner == learner:
                raise ValueError("The partner must be another student. Leave it out to find the best one.")
            verdict = VERDICTS[pair.verdict].format(name_of(pair.partner), f"study partner for {name} in {topic}")
            return " ".join([verdict, clip(pair.reason, 500), *notes]), pair
        pairs = best_partners(source, learner, key)
        if not pairs:
            return " ".join([f"Nobody is strong enough and far enough ahead to help {name} in {topic}.", *notes]), []
        best, *others = shown = pairs[:MAX_PARTNERS]
        verdict = f"The best study partner for {name} in {topic} is {name_of(best.partner)}."
        also = [f"{name_of(pair.partner)} ({source.scale.show(pair.partner.scores[key])})" for pair in others]
        notes[:0] = [f"Other good partners are {with_the_rest(also, len(pairs) - 1)}."] if others else []
        if tied := sum(pair.partner.scores[key] == best.partner.scores[key] for pair in pairs[1:]):
            notes.insert(1, f"{counted(tied, 'of them has', 'of them have')} the same grade as the best.")
        return " ".join([verdict, clip(best.reason, 500), *notes]), shown

    return guarded(study_partner)
