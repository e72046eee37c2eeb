"""Tell the language of a question. A small model answers in the language of its tools unless it is told another."""

from babel import Locale

from agent_course.text.language import name_of, odds_of_languages
from tool_runtime.folding import plain

SURE = 0.7
_REQUESTS = {
    "pt": "Responda em português.",
    "es": "Responde en español.",
    "fr": "Réponds en français.",
    "de": "Antworte auf Deutsch.",
    "it": "Rispondi in italiano.",
    "zh": "请用中文回答。",
    "ja": "日本語で答えてください。",
    "ko": "한국어로 답해 주세요.",
    "ru": "Ответь на русском языке.",
    "ar": "أجب بالعربية.",
    "hi": "हिंदी में उत्तर दें।",
}
_REQUESTS_FOR_VALUES = {
    "pt": "Responda em português, com todos os nomes e números do resultado que forem relevantes, "
    "sem omitir nenhum campo.",
    "es": "Responde en español, con todos los nombres y números relevantes del resultado, sin omitir ningún campo.",
    "fr": "Réponds en français, avec tous les noms et chiffres pertinents du résultat, sans omettre aucun champ.",
    "de": "Antworte auf Deutsch, mit allen wichtigen Namen und Zahlen aus dem Ergebnis, ohne ein Feld auszulassen.",
    "it": "Rispondi in italiano, con tutti i nomi e i numeri pertinenti del risultato, senza omettere alcun campo.",
    "zh": "请用中文回答，并给出具体内容。",
}
# Without "in plain words", the model describes its own call. In Portuguese those words make it invent.
_IN_ENGLISH = "Now answer my question in plain words, with all the exact names and figures above that it asks for."


def language_of(question: str) -> str | None:
    """Its name in English, or None for English and for a text that is too short to tell."""
    return name_of(code) if (code := _code(question)) else None


def request_for_language(question: str) -> str:
    """Asked in the language itself, the model obeys best: so well that it would ignore the user's wish for another."""
    if not (code := _code(question)):
        return ""
    others = [Locale(code).languages[other].lower() for other in ("en", *_REQUESTS) if other != code]
    if any((name[:-2] or name[0]) in question.lower() for name in others):  # Whatever ending the name takes.
        return f"Answer me in {name_of(code)}, unless you were asked for another language."
    return _REQUESTS[code]


def request_for_values(question: str) -> str:
    """Never in English beside a request for another language, which the model would then often ignore."""
    code, language = _code(question), request_for_language(question)
    if code in _REQUESTS_FOR_VALUES and language == _REQUESTS[code]:
        return _REQUESTS_FOR_VALUES[code]
    return language or _IN_ENGLISH


def is_latin(text: str) -> bool:
    return all(letter < "\u0250" for letter in plain(text) if letter.isalpha())


def _code(question: str) -> str | None:
    code, confidence = next(iter(odds_of_languages(question).items()))
    return code if code != "en" and confidence >= SURE else None
