"""Compare words without regard to case or accents."""

import unicodedata


def fold(text: str) -> str:
    """Text in lower case and without combining marks: "São" becomes "sao"."""
    text = unicodedata.normalize("NFKD", text.casefold())
    for mark in filter(unicodedata.combining, set(text)):
        text = text.replace(mark, "")
    return text
