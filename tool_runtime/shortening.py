"""Cut a text that is too long, and mark the cut."""


def shorten(text: str, limit: int, mark: str = "...", *, keep: int | None = None, tail: int = 0) -> str:
    """A text of over `limit` characters keeps only `keep` of them, of which `tail` are from its end.

    Without `keep`, it keeps as many as fit in the limit beside the mark. `{}` in the mark is the number that were cut.
    """
    if len(text) <= limit:
        return text
    keep = limit - len(mark) if keep is None else keep
    return text[: keep - tail] + mark.format(len(text) - keep) + text[len(text) - tail :]
