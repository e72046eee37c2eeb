"""Read LangChain's messages, wherever a graph keeps them."""

from typing import Any

from langchain_core.messages import BaseMessage
from langgraph.types import Command

BAD_ARGUMENTS = "The model asked for a tool, but its arguments are not valid JSON. Try again."
EMPTY = "The reply was empty. Try again, reword the question or use another model."
LOOP_NOTICE = "[The course stopped this run: the model keeps repeating a tool call.]"
ANSWERED_BY = "answered by "  # Starts `system_fingerprint` where the author can change from one reply to the next.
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


def fault_in(reply: BaseMessage, metadata: dict[str, Any]) -> str:
    """Why a reply that arrived is not a proper one, and what to do. Empty when all is well."""
    endings = (metadata.get("finish_reason"), metadata.get("normalized_finish_reason"))
    refusal = reply.additional_kwargs.get("refusal")
    if refusal or "refusal" in endings or "content_filter" in endings:
        return "The model refused to answer. Reword the question." + (f" It said: {refusal}" if refusal else "")
    if "length" in endings:
        return "The reply was cut short by the model's token limit. Raise max_tokens, or ask for less."
    if "error" in endings:
        return "The server broke off before the reply was complete. Try again."
    if getattr(reply, "invalid_tool_calls", None):
        return BAD_ARGUMENTS
    return "" if reply.text.strip() or requests_in(reply) or "function_call" in reply.additional_kwargs else EMPTY


def as_dict(message: BaseMessage) -> dict[str, Any]:
    plain = {"role": getattr(message, "role", _ROLES.get(message.type, message.type)), "content": message.content}
    extras = {
        "tool_calls": requests_in(message),
        "tool_call_id": getattr(message, "tool_call_id", None),
        "function_call": message.additional_kwargs.get("function_call"),
        "refusal": message.additional_kwargs.get("refusal"),
    }
    return plain | {key: value for key, value in extras.items() if value}
