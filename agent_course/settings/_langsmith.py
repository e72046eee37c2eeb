"""LangChain uploads every prompt and result if a variable says so. One left over from another course must not."""

import os

_SWITCHES = [f"{prefix}_{name}" for name in ("TRACING_V2", "TRACING") for prefix in ("LANGSMITH", "LANGCHAIN")]


def switch() -> str | None:
    """The variable that asks for uploads, if one does."""
    return next((name for name in _SWITCHES if os.environ.get(name, "").strip().lower() == "true"), None)


def allow_uploads(allowed: bool) -> None:
    import langsmith

    langsmith.configure(enabled=allowed)
