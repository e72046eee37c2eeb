"""Keep the starts of several prompts in the engine, so that two agents do not make it read their tools again in turn.

The engine has several slots. It puts a prompt into the free slot that begins most like it, even if others are empty,
and so wipes out the prompt that was there. (OLLAMA_MULTIUSER_CACHE would do better, but it crashes Ollama 0.24.)
So while a new start is read, the slots to keep are made busy. A file lists their starts, for all who share the engine.
"""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from os.path import commonprefix
from pathlib import Path

import httpx2
from filelock import FileLock, Timeout

from agent_course.models.local import _engine
from agent_course.models.local._background import POLL_SECONDS
from agent_course.models.local.store import VERSION
from tool_runtime.files import write_text

PIECE_CHARS = 400  # A slow computer reads this much in several seconds.
SILENT_SECONDS = 10
_END_OF_TURN = "<|im_end|>"
_BUSY_TOKENS = 256
_COUNTING = {"const": list(range(_BUSY_TOKENS))}  # Held to this, a model cannot stop before it is cut off.


def start_of(prompt: str) -> str:
    """The system prompt and the tools."""
    return "".join(prompt.partition(_END_OF_TURN)[:2])


class PromptCache:
    def __init__(self, web: httpx2.AsyncClient, url: str, model: str) -> None:
        self._web, self._url, self._model = web, url, model

    @asynccontextmanager
    async def turn(self, prompt: str) -> AsyncIterator[None]:
        """Wait until the engine is free, and make room for this prompt."""
        async with _alone():
            start, kept = start_of(prompt), await self._kept()
            _save([])  # If this request is cut off, its slot stays busy for a while, and the list would be wrong.
            nearest = max(kept, key=lambda other: _shared(start, other), default="")
            shared = _shared(start, nearest)
            if shared == len(nearest) or shared > max(len(start), len(nearest)) / 2:
                others = [other for other in kept if other != nearest]
            else:
                others = kept[: _engine.SLOTS - 1]
                await self._read_apart_from(others, start[: shared + PIECE_CHARS])
            yield
            _save([start, *others])

    async def load(self) -> None:
        async with _alone():
            _save(await self._kept())
            await self._web.send(self._request("", 1))

    async def read_ahead(self, start: str) -> bool:
        """Read one more piece of this start. False once there is no more."""
        async with _alone():
            done = max((_shared(start, other) for other in await self._kept()), default=0)
        if done < len(start):
            async with self.turn(piece := start[: done + PIECE_CHARS]):
                (await self._web.send(self._request(piece, 1))).raise_for_status()
        return done + PIECE_CHARS < len(start)

    async def _read_apart_from(self, others: list[str], text: str) -> None:
        with suppress(httpx2.TransportError):  # The request itself will meet that failure, and deal with it.
            async with AsyncExitStack() as busy:
                for other in others:  # The reply's headers come with its first token.
                    reply = await self._web.send(self._request(other, _BUSY_TOKENS, format=_COUNTING), stream=True)
                    busy.push_async_callback(reply.aclose)
                await self._web.send(self._request(text, 1))

    def _request(self, prompt: str, tokens: int, **more: object) -> httpx2.Request:
        ask = {"model": self._model, "prompt": prompt, **_engine.AS_WRITTEN, **more}
        options = {"num_predict": tokens, "temperature": 0, "repeat_penalty": 1}
        return self._web.build_request(
            "POST", f"{self._url}/api/generate", content=json.dumps(ask | {"options": options})
        )

    async def _kept(self) -> list[str]:
        """The latest first. The engine forgets them when it unloads the model."""
        with suppress(OSError, ValueError, LookupError, TypeError, httpx2.TransportError):
            saved = json.loads(_list().read_bytes())
            loaded = (await self._web.get(f"{self._url}/api/ps")).json()["models"]
            if saved["version"] == VERSION and any(each["name"] == f"{self._model}:latest" for each in loaded):
                return list(saved["starts"])
        return []


@asynccontextmanager
async def _alone() -> AsyncIterator[None]:
    """Requests at the same time would take one another's slots, and a processor is no quicker with two.

    The lock only saves time, so nobody waits for a holder that has gone silent. A cell that is busy with one long
    calculation stops every other thread of its kernel, and so does a debugger.
    """
    lock, pulse = FileLock(_list().with_suffix(".lock"), thread_local=False), _list().with_suffix(".pulse")
    while not lock.is_locked:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            await asyncio.sleep(POLL_SECONDS)
            if not pulse.exists() or time.time() - pulse.stat().st_mtime > SILENT_SECONDS:
                break
    beating = asyncio.create_task(_beat(pulse)) if lock.is_locked else None
    try:
        yield
    finally:
        if beating:
            beating.cancel()
            lock.release()


async def _beat(pulse: Path) -> None:
    while True:
        pulse.touch()
        await asyncio.sleep(POLL_SECONDS)


def _shared(one: str, other: str) -> int:
    return len(commonprefix([one, other]))


def _list() -> Path:
    return _engine.log_file().with_name("prompts.json")


def _save(starts: list[str]) -> None:
    write_text(_list(), json.dumps({"version": VERSION, "starts": starts}), mode=0o600)
