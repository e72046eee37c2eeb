"""Universities ranked by how well they fit a student. Lesson 10."""

import re
from typing import Annotated, Any, Literal

from langchain_core.tools import BaseTool, tool
from pydantic import BeforeValidator, Field

from helpers.school import School, Student, University
from helpers.school.fit import favourites, recommend
from helpers.tools.advisor._fit_in_words import MAX_SHOWN, cautions, other_side, plan, ranking
from helpers.tools.advisor._shared import StudentName, correction, opened, sample_note, scale_note
from tool_runtime.arguments import as_list, or_none, split_names
from tool_runtime.errors import NotFound
from tool_runtime.folding import fold
from tool_runtime.results import Result, guarded, joined, some
from tool_runtime.tables.vocabulary import country_key, is_country

SCOPES = {
    "all": "all universities",
    "favourites": "the favourite universities",
    "beyond_favourites": "the universities that are not favourites",
}
NEGATION = re.compile(r"(?i)^\s*((not|except|excluding|outside|apart from|exceto|fora d[aeo]s?)( in| of| for)?) ")


def _among(value: Any) -> Any:
    return "_".join(str(or_none(value) or "all").lower().replace("favorite", "favourite").split())


Named = Annotated[
    list[str] | None,
    BeforeValidator(as_list),
    Field(description="Each university's name or acronym, only if particular ones were named."),
]
Among = Annotated[
    Literal["all", "favourites", "beyond_favourites"],
    BeforeValidator(_among),
    Field(description="Where to look when none is named: all, only the favourites, or only others beyond them."),
]
Excluded = Annotated[
    list[str] | None,
    BeforeValidator(as_list),
    Field(description='Each university or country that is ruled out: "outside France" is ["France"].'),
]


def meant_by(school: School, name: str) -> list[University]:
    """Every university in a country or a city, or else the one with this name."""
    place = country_key(name)
    there = [u for u in school.universities if place in (country_key(u.country), fold(u.city))]
    try:
        return there if there or is_country(name) else [school.university(name)]
    except NotFound as error:
        raise NotFound(f"{error} You can also rule out a country or a city, by its name.") from None


def names_in(school: School, texts: list[str]) -> list[str]:
    return split_names(texts, lambda name: is_country(name) or school.is_exact(name, school.university(name)))


def candidates(school: School, student: Student, named: list[str], among: str) -> tuple[list[University], list[str]]:
    """The universities to score, and notes on every name that was corrected or not found."""
    typed = {name: school.university(name) for name in named if not is_country(name)}
    by_country = [u for name in named if is_country(name) for u in meant_by(school, name)]
    liked = favourites(school, student)
    notes = []
    if unknown := [name for name, university in liked.items() if university is None]:
        notes.append(f"These favourites are not in the university table, so they have no score: {joined(unknown)}.")
    fixes = [note for name, u in (typed | liked).items() if u for note in correction(school, name, u)]
    shown = some(fixes, room=300)
    notes += shown
    if hidden := len(fixes) - len(shown):
        notes.append(f"{hidden} more names were corrected.")
    if named:
        return list({id(u): u for u in [*typed.values(), *by_country]}.values()), notes
    ids = {id(u) for u in liked.values()}
    return [u for u in school.universities if among == "all" or (id(u) in ids) == (among == "favourites")], notes


def make(school: School | None) -> BaseTool:
    @tool(response_format="content_and_artifact")
    def recommend_universities(
        student: StudentName, universities: Named = None, among: Among = "all", exclude: Excluded = None
    ) -> Result:
        """Recommend the universities where a student has the best chance of getting in, by a fit score. Use it too
        to choose between universities: which suits a student better. Gives the reasons, the entrance exam to sit and
        the subjects to strengthen."""
        source = opened(school)
        person = source.student(student)
        given = as_list(universities) or []
        negated = [text for text in given if NEGATION.match(text)]
        wanted = names_in(source, [text for text in given if text not in negated])
        unwanted = names_in(source, [NEGATION.sub("", text) for text in [*negated, *(as_list(exclude) or [])]])
        named = [name for name in wanted if name not in unwanted]  # A small model may give a name in both.
        pool, notes = candidates(source, person, named, among)
        scope = "those named" if named else SCOPES[among]
        if unwanted:
            ruled_out = {university.name for name in unwanted for university in meant_by(source, name)}
            pool = [university for university in pool if university.name not in ruled_out]
            scope += f" except {joined(unwanted, 120)}"
        if not source.universities:
            raise ValueError("There is no university to score: this school has no table of universities.")
        if not pool:
            raise ValueError(" ".join([f'There is no university to score among {scope}. Try among="all".', *notes]))
        fits = recommend(source, person, pool)
        sentences = ranking(fits, person, "" if named else scope)
        if not named and not unwanted:
            sentences += other_side(source, person, fits[0])
        sentences += plan(fits[0], person, source.scale) + cautions(fits)
        notes += sample_note(source, "The rankings and the entry grades") + scale_note(source)
        return " ".join(sentences + notes), fits[:MAX_SHOWN]

    return guarded(recommend_universities)
