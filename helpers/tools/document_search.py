"""Search a folder of documents. Lesson 17."""

from pathlib import Path

from langchain_core.tools import BaseTool, tool

from helpers.documents import Documents
from tool_runtime.results import MAX_RESULT_CHARS, Result, clip, guarded, some

WAYS = {"keywords": "keywords", "meaning": "meaning", "both": "keywords and meaning"}


def document_search(folder: str | Path, by: str | None = None) -> BaseTool:
    """A tool over the Markdown, text, PDF and Word files in a folder. `by` is "keywords", "meaning" or "both".

    With no `by`, it is "both" if the embedding model is installed, and "keywords" if it is not.
    """
    documents = Documents(folder)
    documents.prepare(by)

    @tool("document_search", response_format="content_and_artifact")
    def search(query: str) -> Result:
        """Search the documents, and return the best passages, each with its file and page. Answer only from those,
        and name the file. If they do not hold the answer, say so."""
        way = documents.prepare(by)
        passages = documents.search(query, way)
        ending = f"The search was by {WAYS[way]}."
        if documents.notes:
            ending += f"\nNote: {clip(' '.join(documents.notes), 400)}"
        if not passages:
            raise ValueError(f"No passage matches. Try other words, or say that the documents do not say. {ending}")
        entries = (f"[{clip(passage.source, 200)}]\n{passage.text}\n" for passage in passages)
        shown = some(entries, room=MAX_RESULT_CHARS - len(ending) - 10)
        return "\n".join([*shown, ending]), passages[: len(shown)]

    return guarded(search)
