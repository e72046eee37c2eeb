"""Turn a whole chat completion into a stream."""

import re
from collections.abc import Iterator
from typing import Any

_HEAD = ("id", "created", "model", "system_fingerprint")


def as_chunks(completion: dict[str, Any], include_usage: bool = False) -> Iterator[dict[str, Any]]:
    """Any completion as the chunks of a stream: its text word by word, then its tool calls."""
    head = {
        "object": "chat.completion.chunk",
        **{key: completion[key] for key in _HEAD if completion.get(key) is not None},
    }
    for index, choice in enumerate(completion["choices"]):
        message = choice["message"]
        deltas: list[dict[str, Any]] = [{"role": "assistant", "content": ""}]
        deltas += [{"content": word} for word in re.findall(r"\S+\s*|\s+", message.get("content") or "")]
        deltas += [{name: message[name]} for name in ("refusal", "reasoning_content") if message.get(name)]
        deltas += [{"tool_calls": [{**call, "index": n}]} for n, call in enumerate(message.get("tool_calls") or [])]
        for delta in [*deltas, {}]:
            reason = None if delta else choice.get("finish_reason")
            yield {**head, "choices": [{"index": index, "delta": delta, "finish_reason": reason}]}
    if include_usage and completion.get("usage"):
        yield {**head, "choices": [], "usage": completion["usage"]}
