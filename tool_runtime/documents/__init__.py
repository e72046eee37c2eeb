"""Searching a folder of documents, by keywords or by meaning. docs/documents.md shows how to use it."""

from tool_runtime.documents._index import Documents
from tool_runtime.documents._meaning import embed, has_meaning, install
from tool_runtime.documents._splitting import Passage

__all__ = ["Documents", "Passage", "embed", "has_meaning", "install"]
