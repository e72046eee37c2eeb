"""Put what a server sends into OpenAI's own form. Only the form changes.

Each repair comes from a server's documentation or bug tracker, and is tested on loopback, not against that server.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from uuid import uuid4

from agent_course.models._transports import Body

_THINK, _THOUGHT, _CALL = "<think>", "</think>", "<tool_call>"
_KEYS = {"arguments", "parameters", "type", "id"}  # What a call may hold besides its name.


def mend_completion(completion: Body, asked: Body) -> Body:
    for choice in completion["choices"]:
        message = choice["message"]
        _mend_calls(message, asked)
        if isinstance(text := message.get("content"), str):
            if _THOUGHT in text and _THINK not in text:  # The server's template wrote the opening tag.
                text = _THINK + text
            text, calls = _read(text, asked, is_whole=True)
            if calls and not message.get("tool_calls"):
                message["tool_calls"], choice["finish_reason"] = calls, _after_calls(choice)
            message["content"] = text
        for function in (call["function"] for call in message.get("tool_calls") or [] if call.get("function")):
            if mark := _mark(function.get("arguments") or "", bool(asked.get("stream"))):
                function["arguments"] += mark
    return completion


class StreamMender:
    """Holds back text until it is known to be neither a thought nor a tool call."""

    def __init__(self, asked: Body) -> None:
        self._asked, self._text, self._shown, self._has_calls = asked, "", 0, False
        self._arguments: dict[int, str] = defaultdict(str)

    def mend(self, chunk: Body) -> Body:
        for choice in chunk.get("choices") or []:
            if choice.get("index") or not isinstance(delta := choice.setdefault("delta", {}), dict):
                continue
            _mend_calls(delta, self._asked, is_first=not self._has_calls)
            self._has_calls |= bool(delta.get("tool_calls"))
            self._text += delta.get("content") or ""
            text, calls = _read(self._text, self._asked, is_whole=bool(choice.get("finish_reason")))
            delta["content"], self._shown = text[self._shown :], max(len(text), self._shown)
            if calls and not self._has_calls:
                delta["tool_calls"] = [{**call, "index": number} for number, call in enumerate(calls)]
                choice["finish_reason"], self._has_calls = _after_calls(choice), True
            for call in delta.get("tool_calls") or []:
                self._arguments[call.get("index", 0)] += (call.get("function") or {}).get("arguments") or ""
            for index in list(self._arguments) if choice.get("finish_reason") else ():
                if mark := _mark(self._arguments.pop(index), True):
                    ending = {"index": index, "function": {"arguments": mark}}
                    delta["tool_calls"] = [*(delta.get("tool_calls") or []), ending]
        return chunk

    def rest(self) -> str:
        """What is still held back by a stream that ended without saying so."""
        return _read(self._text, {}, is_whole=True)[0][self._shown :] if not self._has_calls else ""


def _after_calls(choice: Body) -> str:
    return "length" if choice.get("finish_reason") == "length" else "tool_calls"


def _mend_calls(message: Body, asked: Body, is_first: bool = True) -> None:
    if asked.get("tools") and (old := message.pop("function_call", None)) and not message.get("tool_calls"):
        message["tool_calls"] = [{**(_call(old) if is_first else {"function": old}), "index": 0}]
    for call in message.get("tool_calls") or []:
        if not isinstance((function := call.get("function") or {}).get("arguments"), str | None):
            function["arguments"] = json.dumps(function["arguments"], ensure_ascii=False)


def _call(function: Body) -> Body:
    return {"id": f"call_{uuid4().hex[:12]}", "type": "function", "function": function}


def _read(text: str, asked: Body, is_whole: bool) -> tuple[str, list[Body]]:
    """As much of the text as is surely meant for the user, and the tool calls that were written out in it."""
    start = text.lstrip()
    if start.startswith(_THINK):
        text = start = start.partition(_THOUGHT)[2].lstrip()
    elif _THINK.startswith(start) and not is_whole:
        return "", []
    names = [tool.get("function", {}).get("name") for tool in asked.get("tools") or []]
    if not names or asked.get("tool_choice") == "none":
        return text, []
    said, *written = text.split(_CALL)
    if not is_whole:
        might_be_json = start.startswith(("{", "[", "```")) or "```".startswith(start)
        begun = next((_CALL[:size] for size in range(len(_CALL), 0, -1) if said.endswith(_CALL[:size])), "")
        return "" if might_be_json else said.removesuffix(begun), []
    if written:
        return said, [_call(_function(each.partition("</tool_call>")[0].strip())) for each in written]
    with suppress(ValueError, TypeError, RecursionError):
        data = json.loads(re.sub(r"^```\w*|```$", "", text.strip()))
        calls = data if isinstance(data, list) else [data]
        if calls and all(
            isinstance(c, dict) and c.get("name") in names and c.keys() - {"name"} <= _KEYS for c in calls
        ):
            return "", [_call(_function(json.dumps(each))) for each in calls]
    return text, []


def _function(written: str) -> Body:
    """One that cannot be read is still a call, so that the model is told what was wrong with it."""
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        data = json.loads(written)
        arguments = data.get("arguments", data.get("parameters", {}))
        text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
        return {"name": str(data["name"]), "arguments": text}
    name = re.search(r'"name":\s*"([^"]+)"', written)
    return {"name": name[1] if name else "unnamed", "arguments": f"{written} (not JSON)"}


def _mark(arguments: str, is_streamed: bool) -> str:
    """What keeps faulty arguments a faulty call, which an agent can send back to the model.

    LangChain raises on JSON that is no object. In a stream it closes half-written JSON by itself, so a tool would run
    on {"b": 3 in place of {"b": 34}. It gives up only at a bracket that closes nothing, outside any string.
    """
    try:
        return "" if isinstance(json.loads(arguments or "{}", strict=False) or {}, dict) else " (not a JSON object)"
    except (ValueError, RecursionError):
        brackets = "]" * (arguments.count("[") + 1)
        return f' (not JSON {brackets}"{brackets})' * is_streamed


def with_readable_calls(messages: list[Body]) -> Iterator[Body]:
    """llama.cpp and vLLM refuse a history that holds arguments that are not JSON, and OpenAI a call with no answer."""
    answered = {message.get("tool_call_id") for message in messages}
    for message in messages:
        calls = [call for call in message.get("tool_calls") or [] if _mark(call["function"]["arguments"], True)]
        for call in calls:
            call["function"]["arguments"] = "{}"
        yield message
        for call in (call for call in calls if call["id"] not in answered):
            yield {"role": "tool", "tool_call_id": call["id"], "content": "Error: the arguments were not valid JSON."}
