"""Read LangChain's messages, wherever a graph keeps them."""

import json
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from typing import Any

from langchain_core.messages import BaseMessage
from langgraph.types import Command

BAD_ARGUMENTS = "The model asked for a tool, but its arguments are not valid JSON. Try again."
EMPTY = "The reply was empty. Try again, reword the question or use another model."
# What LangChain's agents return in place of an answer when they run out of steps.
LIMIT_NOTICES = ("Agent stopped due to ", "Model call limits exceeded", "Sorry, need more steps")
ANSWERED_BY = "answered by "  # Starts `system_fingerprint` where the author can change from one reply to the next.
REPLY_FORMS = 'text, a tool call such as {"name": "add", "args": {"a": 1}}, or a list of tool calls'
_CALLS = ("tool_calls", "invalid_tool_calls")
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


def ending_of(metadata: dict[str, Any]) -> str:
    """How a reply ended too soon, in OpenAI's word for it. Empty if it did not."""
    endings = {metadata.get("finish_reason"), metadata.get("normalized_finish_reason")}
    endings |= {"content_filter"} if "refusal" in endings else set()
    return next((each for each in ("content_filter", "length", "error") if each in endings), "")


def fault_in(reply: BaseMessage, metadata: dict[str, Any]) -> str:
    """Why a reply that arrived is not a proper one, and what to do. Empty when all is well."""
    ending, refusal = ending_of(metadata), reply.additional_kwargs.get("refusal")
    if refusal or ending == "content_filter":
        return "The model refused to answer. Reword the question." + (f" It said: {refusal}" if refusal else "")
    if ending == "length":
        return "The reply was cut short by the model's token limit. Raise max_tokens, or ask for less."
    if ending == "error":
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


def written_reply(reply: Any, what: str) -> str | list[dict[str, str]]:
    """A reply that a person wrote out: its text, or each call's name and its arguments as JSON."""
    if isinstance(reply, str):
        return reply
    calls = reply if isinstance(reply, list) else [reply]
    if not calls or not all(
        isinstance(call, dict) and "name" in call and set(call) <= {"name", "args"} for call in calls
    ):
        raise ValueError(f"{what} is one reply: {REPLY_FORMS}. This is none of them: {reply!r}")
    arguments = [call.get("args", {}) for call in calls]
    return [
        {"name": call["name"], "arguments": given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)}
        for call, given in zip(calls, arguments, strict=True)
    ]


def fresh(value: Any, change: Callable[[BaseMessage], BaseMessage] = lambda message: message) -> Any:
    """A copy of a state or an update, down to its messages, since graphs change both in place."""
    if isinstance(value, BaseMessage):
        calls = {name: deepcopy(getattr(value, name)) for name in _CALLS if hasattr(value, name)}
        return change(value.model_copy(update=calls))
    if isinstance(value, Command):
        return replace(value, update=fresh(value.update, change))
    if type(value) is dict:
        return {key: fresh(item, change) for key, item in value.items()}
    return type(value)(fresh(item, change) for item in value) if type(value) in (list, tuple) else value
