"""Take keys out of text: the one set of rules for traces, recordings, errors and reports."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping

HIDDEN = "[hidden]"
REDACTED = "[redacted]"  # In traces. Both markers are documented and stored in files, so both stay.
SHORTEST_SECRET = 8  # Local servers take dummy keys such as "ollama", which are ordinary words too.

_SECRET_NAME = re.compile(
    r"(KEYS?|TOKEN|SECRETS?|PASSWORD|PASSWD|_PASS|CREDENTIALS?)\d*(_|$)(?!(PATH|FILE|DIR)$)", re.I
)
# Not the end of a word, as in "risk-...", though a key may follow the two characters of an escape in JSON.
# OpenAI quotes a key that it refuses with asterisks in the middle.
_KEY = re.compile(r"sk-(?:(?<![A-Za-z0-9]...)|(?<=\\[nrt]...))[A-Za-z0-9_*-]{8,}")
# Google, Groq, xAI, Hugging Face, Replicate, GitHub, Perplexity, Cerebras, LangSmith, Tavily, NVIDIA, AWS and PEM.
_OTHER_KEY = re.compile(
    r"(?=[AghrlxtpncB])(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"
    r"(?:AIza[\w-]{30,}|(?:gsk_|xai-|hf_|r8_|gh[pousr]_|pplx-|csk-)[^\W_]{20,}"
    r"|(?:lsv2_[ps][tk]_|tvly-|nvapi-|github_pat_)[\w-]{24,}|AKIA[A-Z0-9]{16}\b"
    r"|BEGIN [A-Z ]{,20}PRIVATE KEY-{5}(?:\s|\\[nr])+[\w+/](?:[\w+/=\s]|\\[nr]){40,})",
    re.ASCII,
)
# A part of "sk-learn-tutorial-2" or "sk-xxxxxxxx": a word, a short number or a blank. No key is made only of these.
_WORD = re.compile(r"[A-Z]?[a-z]{1,15}\d{,4}|[A-Z]{1,15}|\d{1,8}|[xX*]*")


class Redactor:
    """Hides whatever looks like an API key, the secrets that the environment holds now, and any others given."""

    def __init__(self, marker: str = HIDDEN, also: Iterable[str] = ()) -> None:
        self._marker = marker
        self._secrets = spellings([*(value for _, value in secrets_in(os.environ)), *also])

    def hide(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, self._marker)
        return _OTHER_KEY.sub(self._marker, _KEY.sub(self._marker, text))


def key_in(text: str) -> int:
    """Where the text holds a provider's key, or -1. This stops a command, so it is stricter than hiding."""
    keys = (found for pattern in (_KEY, _OTHER_KEY) for found in pattern.finditer(text))
    return next((found.start() for found in keys if not _is_words(found[0])), -1)


def _is_words(text: str) -> bool:
    return all(_WORD.fullmatch(part) for part in re.split("[_-]", text))


def secrets_in(settings: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """The settings that have a secret's name, with their values."""
    for name, value in settings.items():
        if _SECRET_NAME.search(name):
            bare = value.strip().strip(" \"'")  # Windows' `set` keeps the quotes round a value.
            yield name, bare if len(bare) >= SHORTEST_SECRET else value.strip()


def spellings(secrets: Iterable[str], shortest: int = SHORTEST_SECRET) -> list[str]:
    """Each secret as it is and as JSON may write it. The longest come first, since one may hold another."""
    forms = {secret for secret in secrets if len(secret) >= shortest}
    forms |= {form.replace("/", r"\/") for form in _in_json(forms)} | _in_json(forms)
    forms |= _in_json(forms)  # Debug output is JSON that quotes JSON.
    return sorted(forms, key=lambda form: (-len(form), form))


def _in_json(texts: set[str]) -> set[str]:
    return {json.dumps(text, ensure_ascii=escaped)[1:-1] for text in texts for escaped in (True, False)}
