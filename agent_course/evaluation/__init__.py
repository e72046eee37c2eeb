"""Score an agent on a question set. docs/reference.md lists the public names; the rest are for `eval`."""

from agent_course.evaluation._marking import ask_all as ask_all
from agent_course.evaluation._marking import evaluate
from agent_course.evaluation._marking import tool_names as tool_names
from agent_course.evaluation._questions import read_questions as read_questions
from agent_course.evaluation._questions import spread as spread
from agent_course.evaluation._report import Report as Report
from agent_course.evaluation._report import interval

__all__ = ["evaluate", "interval"]
