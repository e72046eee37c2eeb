"""A model whose replies are written out beforehand, for staging a mistake or a step that needs a real writer."""

from itertools import count, cycle
from typing import Any

from langchain_openai import ChatOpenAI

from agent_course.models._transports import Body, InProcess
from agent_course.models.loading import stand_in
from agent_course.models.messages import REPLY_FORMS, written_reply

LABEL = "scripted replies (written out beforehand, not a language model)"


def scripted_model(*replies: str | dict[str, Any] | list[dict[str, Any]]) -> ChatOpenAI:
    """A ChatOpenAI that gives these replies in order, whatever it is asked, and then starts again.

    A reply is text, a tool call (`{"name": ..., "args": {...}}`) or a list of tool calls. Text in place of the
    arguments is sent as it is, which stages arguments that are not JSON. In a stream, LangChain closes half-written
    JSON such as `{"a": 1`, so use text such as `not JSON` there.
    """
    if not replies:
        raise ValueError(f"scripted_model needs at least one reply: {REPLY_FORMS}.")
    script, ids = cycle([written_reply(reply, "Each argument of scripted_model") for reply in replies]), count(1)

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

    return stand_in(InProcess(answer), "scripted", {"metadata": {"course_model": LABEL}})
