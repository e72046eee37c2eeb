"""Take keys out of text: the one set of rules for traces, recordings, errors and reports."""

import json
import os
import re
from collections.abc import Iterable

HIDDEN = "[hidden]"
REDACTED = "[redacted]"  # In traces. Both markers are documented and stored in files, so both stay.
SHORTEST_SECRET = 8  # Local servers take dummy keys such as "ollama", which are ordinary words too.

_SECRET_NAME = re.compile(
    r"(KEYS?|TOKEN|SECRETS?|PASSWORD|PASSWD|_PASS|CREDENTIALS?)\d*(_|$)(?!(PATH|FILE|DIR)$)", re.I
)
# Not the end of a word, as in "risk-...", though a key may follow the two characters of an escape in JSON.
# OpenAI quotes a key that it refuses with asterisks in the middle.
_KEY = re.compile(r"sk-(?:(?<![A-Za-z0-9]...)|(?<=\\[nrt]...))[A-Za-z0-9_*-]{8,}")


class Redactor:
    """Hides whatever looks like an API key, the secrets that the environment holds now, and any others given."""

    def __init__(self, marker: str = HIDDEN, also: Iterable[str] = ()) -> None:
        self._marker = marker
        values = [value.strip() for name, value in os.environ.items() if _SECRET_NAME.search(name)]
        # Windows' `set` keeps the quotes round a value.
        values = [bare if len(bare := value.strip(" \"'")) >= SHORTEST_SECRET else value for value in values]
        self._secrets = spellings([*values, *also])

    def hide(self, text: str) -> str:
        return self._hide(text, self._secrets)

    def finish(self, text: str) -> str:
        """Like `hide`, for stored text in which narrower rules may have hidden only a part of a secret."""
        if self._marker in text:
            for n, secret in enumerate(self._secrets):
                text = text.replace(self._hide(secret, self._secrets[n + 1 :]), self._marker)
            text = re.sub(rf"(?<={re.escape(self._marker)})\*[A-Za-z0-9_*-]*", "", text)
        return self.hide(text)

    def _hide(self, text: str, secrets: list[str]) -> str:
        for secret in secrets:
            text = text.replace(secret, self._marker)
        return _KEY.sub(self._marker, text)


def spellings(secrets: Iterable[str], shortest: int = SHORTEST_SECRET) -> list[str]:
    """Each secret as it is and as JSON may write it. The longest come first, since one may hold another."""
    forms = {secret for secret in secrets if len(secret) >= shortest}
    forms |= {form.replace("/", r"\/") for form in _in_json(forms)} | _in_json(forms)
    forms |= _in_json(forms)  # Debug output is JSON that quotes JSON.
    return sorted(forms, key=lambda form: (-len(form), form))


def _in_json(texts: set[str]) -> set[str]:
    return {json.dumps(text, ensure_ascii=escaped)[1:-1] for text in texts for escaped in (True, False)}
