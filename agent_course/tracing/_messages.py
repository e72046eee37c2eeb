"""Read LangChain's messages, wherever a graph keeps them."""

from typing import Any

from langchain_core.messages import BaseMessage
from langgraph.types import Command

_ROLES = {"human": "user", "ai": "assistant", "AIMessageChunk": "assistant"}


def messages_in(value: Any) -> list[BaseMessage]:
    """The messages in a graph's state, or in a node's update to it."""
    if isinstance(value, BaseMessage):
        return [value]
    if isinstance(value, Command):
        return messages_in(value.update)
    if isinstance(value, list | tuple):
        return [message for item in value for message in messages_in(item)]
    inner = value.get("messages") if isinstance(value, dict) else getattr(value, "messages", None)
    return messages_in(inner) if isinstance(inner, list | tuple | BaseMessage) else []


def requests_in(message: BaseMessage) -> list[dict[str, Any]]:
    """The tool calls that a message asks for. Arguments that are not valid JSON stay a string."""
    calls = [*getattr(message, "tool_calls", []), *getattr(message, "invalid_tool_calls", [])]
    raw = message.additional_kwargs.get("tool_calls") or getattr(message, "tool_call_chunks", [])
    order = {call.get("id"): position for position, call in enumerate(raw)}
    calls.sort(key=lambda call: order.get(call["id"], len(order)))
    return [{"id": call["id"], "name": call["name"] or "", "arguments": call["args"]} for call in calls]


def as_dict(message: BaseMessage) -> dict[str, Any]:
    plain = {"role": getattr(message, "role", _ROLES.get(message.type, message.type)), "content": message.content}
    extras = {
        "tool_calls": requests_in(message),
        "tool_call_id": getattr(message, "tool_call_id", None),
        "function_call": message.additional_kwargs.get("function_call"),
        "refusal": message.additional_kwargs.get("refusal"),
    }
    return plain | {key: value for key, value in extras.items() if value}
