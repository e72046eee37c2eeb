"""`check`, and what a file in notebooks/checks/ needs. The names that `__all__` leaves out are for `grade`."""

# ruff: noqa: F401
from agent_course.exercises._agents import try_agent, try_tool
from agent_course.exercises._authoring import (
    Exercise,
    Hint,
    NotDone,
    NotJudged,
    attempted,
    claims,
    draw,
    exercise,
    expect,
    written,
)
from agent_course.exercises._check import RESULT_TYPE, CheckResult, check, judge
from agent_course.exercises._finding import MISTAKE, ChecksError, hidden_files, load, locate, mistakes
from agent_course.exercises._values import fresh_words, numbers_in

__all__ = [
    "Hint",
    "NotDone",
    "NotJudged",
    "attempted",
    "check",
    "claims",
    "draw",
    "exercise",
    "expect",
    "fresh_words",
    "numbers_in",
    "try_agent",
    "try_tool",
    "written",
]
