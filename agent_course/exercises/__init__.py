"""`check`, and what a file in notebooks/checks/ needs."""

from agent_course.exercises._agents import try_agent, try_tool
from agent_course.exercises._authoring import Hint, NotDone, attempted, claims, exercise, expect
from agent_course.exercises._check import RESULT_TYPE as RESULT_TYPE
from agent_course.exercises._check import check
from agent_course.exercises._check import listeners as listeners
from agent_course.exercises._finding import MISTAKE as MISTAKE
from agent_course.exercises._finding import mistakes as mistakes

__all__ = ["Hint", "NotDone", "attempted", "check", "claims", "exercise", "expect", "try_agent", "try_tool"]
