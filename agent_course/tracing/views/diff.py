"""What is new in a prompt since the same agent's last one."""

from collections.abc import Iterator
from os.path import commonprefix
from typing import Any

from agent_course.tracing._steps import ModelCall, Step, ToolCall
from agent_course.tracing.views.story import plain


def words(message: dict[str, Any]) -> str:
    extras = [f"{key}: {plain(message[key])}" for key in ("function_call", "refusal") if key in message]
    calls = [f"asks for {c['name']} {plain(c['arguments'])} (id {c['id']})" for c in message.get("tool_calls", [])]
    return "\n".join(filter(None, [plain(message["content"]), *extras, *calls])) or "(empty)"


def earlier_calls(steps: list[Step]) -> dict[ModelCall, ModelCall]:
    """For each model call, the same agent's call before it. An agent inside a tool starts afresh at each use."""
    found: dict[ModelCall, ModelCall] = {}
    seen: list[ModelCall] = []
    for call in _calls(steps):
        if isinstance(call, ToolCall):
            found |= earlier_calls(call.steps)
        elif call.messages:
            if before := next((other for other in reversed(seen) if _same_agent(other, call)), None):
                found[call] = before
            seen.append(call)
    return found


def changes(call: ModelCall, before: ModelCall | None) -> Iterator[tuple[dict[str, Any], str, str, str]]:
    """Each message sent, with its text in three parts: as before, new, and as before."""
    left = list(before.messages if before else call.messages)
    for message in call.messages:
        text = words(message)
        if message in left:  # Those ahead of it have been dropped from the prompt.
            del left[: left.index(message) + 1]
            yield message, text, "", ""
        elif left and left[0].role == message.role and (parts := _grown(words(left[0]), text)):
            del left[0]
            yield message, *parts
        else:
            yield message, "", text, ""


def _calls(steps: list[Step]) -> Iterator[ModelCall | ToolCall]:
    for step in steps:
        yield from [step] if isinstance(step, ModelCall | ToolCall) else _calls(step.steps)


def _same_agent(old: ModelCall, new: ModelCall) -> bool:
    """It opens the prompt in the same way, or is the same node with the same tools and a shortened history."""
    if old.messages[0] == new.messages[0] or (
        new.node and new.tools and (old.node, old.tools) == (new.node, new.tools)
    ):
        return True
    return old.node == new.node and bool(_grown(words(old.messages[0]), words(new.messages[0])))


def _grown(old: str, new: str) -> tuple[str, str, str] | None:
    """Split `new` round what changed, if it keeps most of `old`. A text agent's prompt is one message that grows."""
    start = len(old) if new.startswith(old) else len(commonprefix([old, new]))
    end = len(commonprefix([old[start:][::-1], new[start:][::-1]]))
    if start + end < 0.8 * len(old):
        return None
    return new[:start], new[start : len(new) - end], new[len(new) - end :]
