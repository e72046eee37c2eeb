"""`check`, and what a file in notebooks/checks/ needs."""

from agent_course.exercises._authoring import Hint, NotDone, attempted, claims, exercise, expect
from agent_course.exercises._check import check
from agent_course.exercises._check import listeners as listeners

__all__ = ["Hint", "NotDone", "attempted", "check", "claims", "exercise", "expect"]
