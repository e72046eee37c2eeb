"""Send a request in a form that compatible servers take too."""

import json
from collections.abc import Iterator

import httpx2

from agent_course.models._transports import Body, Exchange, Layer, _json_object, with_body


class Dialects(Layer):
    _takes_schemas = True

    def exchange(self, request: httpx2.Request) -> Exchange:
        if "messages" not in (body := _json_object(request.content)):
            return (yield request)
        body["messages"] = list(_with_readable_calls(body["messages"]))
        has_schema = (body.get("response_format") or {}).get("type") == "json_schema"
        if not has_schema or self._takes_schemas:
            response = yield with_body(request, body)
            if not (has_schema and response.status_code in (400, 422) and _refuses_the_format(response)):
                return response
            self._takes_schemas = False
        return (yield with_body(request, _with_schema_in_words(body)))


def _with_readable_calls(messages: list[Body]) -> Iterator[Body]:
    """llama.cpp and vLLM refuse a history that holds arguments that are not JSON, and OpenAI a call with no answer."""
    answered = {message.get("tool_call_id") for message in messages}
    for message in messages:
        calls = [call for call in message.get("tool_calls") or [] if _is_unreadable(call["function"]["arguments"])]
        for call in calls:
            call["function"]["arguments"] = "{}"
        yield message
        for call in (call for call in calls if call["id"] not in answered):
            yield {"role": "tool", "tool_call_id": call["id"], "content": "Error: the arguments were not valid JSON."}


def _is_unreadable(arguments: str | None) -> bool:
    return not _json_object(arguments or "") and "".join((arguments or "").split()) != "{}"


def _refuses_the_format(response: httpx2.Response) -> bool:
    """As DeepSeek does. A complaint about the schema itself is for the caller to read."""
    text = response.text.lower()
    return ("response_format" in text or "json_schema" in text) and "invalid schema" not in text


def _with_schema_in_words(body: Body) -> Body:
    schema = json.dumps(body["response_format"]["json_schema"].get("schema", {}), ensure_ascii=False)
    rule = {"role": "system", "content": f"Give your answer as one JSON object that follows this schema: {schema}"}
    return body | {"response_format": {"type": "json_object"}, "messages": [rule, *body["messages"]]}
