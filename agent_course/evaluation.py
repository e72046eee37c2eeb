"""Score an agent on a question set. See docs/evaluation.md."""

from agent_course.classroom._evaluation import evaluate
from agent_course.classroom._report import interval

__all__ = ["evaluate", "interval"]
