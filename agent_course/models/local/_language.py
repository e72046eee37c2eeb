"""Tell the language of a question. A small model answers in the language of its tools unless it is told another."""

import re
from functools import cache
from typing import Any, NamedTuple

SURE = 0.7


class Language(NamedTuple):
    name: str
    request: str  # "Answer in this language, unless I asked for another". Asked in English, it may answer in English.


_LANGUAGES = {
    "pt": Language("Portuguese", "Responda em português, a não ser que eu tenha pedido outro idioma."),
    "es": Language("Spanish", "Responde en español, salvo que yo haya pedido otro idioma."),
    "fr": Language("French", "Réponds en français, sauf si j'ai demandé une autre langue."),
    "de": Language("German", "Antworte auf Deutsch, außer ich habe um eine andere Sprache gebeten."),
    "it": Language("Italian", "Rispondi in italiano, a meno che io non abbia chiesto un'altra lingua."),
    "zh": Language("Chinese", "请用中文回答。如果我要求了其他语言则除外。"),
    "ja": Language("Japanese", "別の言語を指定していない限り、日本語で答えてください。"),
    "ko": Language("Korean", "다른 언어를 요청하지 않았다면 한국어로 답해 주세요."),
    "ru": Language("Russian", "Ответь на русском языке, если не был запрошен другой."),
    "ar": Language("Arabic", "أجب بالعربية، إلا إذا طلبت لغة أخرى."),
    "hi": Language("Hindi", "हिंदी में उत्तर दें, जब तक मैंने कोई और भाषा न माँगी हो।"),
}
_NAME_OR_DATA = re.compile(r"(?<=\s)[A-ZÀ-Þ]\w*|\[[^\[\]]*\]")


def language_of(question: str) -> Language | None:
    """None for English and for a text that is too short to tell."""
    code, confidence = _identifier().classify(_NAME_OR_DATA.sub(" ", question[:1000]).lower())
    return _LANGUAGES.get(code) if confidence >= SURE else None


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(["en", *_LANGUAGES])
    return identifier
