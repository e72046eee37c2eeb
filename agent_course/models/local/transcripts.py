"""What the engine read and wrote for each of the latest replies. A trace finds it by the reply's fingerprint."""

from collections import deque
from uuid import uuid4

KEPT = 64
Transcript = list[dict[str, str]]  # For each request to the engine, the text that it "read" and the text it "wrote".

_latest: deque[tuple[str, Transcript]] = deque(maxlen=KEPT)


def keep(transcript: Transcript) -> str:
    _latest.append((fingerprint := f"local-{uuid4().hex[:12]}", transcript))
    return fingerprint


def find(fingerprint: str) -> Transcript:
    return dict(_latest.copy()).get(fingerprint, [])
