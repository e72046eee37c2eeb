"""The practice model: a rule-based stand-in for a language model, and a pure function of the request.

Internal: get one with `load_model("practice")`. docs/recordings.md describes it.
"""

from agent_course.practice._chat import complete

__all__ = ["complete"]
