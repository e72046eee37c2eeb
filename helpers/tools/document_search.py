"""Search a folder of documents. Lesson 17."""

from pathlib import Path

from langchain_core.tools import BaseTool, tool

from helpers.documents import Documents
from tool_runtime.results import MAX_RESULT_CHARS, Result, clip, guarded, some


def document_search(folder: str | Path, by: str = "keywords") -> BaseTool:
    """A tool over the Markdown, text, PDF and Word files in a folder. `by` is "keywords", "meaning" or "both"."""
    documents = Documents(folder)
    documents.prepare(by)

    @tool("document_search", response_format="content_and_artifact")
    def search(query: str) -> Result:
        """Search the documents, and return the best passages, each with its file and page. Answer only from those,
        and name the file. If they do not hold the answer, say so."""
        passages = documents.search(query, by)
        unread = [f"Note: {clip(' '.join(documents.notes), 400)}"] if documents.notes else []
        if not passages:
            raise ValueError(
                " ".join(["No passage matches. Try other words, or say that the documents do not say.", *unread])
            )
        entries = (f"[{clip(passage.source, 200)}]\n{passage.text}\n" for passage in passages)
        shown = some(entries, room=MAX_RESULT_CHARS - len("".join(unread)) - 10)
        return "\n".join([*shown, *unread]).strip(), passages[: len(shown)]

    return guarded(search)
