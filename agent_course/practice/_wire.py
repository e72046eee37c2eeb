"""Replies in the chat-completions format, whole or as a stream."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence

from agent_course.practice._records import Call, Json

CHARACTERS_PER_TOKEN = 4  # There is no tokeniser, so token counts are estimates.


def completion(request: Json, text: str | None = None, calls: Sequence[Call] = (), refusal: str | None = None) -> Json:
    """Wrap a reply. Its ids come from the request, so the same request always gets the same bytes."""
    sent = json.dumps([request.get("messages"), request.get("tools")], sort_keys=True)
    digest = hashlib.sha256(sent.encode()).hexdigest()[:12]
    message: Json = {"role": "assistant", "content": text, "refusal": refusal}
    if calls:
        message["tool_calls"] = [
            {
                "id": f"call_{digest}_{index}",
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)},
            }
            for index, call in enumerate(calls)
        ]
    written = (text or refusal or "") + "".join(call.name + json.dumps(call.arguments) for call in calls)
    read, wrote = (1 + len(part) // CHARACTERS_PER_TOKEN for part in (sent, written))
    return {
        "id": f"chatcmpl-{digest}",
        "object": "chat.completion",
        "created": 0,
        "model": "practice",
        "choices": [
            {"index": 0, "message": message, "logprobs": None, "finish_reason": "tool_calls" if calls else "stop"}
        ],
        "usage": {"prompt_tokens": read, "completion_tokens": wrote, "total_tokens": read + wrote},
    }


def as_chunks(completion: Json, include_usage: bool = False) -> Iterator[Json]:
    """Any completion as the chunks of a stream: its text word by word, then its tool calls."""
    head = {"object": "chat.completion.chunk", **{key: completion.get(key) for key in ("id", "created", "model")}}
    for index, choice in enumerate(completion["choices"]):
        message = choice["message"]
        deltas: list[Json] = [{"role": "assistant", "content": ""}]
        deltas += [{"content": word} for word in re.findall(r"\S+\s*|\s+", message.get("content") or "")]
        deltas += [{"refusal": message["refusal"]}] if message.get("refusal") else []
        deltas += [{"tool_calls": [{**call, "index": n}]} for n, call in enumerate(message.get("tool_calls") or [])]
        for delta in [*deltas, {}]:
            reason = None if delta else choice.get("finish_reason")
            yield {**head, "choices": [{"index": index, "delta": delta, "finish_reason": reason}]}
    if include_usage and completion.get("usage"):
        yield {**head, "choices": [], "usage": completion["usage"]}
