"""`check`, and what a file in notebooks/checks/ needs. The names that `__all__` leaves out are for `grade`."""

from agent_course.exercises._agents import try_agent, try_tool
from agent_course.exercises._authoring import Exercise as Exercise
from agent_course.exercises._authoring import (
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
from agent_course.exercises._check import RESULT_TYPE as RESULT_TYPE
from agent_course.exercises._check import CheckResult as CheckResult
from agent_course.exercises._check import check
from agent_course.exercises._check import judge as judge
from agent_course.exercises._finding import MISTAKE as MISTAKE
from agent_course.exercises._finding import ChecksError as ChecksError
from agent_course.exercises._finding import hidden_files as hidden_files
from agent_course.exercises._finding import load as load
from agent_course.exercises._finding import locate as locate
from agent_course.exercises._finding import mistakes as mistakes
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
