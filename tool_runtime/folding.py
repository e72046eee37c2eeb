"""Compare text without regard to case or accents."""

import re
import unicodedata

_PLAIN = str.maketrans("øłđıʼ’‐–", "oldi''--", "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff")
_ACCENTS = re.compile("[\u0300-\u036f]")


def plain(text: str) -> str:
    """Text in lower case and without accents: "São" becomes "sao"."""
    return text.lower() if text.isascii() else unaccented(unicodedata.normalize("NFKD", text).casefold())


def unaccented(text: str) -> str:
    text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return text if text.isascii() else text.translate(_PLAIN)


def fold(text: str) -> str:
    """Text without its case, accents, spacing or Unicode form: "uNi CAmP" becomes "unicamp"."""
    return "".join(plain(text).split())


def words(text: str) -> list[str]:
    """The folded words of a text, without punctuation."""
    return re.findall(r"[^\W_]+", plain(text))


def letters(text: str) -> str:
    """Like fold, and without punctuation too: "U.S.P." becomes "usp"."""
    return "".join(words(text))


def name_words(name: str) -> list[str]:
    """The words of a person's name in spoken order: "Souza, Ana" is Ana Souza."""
    surname, _, given = name.partition(",")
    return words(f"{given} {surname}")
