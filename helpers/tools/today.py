"""A model has no clock, so it needs a tool to know the date. Lesson 04."""

from datetime import date

from langchain_core.tools import tool


@tool
def today() -> str:
    """Get today's date. Use it whenever you need the current date, day of the week, month or year."""
    now = date.today()
    return f"{now.isoformat()} ({now:%A})"
