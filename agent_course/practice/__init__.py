"""The practice model: a rule-based stand-in for a language model, and a pure function of the request.

Internal: get one with `load_model("practice")`. docs/recordings.md lists all that it does.
"""

from agent_course.practice._chat import complete

__all__ = ["complete"]
