"""Live or offline, the limits of a look-up, and what a failed one says."""

import os
from collections.abc import Callable
from typing import Literal

from tool_runtime.errors import Explained

Mode = Literal["live", "offline"]

MAX_QUERY_CHARS = 300  # Wikipedia's own limit
TIMEOUT_SECONDS = 10

default: Mode = "offline"


class LookupFailed(Explained, ValueError):
    """A look-up could not be made. The message gives the cause and the next step."""


def mode() -> Mode:
    """COURSE_LOOKUPS if it is set, else the default given to `install`, else "offline"."""
    return checked(os.environ.get("COURSE_LOOKUPS", "").strip() or default, "COURSE_LOOKUPS")


def checked(value: str, setting: str) -> Mode:
    if value.lower() not in ("live", "offline"):
        raise LookupFailed(f"{setting} is {value!r}. The valid values are live and offline.")
    return "live" if value.lower() == "live" else "offline"


def live_failure(cause: str) -> LookupFailed:
    return LookupFailed(f"{cause} To use the course's samples instead, set COURSE_LOOKUPS=offline in .env.")


def answer(service: str, look_up: Callable[[str], str], query: str) -> str:
    """The result of `look_up(query)`, or a message starting "Error:". It never raises and is never empty."""
    query = str(query).strip()
    if not query:
        return f"Error: the query is empty. Give {service} a name or a few key words."
    if len(query) > MAX_QUERY_CHARS:
        return f"Error: the query is longer than {MAX_QUERY_CHARS} characters. Give a name or a few key words."
    try:
        result = look_up(query)
    except LookupFailed as error:
        return f"Error: {error}"
    except Exception as error:  # a reply of the wrong shape can break the libraries in many ways
        cause = f"The reply from {service} could not be read ({type(error).__name__})."
        return f"Error: {live_failure(cause) if mode() == 'live' else cause}"
    if result.strip() and not result.startswith(f"No good {service} Search Result"):  # LangChain's words for nothing
        return result
    if mode() == "live":
        return f'Error: {service} found nothing for "{query}". Check the spelling, or try fewer words.'
    return (
        f'Error: the offline samples do not cover "{query}". '
        f"Try the subject's name alone, or set COURSE_LOOKUPS=live in .env to ask {service} itself."
    )
