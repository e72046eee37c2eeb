"""Whether Wikipedia and the web answer the look-up tools, or the course's offline samples do. Lesson 01."""

from tool_runtime.lookups import install, mode

__all__ = ["install", "mode"]
