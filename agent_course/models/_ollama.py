"""Make up for two things that Ollama does silently."""

import json
import re

import httpx2

from agent_course.models._transports import Exchange, Layer, Transport, _json_object, with_body

BYTES_PER_TOKEN = 4
SMALLEST_CONTEXT = 2048  # Ollama is not asked about a request shorter than this.


class Ollama(Layer):
    """It ignores `max_completion_tokens`, and drops the start of a request that does not fit its context."""

    def __init__(self, inner: Transport, name: str) -> None:
        super().__init__(inner)
        self._names = (name.lower(), f"{name.lower()}:latest")

    def exchange(self, request: httpx2.Request) -> Exchange:
        response = yield _with_max_tokens(request)
        # Asked afterwards, because only a loaded model has a context size.
        if response.is_success and (tokens := _tokens(request)) > SMALLEST_CONTEXT:
            loaded = yield _ask_what_is_loaded(request)
            return self._overflow(tokens, loaded.content) or response
        return response

    def _overflow(self, tokens: int, loaded: bytes) -> httpx2.Response | None:
        for model in _json_object(loaded).get("models") or []:
            if model.get("name", "").lower() in self._names and 0 < (size := model.get("context_length", 0)) < tokens:
                message = f"The request is about {tokens:,} tokens. Ollama holds {size:,}, and dropped the rest unread."
                return httpx2.Response(400, json={"error": {"message": message, "code": "context_length_exceeded"}})
        return None


def _with_max_tokens(request: httpx2.Request) -> httpx2.Request:
    body = _json_object(request.content)
    if "max_completion_tokens" not in body:
        return request
    body["max_tokens"] = body.pop("max_completion_tokens")
    return with_body(request, body)


def _tokens(request: httpx2.Request) -> int:
    """An estimate, without any pictures."""
    body = _json_object(request.content)
    text = json.dumps([body.get("messages"), body.get("tools")], ensure_ascii=False, separators=(",", ":"))
    return len(re.sub(r";base64,[\w+/=]+", "", text).encode("utf-8", "replace")) // BYTES_PER_TOKEN


def _ask_what_is_loaded(request: httpx2.Request) -> httpx2.Request:
    return httpx2.Request("GET", request.url.join("../../api/ps"), extensions=request.extensions)
