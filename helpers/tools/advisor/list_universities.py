"""The universities in the table. Lesson 09."""

from typing import Annotated

from langchain_core.tools import BaseTool, tool
from pydantic import Field

from helpers.school import School
from helpers.tools.advisor._shared import name_of, opened, with_the_rest
from tool_runtime.arguments import OptionalText
from tool_runtime.results import Result, clip, counted, guarded, some
from tool_runtime.tables.vocabulary import country_key

Country = Annotated[OptionalText, Field(description="A country's name. Leave out for every country.")]


def make(school: School | None) -> BaseTool:
    @tool(response_format="content_and_artifact")
    def list_universities(country: Country = None) -> Result:
        """List the universities that exist in the school's table: all of them, or those in one country."""
        everything = opened(school).universities
        wanted = country_key(country) if country and country.strip().lower() not in ("all", "any") else None
        found = [u for u in everything if wanted is None or country_key(u.country) == wanted]
        where = "" if wanted is None else f" in {clip(country, 80)}"
        if not found:
            countries = clip(sorted({u.country for u in everything if u.country}), 1000) or "none recorded"
            raise ValueError(f"The table has no university{where}. Its countries: {countries}.")
        names = some(name_of(u) + (f" ({clip(u.country, 80)})" if u.country and not where else "") for u in found)
        total = counted(len(found), "university", "universities")
        return f"The school's list has {total}{where}: {with_the_rest(names, len(found))}.", found[: len(names)]

    return guarded(list_universities)
