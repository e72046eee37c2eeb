"""Let any of LangChain's models answer a request in OpenAI's form, which is the form that a recording keeps."""

import json
from contextvars import Context
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, convert_to_messages

from agent_course.models._transports import Body
from agent_course.models.messages import ending_of, requests_in


class Bridge:
    def __init__(self, model: BaseChatModel) -> None:
        self._model = model
        self._replies: dict[str, AIMessage] = {}  # By the id of a tool call. A provider may want its own fields back.

    def answer(self, body: Body) -> Body:
        """In a context of its own, so that a trace does not show each call twice."""
        reply, text = Context().run(self._ask, body)
        calls = [
            {
                "id": call["id"],
                "type": "function",
                "function": {"name": call["name"], "arguments": _json(call["arguments"])},
            }
            for call in (requests_in(reply) if text is None else ())
        ]
        self._replies |= {call["id"]: reply for call in calls}
        message = {"role": "assistant", "content": text or str(reply.text), "tool_calls": calls or None}
        ending = ending_of(reply.response_metadata) or ("tool_calls" if calls else "stop")
        used: Any = reply.usage_metadata
        names = {"prompt_tokens": "input_tokens", "completion_tokens": "output_tokens", "total_tokens": "total_tokens"}
        return {
            "id": reply.id,
            "created": 0,
            "model": body["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": ending}],
            "usage": used and {name: used[own] for name, own in names.items()},
        }

    def _ask(self, body: Body) -> tuple[Any, str | None]:
        """The reply, and the JSON of a structured one, which some providers give as a tool call."""
        messages = [
            self._replies.get((each.get("tool_calls") or [{}])[0].get("id", "")) or convert_to_messages([each])[0]
            for each in body["messages"]
        ]
        if not body.get("tools"):
            if not (form := (body.get("response_format") or {}).get("json_schema")):
                return self._model.invoke(messages), None
            schema = {"title": form["name"], **form["schema"]}
            result: Any = self._model.with_structured_output(schema, include_raw=True).invoke(messages)
            return result["raw"], None if result["parsed"] is None else _json(result["parsed"])
        choice = body.get("tool_choice")
        choice = (
            choice["function"]["name"] if isinstance(choice, dict) else {"required": "any"}.get(choice or "", choice)
        )
        return self._model.bind_tools(body["tools"], tool_choice=choice).invoke(messages), None


def _json(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
