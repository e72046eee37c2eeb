"""A folder of documents, split into passages and indexed. Lesson 17."""

from tool_runtime.documents import Documents, Passage, has_meaning

__all__ = ["Documents", "Passage", "has_meaning"]
