"""Live or offline, and what a failed look-up raises."""

import os
from typing import Literal

from tool_runtime.errors import Explained

Mode = Literal["live", "offline"]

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
