"""Score an agent on a question set. docs/reference.md lists the public names; the rest are for `eval`."""

# ruff: noqa: F401
from agent_course.evaluation._judge import Judge
from agent_course.evaluation._marking import ask_all, evaluate, tool_names
from agent_course.evaluation._questions import read_questions, spread
from agent_course.evaluation._report import Report, interval

__all__ = ["evaluate", "interval"]
