"""Tell which language a text is in."""

import re
from functools import cache
from typing import Any

from babel import Locale

LANGUAGES = ("en", "pt", "es", "fr", "de", "it", "zh", "ja", "ko", "ru", "ar", "hi")
SURE = 0.7
_NAME_OR_DATA = re.compile(r"(?<=[\w,] )[A-ZÀ-Þ]\w*|\[[^\[\]]*\]")


def odds_of_languages(text: str) -> dict[str, float]:
    """The probability of each of LANGUAGES, the likeliest first. Names and lists say nothing, and are left out."""
    return dict(_identifier().rank(_NAME_OR_DATA.sub(" ", text[:1000]).lower()))


def language_of(text: str) -> str | None:
    """Its name in English, or None for English and for a text that is too short to tell."""
    code, odds = next(iter(odds_of_languages(text).items()))
    return name_of(code) if code != "en" and odds >= SURE else None


def languages_named(text: str) -> list[str]:
    """The English names of the other languages that a text may name, whatever ending a name takes there."""
    own = next(iter(odds_of_languages(text)))
    names = {other: Locale(own).languages[other].lower() for other in LANGUAGES if other != own}
    return [name_of(code) for code, name in names.items() if (name[:-1] or name) in text.lower()]


def name_of(code: str) -> str:
    return str(Locale(code).english_name)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(LANGUAGES)
    return identifier
