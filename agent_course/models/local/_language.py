"""Tell the language of a question. A small model answers in the language of its tools unless it is told another."""

import re
from functools import cache
from typing import Any

SURE = 0.7
_NAMES = {
    **{"en": "English", "pt": "Portuguese", "es": "Spanish", "fr": "French", "de": "German", "it": "Italian"},
    **{"zh": "Chinese", "ja": "Japanese", "ko": "Korean", "ru": "Russian", "ar": "Arabic", "hi": "Hindi"},
}
_NAME_OR_DATA = re.compile(r"(?<=\s)[A-ZÀ-Þ]\w*|\[[^\[\]]*\]")


def language_of(question: str) -> str | None:
    """Its name, or None for English and for a text that is too short to tell."""
    code, confidence = _identifier().classify(_NAME_OR_DATA.sub(" ", question[:1000]).lower())
    return _NAMES[code] if code != "en" and confidence >= SURE else None


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages([*_NAMES])
    return identifier
