"""A model whose replies are written out beforehand, for staging a mistake or a step that needs a real writer."""

import json
from itertools import count, cycle
from typing import Any

from langchain_openai import ChatOpenAI

from agent_course.models._transports import Body, InProcess
from agent_course.models.loading import estimated_tokens, wiring

LABEL = "scripted replies (written out beforehand, not a language model)"
_FORMS = 'text, a tool call such as {"name": "add", "args": {"a": 1}}, or a list of tool calls'


def scripted_model(*replies: str | dict[str, Any] | list[dict[str, Any]]) -> ChatOpenAI:
    """A ChatOpenAI that gives these replies in order, whatever it is asked, and then starts again.

    A reply is text, a tool call (`{"name": ..., "args": {...}}`) or a list of tool calls. Text in place of the
    arguments is sent as it is, which stages arguments that are not JSON.
    """
    if not replies:
        raise ValueError(f"scripted_model needs at least one reply: {_FORMS}.")
    script, ids = cycle([_checked(reply) for reply in replies]), count(1)

    def answer(body: Body) -> Body:
        reply = next(script)
        message: Body = {"role": "assistant", "content": reply if isinstance(reply, str) else None}
        if not isinstance(reply, str):
            turn = len(body["messages"])
            message["tool_calls"] = [
                {"id": f"call_{turn}_{next(ids)}", "type": "function", "function": f} for f in reply
            ]
        choice = {"index": 0, "message": message, "finish_reason": "stop" if isinstance(reply, str) else "tool_calls"}
        head = {"id": f"chatcmpl-scripted-{next(ids)}", "object": "chat.completion", "created": 0, "model": "scripted"}
        return {**head, "choices": [choice]}

    return ChatOpenAI(
        model="scripted",
        base_url="http://scripted.invalid/v1",
        custom_get_token_ids=estimated_tokens,
        metadata={"course_model": LABEL},
        **wiring(InProcess(answer)),
    )


def _checked(reply: Any) -> str | list[Body]:
    if isinstance(reply, str):
        return reply
    calls = reply if isinstance(reply, list) else [reply]
    if not calls or not all(
        isinstance(call, dict) and "name" in call and set(call) <= {"name", "args"} for call in calls
    ):
        raise ValueError(f"Each argument of scripted_model is one reply: {_FORMS}. This is none of them: {reply!r}")
    arguments = [call.get("args", {}) for call in calls]
    return [
        {"name": call["name"], "arguments": given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)}
        for call, given in zip(calls, arguments, strict=True)
    ]
