"""Searching a folder of documents, by keywords or by meaning. docs/documents.md gives the rules."""

from tool_runtime.documents._index import Documents
from tool_runtime.documents._meaning import has_meaning
from tool_runtime.documents._splitting import Passage

__all__ = ["Documents", "Passage", "has_meaning"]
