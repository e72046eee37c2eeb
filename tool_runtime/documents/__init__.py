"""Searching a folder of documents, by keywords or by meaning. docs/documents.md gives the rules."""

from tool_runtime.documents._index import Documents, Passage
from tool_runtime.documents._meaning import has_meaning

__all__ = ["Documents", "Passage", "has_meaning"]
