"""Live replies, kept on the disk, so that restarting a kernel and running a lesson again asks nobody."""

import hashlib
import json
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from tool_runtime.files import write_text
from tool_runtime.paths import cache_folder

VERSION = 1
DAY_SECONDS = 24 * 60 * 60


def cached(request: object, seconds: float, fetch: Callable[[], Any]) -> Any:
    """A failure raises, so it is never kept. A cache that cannot be used is done without."""
    folder = cache_folder() / "lookups"
    file = folder / f"{hashlib.sha256(json.dumps([VERSION, request]).encode()).hexdigest()}.json"
    with suppress(OSError, ValueError, LookupError, TypeError):
        if 0 <= time.time() - file.stat().st_mtime + 1 < seconds:
            return json.loads(file.read_bytes())["reply"]
    reply = fetch()
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_text(file, json.dumps({"version": VERSION, "reply": reply}))
        for old in [each for each in folder.glob("*.json") if time.time() - each.stat().st_mtime > DAY_SECONDS]:
            old.unlink()
    return reply
