"""A model has no clock, so it needs a tool to know the date."""

from datetime import date

from langchain_core.tools import tool


@tool
def today() -> str:
    """Read the calendar for today: the current date, day of the week, month and year. Not for past events."""
    now = date.today()
    return f"{now.isoformat()} ({now:%A})"
