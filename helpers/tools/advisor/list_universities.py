"""The universities in the table. Lesson 09."""

from typing import Annotated

from langchain_core.tools import BaseTool, tool
from pydantic import Field

from helpers.school import School
from helpers.tools.advisor._shared import opened
from tool_runtime.arguments import OptionalText
from tool_runtime.results import Result, clip, guarded, some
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
        lines = some(f"- {clip(u.name)} ({clip(u.country, 80) or 'country not recorded'})" for u in found)
        left_out = [f"Left out: {len(found) - len(lines):,} more."] if len(lines) < len(found) else []
        return "\n".join([f"Universities{where} ({len(found):,}):", *lines, *left_out]), found[: len(lines)]

    return guarded(list_universities)
