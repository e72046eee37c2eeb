"""Compare names without regard to case, accents or spacing. Lesson 07."""

from tool_runtime.folding import fold

__all__ = ["fold"]
