"""Get one chat reply out of a small model, a piece at a time. docs/local-model.md outlines the steps.

Nothing here knows a question, a tool or an answer. Tune it on benchmarks/unseen_questions.jsonl, and never on
benchmarks/held_out_questions.jsonl, which gives the published score.
"""

import json
import re
from collections.abc import AsyncIterator
from contextlib import suppress

from agent_course.models._conversation import text_of
from agent_course.models._transports import Body
from agent_course.models.local._answer import Turn, answer, turns_of
from agent_course.models.local._calls import tool_calls
from agent_course.models.local._classic import classic_reply
from agent_course.models.local._template import CALL_END, Template, as_json, with_way_out
from agent_course.models.local._writer import Writer

MAX_CALLS_AT_ONCE = 8
NEXT_CALL_ODDS = 0.5
_PARSER_SCHEMA = re.compile(r"(?s)formatted as a JSON instance.*?```\n(\{.*?\})\n```")


async def reply(request: Body, writer: Writer) -> AsyncIterator[str | Body]:
    """Pieces of text, or tool calls as `{"name": ..., "arguments": ...}`."""
    template, messages = Template(writer.family), request["messages"]
    choice, turn, schema = request.get("tool_choice") or "auto", turns_of(messages)[-1], _schema(request)
    tools = [tool["function"] for tool in request.get("tools") or []]
    if isinstance(choice, dict):
        tools = [tool for tool in tools if tool["name"] == choice["function"]["name"]]
    elif tools and choice != "required":
        tools = with_way_out(tools)

    if not tools and not schema and (text := await classic_reply(messages, template, writer)):
        yield text
        return
    prompt = template.prompt(messages, tools)
    if tools and choice != "none" and (choice != "auto" or await _has_to_choose(turn, prompt, writer)):
        most = MAX_CALLS_AT_ONCE if request.get("parallel_tool_calls", True) else 1
        said = " ".join(map(text_of, messages))
        calls = await tool_calls(prompt, tools, said, most, writer)
        # A call with no arguments, such as a throw of a die, may give something new.
        made = [each.call for each in turn.results if each.failed or each.call["arguments"] != "{}"]
        if calls := [call for call in calls if choice != "auto" or call not in made]:
            for call in calls:
                yield call
            return
    if schema:
        is_stated = "json_schema" not in (request.get("response_format") or {})
        note = "" if is_stated else f"Reply with JSON that follows this schema:\n{as_json(schema)}"
        pieces = writer.stream(template.prompt(messages, tools, note), schema=schema)
    else:
        pieces = answer(messages, writer)
    async for piece in pieces:
        yield piece


def first_prompt(request: Body, family: str) -> str:
    """How the prompts of an agent with these tools and this system prompt begin."""
    tools = [tool["function"] for tool in request["tools"]]
    return Template(family).prompt(request["messages"], tools and with_way_out(tools))


async def _has_to_choose(turn: Turn, prompt: str, writer: Writer) -> bool:
    """Left free, a small model does sums in its head, gives up at the first error, and stops a step too soon.

    But made to name a tool after every result, it repeats its last call for ever. So then the leaning that it had
    before the result decides. That needs no reading of the result, which is most of the wait.
    """
    if not turn.results or (turn.errors and turn.errors[0].step == turn.results[-1].step):
        return True
    before = f"{prompt.rpartition(CALL_END)[0]}{CALL_END}\n"
    return (await writer.odds(before)).get("<tool_call>", 0) >= NEXT_CALL_ODDS


def _schema(request: Body) -> Body | None:
    """The shape that the reply must have: from `response_format`, or from a LangChain parser's instructions."""
    form = request.get("response_format") or {}
    if form.get("type") == "json_schema":
        return form["json_schema"].get("schema") or {"type": "object"}
    prompt = "\n".join(text_of(message) for message in request["messages"] if message["role"] in ("system", "user"))
    if stated := _PARSER_SCHEMA.search(prompt):
        with suppress(ValueError):
            schema = json.loads(stated[1])
            return {"type": "object", **schema} if "properties" in schema else schema
    return {"type": "object"} if form.get("type") == "json_object" else None
