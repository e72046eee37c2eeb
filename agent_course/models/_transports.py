"""What lies under ChatOpenAI: a far end that answers, inside layers that each change one thing."""

import json
from collections.abc import Callable, Generator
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


Exchange = Generator[httpx2.Request, httpx2.Response, httpx2.Response]


class Layer(Transport):
    """A far end inside one change. `exchange` is written once for both clients, as httpx's own Auth is.

    It yields each request, is sent the response, and returns the one to pass on. All but a stream has been read.
    """

    def __init__(self, inner: Transport) -> None:
        self._inner = inner

    def exchange(self, request: httpx2.Request) -> Exchange:
        raise NotImplementedError

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        request.read()
        steps, responses = self.exchange(request), []
        try:
            request = next(steps)
            while True:
                responses.append(response := self._inner.handle_request(request))
                if not is_stream(request, response):
                    response.read()
                request = steps.send(response)
        except StopIteration as end:
            for unused in (each for each in responses if each is not end.value):
                unused.close()
            return end.value

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        await request.aread()
        steps, responses = self.exchange(request), []
        try:
            request = next(steps)
            while True:
                responses.append(response := await self._inner.handle_async_request(request))
                if not is_stream(request, response):
                    await response.aread()
                request = steps.send(response)
        except StopIteration as end:
            for unused in (each for each in responses if each is not end.value):
                await unused.aclose()
            return end.value


class CutAtStop(Layer):
    """Newer models refuse `stop`, which text ReAct agents rely on. So ask unstreamed, and cut here."""

    def exchange(self, request: httpx2.Request) -> Exchange:
        if "stop" not in (body := _json_object(request.content)):
            return (yield request)
        return _cut((yield unstreamed(request, body)), body)


def is_stream(request: httpx2.Request, response: httpx2.Response) -> bool:
    sent = response.is_success and "event-stream" in response.headers.get("content-type", "")
    return sent and bool(_json_object(request.content).get("stream"))


def _json_object(content: bytes | str) -> Body:
    try:
        body = json.loads(content)
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}


def _respond(completion: Body, asked: Body) -> httpx2.Response:
    """A completion in the form that was asked for: whole, or as a stream of events."""
    if not asked.get("stream"):
        return httpx2.Response(200, content=json.dumps(completion), headers={"content-type": "application/json"})
    include_usage = bool((asked.get("stream_options") or {}).get("include_usage"))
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
