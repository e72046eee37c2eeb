"""The local model as a server: a chat request comes in, and the engine is asked to continue texts."""

import asyncio
import json
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from contextlib import aclosing, nullcontext
from typing import Any
from uuid import uuid4

import httpx2
from openai import OpenAIError

from agent_course.models._transports import Body, Transport, _json_object
from agent_course.models.local import _engine, _shared, _steering, transcripts
from agent_course.models.local._background import POLL_SECONDS, in_background, in_background_async, in_turn
from agent_course.models.local._prompt_cache import PromptCache, start_of
from agent_course.models.local._wait import Wait
from agent_course.models.local._writer import Writer
from agent_course.models.local.store import NAMESPACE, LocalError, key_of
from agent_course.notebook import live
from agent_course.settings import ModelChoice

CONNECT_SECONDS = 15
MAX_REQUEST_BYTES = 500_000  # Far past the context, so it is refused without being read.


class NotStarted(LocalError, OpenAIError):
    """The OpenAI client lets its own kind of error through. Any other would become "Connection error"."""


class _Refused(Exception):
    def __init__(self, status: int, message: object) -> None:
        self.status, self.body = status, {"error": {"message": str(message)}}


class Local(Transport):
    _claim = object()  # Of the latest request, or of the latest reading ahead.

    def __init__(self, choice: ModelChoice) -> None:
        self._choice, self._model = choice, NAMESPACE + key_of(choice._file)
        self._url, self._family = choice._url, ""

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        parts = in_background(in_turn(self._response(request, _json_object(request.read()))))
        return httpx2.Response(**next(parts), stream=_Content(parts))

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        parts = in_background_async(in_turn(self._response(request, _json_object(await request.aread()))))
        return httpx2.Response(**await anext(parts), stream=_Content(parts))

    @staticmethod
    def claim() -> Callable[[], bool]:
        """End any reading ahead after its present piece. The result tells whether nothing has come since."""
        Local._claim = claim = object()
        return lambda: Local._claim is claim

    async def read_ahead(self, request: Body | None, is_wanted: Callable[[], bool]) -> None:
        """Load the model, and read the system prompt and the tools of a request that may come."""
        async with httpx2.AsyncClient(timeout=None, trust_env=False) as web:
            await self._connect(web)
            cache = PromptCache(web, self._url, self._model)
            if request is None:
                return await cache.load()
            start = start_of(_steering.first_prompt(request, self._family))
            while is_wanted() and await cache.read_ahead(start):
                await asyncio.sleep(2 * POLL_SECONDS)  # Another notebook may be waiting.

    async def _response(self, request: httpx2.Request, body: Body) -> AsyncGenerator[Any, None]:
        """The status and headers, and then the bytes. The status waits for the first chunk, as most failures do."""
        is_streaming = False
        try:
            async with aclosing(self._chunks(request, body)) as chunks:
                if body.get("stream"):
                    async for chunk in chunks:
                        if not is_streaming:
                            is_streaming = True
                            yield {"status_code": 200, "headers": {"content-type": "text/event-stream"}}
                        yield _event(chunk)
                    return
                status, whole = 200, _joined([chunk async for chunk in chunks])
        except _Refused as refusal:
            status, whole = refusal.status, refusal.body
        if not is_streaming:
            yield {"status_code": status, "headers": {"content-type": "application/json"}}
        yield _event(whole) if is_streaming else json.dumps(whole).encode()

    async def _chunks(self, request: httpx2.Request, body: Body) -> AsyncGenerator[Body, None]:
        """The reply as the chunks of a stream."""
        _check(request, body)
        self.claim()
        head = {"id": f"chatcmpl-{uuid4().hex}", "created": int(time.time()), "model": self._choice.name}

        def chunk(delta: Body, finish: str | None = None) -> Body:
            choice = {"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": finish}
            return {**head, "object": "chat.completion.chunk", "choices": [choice]}

        wait, shell, calls = Wait(self._choice.name), live.notebook(), 0
        timeout = httpx2.Timeout(request.extensions.get("timeout", {}).get("read"), connect=CONNECT_SECONDS)
        with live.showing(shell, wait.html) if shell else nullcontext():
            async with httpx2.AsyncClient(timeout=timeout, **_shared.route(self._choice)) as web:
                if not self._family or self._url != (self._choice._url or _engine.current()):
                    await self._connect(web)
                writer = Writer(lambda ask: self._generate(web, ask, wait), self._family, body)
                async for piece in _steering.reply(body, writer):
                    if isinstance(piece, str):
                        yield chunk({"content": piece})
                    else:
                        call = {"index": calls, "id": f"call_{uuid4().hex[:12]}", "type": "function", "function": piece}
                        calls += 1
                        yield chunk({"tool_calls": [call]})
        read, written = writer.tokens_read, writer.tokens_written
        usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
        finish = "length" if writer.cut_short else "tool_calls" if calls else "stop"
        yield chunk({}, finish) | {"usage": usage, "system_fingerprint": transcripts.keep(wait.transcript)}

    async def _connect(self, web: httpx2.AsyncClient) -> None:
        try:
            self._url = self._choice._url or await asyncio.to_thread(_engine.address, self._choice._file)
        except LocalError as error:
            raise NotStarted(str(error)) from None
        listed = _json_object((await _succeeded(await web.get(f"{self._url}/api/tags"))).content).get("models") or []
        families = (each["details"]["family"] for each in listed if each["name"] == f"{self._model}:latest")
        self._family = next(families, "unknown")

    async def _generate(self, web: httpx2.AsyncClient, ask: Body, wait: Wait) -> AsyncIterator[Body]:
        """An engine of our own that has died is started again, unless it had begun to write."""
        ask = {**ask, "model": self._model, **_engine.AS_WRITTEN}
        begun = False
        try:
            async for event in self._events(web, ask, wait):
                begun = True
                yield event
        except (httpx2.NetworkError, httpx2.RemoteProtocolError, _Refused) as error:
            if begun or self._choice._url or getattr(error, "status", 500) == 400:
                raise
            await self._connect(web)
            async for event in self._events(web, ask, wait):
                yield event

    async def _events(self, web: httpx2.AsyncClient, ask: Body, wait: Wait) -> AsyncIterator[Body]:
        event: Body = {}
        wait.begin(ask["prompt"])
        # A class's engine keeps its own prompts, and its own queue.
        turn = nullcontext() if self._choice._url else PromptCache(web, self._url, self._model).turn(ask["prompt"])
        async with turn, web.stream("POST", f"{self._url}/api/generate", content=_encoded(ask)) as response:
            async for line in _lines(await _succeeded(response)):
                if "error" in (event := _json_object(line)):
                    raise _Refused(500, event["error"])
                wait.add(event.get("response", ""))
                yield event
        # Ollama ends without a word when it has written one token thirty times, or when the model's process dies.
        if not event.get("done"):
            raise _Refused(500, "The engine broke off before the reply was complete.")


class _Content(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    """Closing the response closes the generator, and so stops the engine's work."""

    def __init__(self, rest: Any) -> None:
        self._rest = rest

    def __iter__(self) -> Iterator[bytes]:
        return self._rest

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._rest

    def close(self) -> None:
        self._rest.close()

    async def aclose(self) -> None:
        await self._rest.aclose()


def _check(request: httpx2.Request, body: Body) -> None:
    parts = [part for each in body["messages"] if isinstance(each.get("content"), list) for part in each["content"]]
    if any(isinstance(part, dict) and part.get("type") != "text" for part in parts):
        raise _Refused(400, "The local model reads only text, not pictures, sound or files.")
    if body.get("n", 1) != 1 or "functions" in body:
        raise _Refused(400, "The local model gives one reply at a time, and takes `tools`, not the older `functions`.")
    if len(request.content) > MAX_REQUEST_BYTES:
        raise _Refused(400, f"The request is far past the context length of {_engine.CONTEXT_TOKENS:,} tokens.")


async def _succeeded(response: httpx2.Response) -> httpx2.Response:
    if not response.is_success:
        await response.aread()
        raise _Refused(response.status_code, _json_object(response.content).get("error") or response.text)
    return response


async def _lines(response: httpx2.Response) -> AsyncIterator[bytes]:
    """Split at newlines alone. httpx would also split at characters that a reply may hold."""
    rest = b""
    async for piece in response.aiter_bytes():
        *lines, rest = (rest + piece).split(b"\n")
        for line in lines:
            yield line


def _encoded(ask: Body) -> bytes:
    return json.dumps({name: value for name, value in ask.items() if value is not None}).encode()


def _event(chunk: Body) -> bytes:
    return f"data: {json.dumps(chunk)}\n\n".encode()


def _joined(chunks: list[Body]) -> Body:
    last, deltas = chunks[-1], [chunk["choices"][0]["delta"] for chunk in chunks]
    calls = [call for delta in deltas for call in delta.get("tool_calls", [])]
    message: Body = {"role": "assistant", "content": "".join(delta.get("content", "") for delta in deltas)}
    if calls:
        message |= {"content": None, "tool_calls": [{n: v for n, v in call.items() if n != "index"} for call in calls]}
    choice = {"index": 0, "message": message, "finish_reason": last["choices"][0]["finish_reason"]}
    return {**last, "object": "chat.completion", "choices": [choice]}
