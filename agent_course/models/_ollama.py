"""Make up for two things that Ollama does silently."""

import json
import re
from collections.abc import Generator

import httpx2

from agent_course.models._conversation import text_of
from agent_course.models._transports import (
    Body,
    Exchange,
    Layer,
    Transport,
    _json_object,
    _respond,
    unstreamed,
    with_body,
)

BYTES_PER_TOKEN = 4  # In English. A token is never less than one byte.
TEMPLATE_BYTES = 500  # What a model's template may add.
_PICTURE = re.compile(r";base64,[\w+/=]+")


class Ollama(Layer):
    """It ignores `max_completion_tokens`, and drops the start of a request that does not fit its context."""

    def __init__(self, inner: Transport, name: str) -> None:
        super().__init__(inner)
        self._names = (name.lower(), f"{name.lower()}:latest")
        self._size = 2048  # The smallest context, until Ollama has said. Only a loaded model has one.

    def exchange(self, request: httpx2.Request) -> Exchange:
        body = _json_object(request.content)
        body = {"max_tokens" if name == "max_completion_tokens" else name: value for name, value in body.items()}
        if _bytes(body) + TEMPLATE_BYTES < self._size:
            return (yield with_body(request, body))
        response = yield unstreamed(request, body)  # No word of a reply to half a request may be shown.
        if not response.is_success:
            return response
        if (yield from self._was_cut(request, body, completion := _json_object(response.content))):
            message = f"Ollama holds {self._size:,} tokens, and dropped the rest unread."
            return httpx2.Response(400, json={"error": {"message": message, "code": "context_length_exceeded"}})
        return _respond(completion, body)

    def _was_cut(
        self, request: httpx2.Request, body: Body, completion: Body
    ) -> Generator[httpx2.Request, httpx2.Response, bool]:
        loaded = yield httpx2.Request("GET", request.url.join("../../api/ps"), extensions=request.extensions)
        sizes = {
            each["name"].lower(): each.get("context_length")
            for each in _json_object(loaded.content).get("models") or []
        }
        if not (size := next(filter(None, map(sizes.get, self._names)), 0)):  # A model in the cloud refuses by itself.
            return False
        self._size, used = size, completion.get("usage") or {}
        if used.get("prompt_tokens", 0) + used.get("completion_tokens", 0) >= size:
            return True
        if _bytes(body) + TEMPLATE_BYTES < size:
            return False
        # It drops whole messages from a conversation, and counts only the rest. Its own API can be told not to.
        if len(body["messages"]) > 1:
            url = request.url.join("../../api/chat")
            trial = yield httpx2.Request("POST", url, json=_uncut(body), extensions=request.extensions)
            if not trial.is_success and "context" in trial.text:
                return True
        return _bytes(body) // BYTES_PER_TOKEN > max(size, 2 * used.get("prompt_tokens", 0))


def _bytes(body: Body) -> int:
    """Without any pictures."""
    text = json.dumps([body.get("messages"), body.get("tools")], ensure_ascii=False, separators=(",", ":"))
    return len(_PICTURE.sub("", text).encode("utf-8", "replace"))


def _uncut(body: Body) -> Body:
    """The same request in Ollama's own form, for one token. It has just read the prompt, so this is quick."""
    messages = [
        {
            "role": each["role"],
            "content": _PICTURE.sub("", text_of(each)),
            "tool_calls": [
                {"function": call["function"] | {"arguments": _json_object(call["function"]["arguments"])}}
                for call in each.get("tool_calls") or []
            ],
        }
        for each in body["messages"]
    ]
    fixed = {"stream": False, "think": False, "truncate": False, "options": {"num_predict": 1}}
    return {"model": body["model"], "messages": messages, "tools": body.get("tools"), **fixed}
