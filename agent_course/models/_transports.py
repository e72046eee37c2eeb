"""What lies under ChatOpenAI: a far end that answers, inside layers that each change one thing."""

import json
from collections.abc import Callable
from typing import Any

import httpx2

from agent_course.models._chunks import as_chunks

Body = dict[str, Any]


class Transport(httpx2.BaseTransport, httpx2.AsyncBaseTransport):
    """Serves both the sync and the async client."""


class InProcess(Transport):
    """A far end that is a function from a request body to a completion. It opens no socket."""

    def __init__(self, answer: Callable[[Body], Body]) -> None:
        self._answer = answer

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        body = json.loads(request.read())
        return _respond(self._answer(body), body)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        await request.aread()
        return self.handle_request(request)


class CutAtStop(Transport):
    """Newer models refuse `stop`, which text ReAct agents rely on. So ask unstreamed, and cut here."""

    def __init__(self, inner: Transport) -> None:
        self._inner = inner

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        body = _json_object(request.read())
        if "stop" not in body:
            return self._inner.handle_request(request)
        response = self._inner.handle_request(unstreamed(request, body))
        response.read()
        return _cut(response, body)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        body = _json_object(await request.aread())
        if "stop" not in body:
            return await self._inner.handle_async_request(request)
        response = await self._inner.handle_async_request(unstreamed(request, body))
        await response.aread()
        return _cut(response, body)


def _json_object(content: bytes) -> Body:
    try:
        body = json.loads(content)
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}


def _respond(completion: Body, asked: Body) -> httpx2.Response:
    """A completion in the form that was asked for: whole, or as a stream of events."""
    if not asked.get("stream"):
        return httpx2.Response(200, content=json.dumps(completion), headers={"content-type": "application/json"})
    include_usage = bool((asked.get("stream_options") or {}).get("include_usage") and completion.get("usage"))
    events = [*map(json.dumps, as_chunks(completion, include_usage)), "[DONE]"]
    content = "".join(f"data: {event}\n\n" for event in events)
    return httpx2.Response(200, content=content, headers={"content-type": "text/event-stream"})


def unstreamed(request: httpx2.Request, body: Body) -> httpx2.Request:
    return with_body(request, {name: value for name, value in body.items() if name not in ("stream", "stream_options")})


def with_body(request: httpx2.Request, body: Body) -> httpx2.Request:
    headers = {name: value for name, value in request.headers.items() if name != "content-length"}
    return httpx2.Request(request.method, request.url, headers=headers, json=body, extensions=request.extensions)


def _cut(response: httpx2.Response, asked: Body) -> httpx2.Response:
    if not response.is_success:
        return response
    completion = _json_object(response.content)
    stops = [asked["stop"]] if isinstance(asked["stop"], str) else asked["stop"] or []
    for choice in completion["choices"]:
        text = choice["message"].get("content")
        if isinstance(text, str) and (found := [text.index(stop) for stop in stops if stop and stop in text]):
            choice["message"]["content"] = text[: min(found)]
            if not choice["message"].get("tool_calls"):
                choice["finish_reason"] = "stop"
    return _respond(completion, asked)
