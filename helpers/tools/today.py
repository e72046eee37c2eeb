"""A model has no clock, so it needs a tool to know the date."""

from datetime import date

from langchain_core.tools import tool


@tool
def today() -> str:
    """Return today's date and the day of the week. Use it whenever you need the current date, day, weekday, month
    or year."""
    now = date.today()
    return f"{now.isoformat()} ({now:%A})"
