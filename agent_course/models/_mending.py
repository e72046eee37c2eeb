"""Put what a server sends into OpenAI's own form. Only the form changes. docs/models.md lists each repair."""

import json
import re
from contextlib import suppress
from uuid import uuid4

from agent_course.models._conversation import read_conversation
from agent_course.models._transports import Body

_THINK, _THOUGHT, _CALL = "<think>", "</think>", "<tool_call>"
_KEYS = {"arguments", "parameters", "type", "id"}  # What a call may hold besides its name.
_ACTION = re.compile(r"(?m)^[ \t]*Action:[ \t]*(.*)$")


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
            message["content"] = _react(text, asked)
    return completion


class StreamMender:
    """Holds back text until it is known to be neither a thought nor a tool call, and token counts until the end."""

    def __init__(self, asked: Body) -> None:
        self._asked, self._text, self._shown, self._has_calls = asked, "", 0, False
        self._counts: Body = {}

    def mend(self, chunk: Body) -> Body:
        if usage := chunk.get("usage"):  # Gemini repeats its running totals, which LangChain would add up.
            now = {name: count for name, count in usage.items() if isinstance(count, int)}
            chunk["usage"] = usage | {name: count - self._counts.get(name, 0) for name, count in now.items()}
            self._counts |= now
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


def _react(text: str, asked: Body) -> str:
    """A classic agent's parser refuses a reply that any reader would understand, and the model repeats it for ever."""
    prompt = json.dumps(asked.get("messages"))
    if asked.get("tools") or not text.strip() or "Final Answer:" not in prompt:
        return text
    if not (names := read_conversation(asked).tools):
        return text
    text = re.sub(r"(?m)^[ \t]*\*\*(Thought|Action|Action Input|Observation|Final Answer)(:\*\*|\*\*:)", r"\1:", text)
    if "Action Input:" in prompt and (action := _ACTION.search(text)):
        if len(meant := _named(action[1], names)) == 1:
            rest = text[action.end() :].partition("Final Answer:")[0]  # It cannot know the answer before the result.
            rest = rest if "Action Input:" in rest else "\nAction Input: "
            return f"{text[: action.start()]}Action: {meant[0]}{rest}"
        return text
    is_plain = not re.search(r"Final Answer|Action|```", text) and not _named(text, names)
    return f"Final Answer: {text.strip().removeprefix('Thought:').strip()}" if is_plain else text


def _named(text: str, names: list[str]) -> list[str]:
    if text.strip() in names:
        return [text.strip()]
    return [name for name in names if re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", text)]
