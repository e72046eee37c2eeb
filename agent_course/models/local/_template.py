"""Write a chat request out as the one text that the model continues.

The start of the text never changes within a conversation, so the engine reads each part of it only once.
"""

import json
import re
from itertools import groupby
from typing import Any

from agent_course.models._conversation import text_of
from agent_course.models._transports import Body

NO_TOOL = "no_tool"
CALL_START, CALL_END = '<tool_call>\n{"name": "', "}\n</tool_call>"

# What each family of models was trained to see when it is not to think aloud: its header, and the start of its turn.
_FAMILIES = {
    "smollm3": ("## Metadata\n\nReasoning Mode: /no_think\n\n## Custom Instructions\n\n", "<think>\n\n</think>\n"),
    "qwen3": ("", "<think>\n\n</think>\n\n"),
}
_SYSTEM = "You are a helpful assistant."
_SYSTEM_WITH_TOOLS = f"{_SYSTEM} Use a tool for every fact or calculation. Then answer briefly."
_TOOLS = """### Tools

You may call one or more functions to assist with the user query.
You are provided with function signatures within <tools></tools> XML tags:

<tools>
{tools}
</tools>

For each function call, return a json object with function name and arguments within <tool_call></tool_call> XML tags:
<tool_call>
{{"name": <function-name>, "arguments": <args-json-object>}}
</tool_call>"""
_WAY_OUT = {
    "name": NO_TOOL,
    "description": "Reply to the user. Use it for greetings and chat, when no other function fits, "
    "or when you have all the results that you need.",
    "parameters": {},
}
_MARKER = re.compile(r"<(?=\|\w+\|>|/?(?:think|tool_call|tool_response)>)")


class Template:
    def __init__(self, family: str) -> None:
        self._header, self._opening = _FAMILIES.get(family, ("", ""))

    def prompt(self, messages: list[Body], tools: list[Body] | None = None, note: str = "") -> str:
        """The conversation, up to the start of the model's turn. `note` is added to what the user last sent."""
        instructions = [inert(text_of(each)) for each in messages if each["role"] in ("system", "developer")]
        system = instructions or [_SYSTEM_WITH_TOOLS if tools else _SYSTEM]
        if tools:
            listed = "\n".join(inert(as_json(_signature(tool))) for tool in tools)
            system.append(_TOOLS.format(tools=listed))
        turns = [("system", self._header + "\n\n".join(system))]
        spoken = (each for each in messages if each["role"] not in ("system", "developer"))
        for is_model, group in groupby(spoken, lambda each: each["role"] == "assistant"):
            text = "\n".join(map(_written, group))
            turns.append(("assistant", self._opening + text) if is_model else ("user", text))
        if note:
            role, text = turns.pop()
            turns.append((role, f"{text}\n\n{inert(note)}"))
        past = "".join(f"<|im_start|>{role}\n{text}<|im_end|>\n" for role, text in turns)
        return f"{past}<|im_start|>assistant\n{self._opening}"


def with_way_out(tools: list[Body]) -> list[Body]:
    return [*tools, _WAY_OUT]


def inert(text: str) -> str:
    """Text in which nothing is read as the end of a turn or of a result. A zero-width space breaks each marker."""
    return _MARKER.sub("<\u200b", text)


def call_start(name: str) -> str:
    return f'{CALL_START}{inert(name)}", "arguments": '


def _written(message: Body) -> str:
    text = inert(text_of(message))
    if message["role"] in ("tool", "function"):
        return f"<tool_response>\n{text}\n</tool_response>"
    functions = [call["function"] for call in message.get("tool_calls") or []]
    calls = [call_start(each["name"]) + inert(each["arguments"]) + CALL_END for each in functions]
    return "\n".join(filter(None, [text, *calls]))


def _signature(tool: Body) -> Body:
    """A tool's label in few tokens, since a processor reads only some tens of them a second."""
    schema = tool.get("parameters") or {}
    parameters = {name: value for name, value in schema.items() if name not in ("type", "title", "description")}
    parameters["properties"] = {name: _plain(value) for name, value in schema.get("properties", {}).items()}
    description = " ".join((tool.get("description") or "").split())
    return {"name": tool["name"], "description": description, "parameters": parameters}


def _plain(argument: Body) -> Body:
    """Shown a default of null, a small model sends it although the question gives a value.

    A list keeps its default, without which the model makes up items.
    """
    kinds = [kind for kind in argument.get("anyOf", []) if kind != {"type": "null"}]
    if len(kinds) != 1 or kinds[0].get("type", "array") == "array" or argument.get("default", "") is not None:
        return argument
    rest = {name: value for name, value in argument.items() if name not in ("anyOf", "default")}
    return {**kinds[0], "type": [kinds[0]["type"], "null"], **rest}


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
