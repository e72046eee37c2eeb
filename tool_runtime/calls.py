"""Keep a conversation fit to send: every tool call gets an id, a legal name and an answer."""

import re
from collections.abc import Sequence
from typing import Any
from uuid import uuid4

from langchain.agents import AgentState
from langchain.agents.middleware import AgentMiddleware, after_model
from langchain_core.messages import AIMessage, AnyMessage, ToolMessage
from langchain_core.tools import BaseTool

NOT_JSON = "the arguments were not valid JSON. Call the tool again with a JSON object."


def failure(call: Any, problem: str) -> ToolMessage:
    return ToolMessage(f"Error: {problem}", tool_call_id=call["id"], name=call["name"], status="error")


def calls_in(message: AnyMessage) -> list[Any]:
    """All that a message asks for. LangChain keeps calls whose arguments are not JSON in a second list."""
    return [*message.tool_calls, *message.invalid_tool_calls] if isinstance(message, AIMessage) else []


def mend_calls(reply: AnyMessage, tools: Sequence[Any]) -> None:
    """A missing or shared id, or an invented name with a space in it, would spoil every later request."""
    ids: list[str] = []
    for call in calls_in(reply):
        if not call["id"] or call["id"] in ids:
            call["id"] = uuid4().hex
        ids.append(call["id"])
        if call["name"] not in [each.name for each in tools if isinstance(each, BaseTool)]:
            call["name"] = re.sub(r"[^a-zA-Z0-9_-]", "-", call["name"] or "unnamed")[:64]


def waiting_calls(messages: list[AnyMessage]) -> list[Any]:
    """The latest reply's calls that have no answer yet."""
    answered = []
    for message in reversed(messages):
        if not isinstance(message, ToolMessage):
            return [call for call in calls_in(message) if call["id"] not in answered]
        answered.append(message.tool_call_id)
    return []


def portable(message: AnyMessage) -> AnyMessage:
    """A reply without its provider's own fields. They matter only within a turn, and other providers refuse them."""
    if not isinstance(message, AIMessage):
        return message
    calls = {"tool_calls": message.tool_calls, "invalid_tool_calls": message.invalid_tool_calls}
    return AIMessage(str(message.text), id=message.id, name=message.name, **calls)


def without_gaps(messages: list[AnyMessage]) -> list[AnyMessage]:
    """A run that was cut short can leave a call unanswered, and a server refuses such a conversation."""
    whole: list[AnyMessage] = []
    asked = max((n for n, message in enumerate(messages) if message.type == "human"), default=0)
    for message in [*map(portable, messages[:asked]), *messages[asked:]]:
        if message.type != "tool":
            whole += [failure(call, "this call was stopped before it gave a result.") for call in waiting_calls(whole)]
        whole.append(message)
    return whole


class KeepConversationValid(AgentMiddleware):
    """One unanswered or malformed call makes a server refuse the whole thread, for good. Mend it as the graph does."""

    def wrap_model_call(self, request: Any, handler: Any) -> Any:
        response = handler(request.override(messages=without_gaps(request.messages)))
        mend_calls(response.result[0], request.tools)
        return response

    async def awrap_model_call(self, request: Any, handler: Any) -> Any:
        response = await handler(request.override(messages=without_gaps(request.messages)))
        mend_calls(response.result[0], request.tools)
        return response


@after_model(can_jump_to=["model"])
def report_unreadable_calls(state: AgentState, runtime: Any) -> dict[str, Any] | None:
    """Answer tool calls whose arguments are not JSON. Left alone, they end the run without a word."""
    reply = next(message for message in reversed(state["messages"]) if isinstance(message, AIMessage))
    answers = [failure(call, NOT_JSON) for call in reply.invalid_tool_calls]
    if not answers:
        return None
    if reply.tool_calls:  # the readable calls run first, and then the model has its turn as usual
        return {"messages": answers}
    return {"messages": answers, "jump_to": "model"}
