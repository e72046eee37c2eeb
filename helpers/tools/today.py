"""A model has no clock, so it needs a tool to know the date. Lesson 04."""

from datetime import date

from langchain_core.tools import tool


@tool(response_format="content_and_artifact")
def today() -> tuple[str, date]:
    """Get today's date. Use it whenever you need the current date, day of the week, month or year."""
    now = date.today()
    return f"Today is {now:%A}, {now.day} {now:%B %Y}.", now
