"""Judge a pair of students, or find the best partner. Lesson 08."""

from typing import Annotated

from langchain_core.tools import BaseTool, tool
from pydantic import Field

from helpers.school import School
from helpers.school.advice import best_partners, judge_pair, weakest_subject
from helpers.tools.advisor._shared import known_subject, opened, scale_note, subjects
from tool_runtime.arguments import OptionalText
from tool_runtime.results import MAX_NAME_CHARS, Result, clip, guarded
from tool_runtime.tables.vocabulary import spoken

MAX_PARTNERS = 3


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
        name = clip(learner.name, MAX_NAME_CHARS)
        if key is None or key not in learner.scores:
            raise ValueError(f"{name} has no mark in {spoken(key or 'any subject')}, so no pair can be judged.")
        topic = clip(spoken(key), MAX_NAME_CHARS)
        notes = [] if subject else [f"No subject was given, so this is for {name}'s weakest: {topic}."]
        notes += scale_note(source)
        if partner:
            pair = judge_pair(learner, source.student(partner), key, source.scale)
            if pair.partner == learner:
                raise ValueError("The partner must be another student. Leave it out to find the best one.")
            verdict = "cannot be judged as a" if pair.verdict == "unknown" else f"is a {pair.verdict}"
            heading = f"{clip(pair.partner.name, MAX_NAME_CHARS)} {verdict} study partner for {name} in {topic}."
            return "\n".join([heading, clip(pair.reason, 500), *notes]), pair
        pairs = best_partners(source, learner, key)
        if not pairs:
            return "\n".join([f"Nobody is strong enough and far enough ahead to help {name} in {topic}.", *notes]), []
        shown = pairs[:MAX_PARTNERS]
        if rest := pairs[MAX_PARTNERS:]:
            tied = sum(pair.partner.scores[key] == shown[-1].partner.scores[key] for pair in rest)
            ties = f" ({tied:,} tied with the last shown)" if tied else ""
            notes.append(f"Left out: {len(rest):,} more good partners{ties}.")
        lines = [f"- {clip(pair.reason, 500)}" for pair in shown]
        return "\n".join([f"Best study partners for {name} in {topic}:", *lines, *notes]), shown

    return guarded(study_partner)
