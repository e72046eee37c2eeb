"""Searching documents: a whole folder, and an embedding model for LangChain's vector stores. Lesson 17."""

from langchain_core.embeddings import Embeddings

from tool_runtime.documents import Documents, Passage, embed, has_meaning, install

__all__ = ["Documents", "Passage", "SentenceEmbeddings", "has_meaning"]


class SentenceEmbeddings(Embeddings):
    """A small multilingual model that runs on your computer. The first use downloads it (480 MB)."""

    def __init__(self) -> None:
        install()

    def embed_query(self, text: str) -> list[float]:
        return embed(text).tolist()

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self.embed_query(text) for text in texts]
