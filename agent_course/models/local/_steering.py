"""Get one chat reply out of a small model, a piece at a time. docs/local-model.md states every step taken here.

Nothing here knows a question, a tool or an answer.
"""

import json
import re
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, field

from agent_course.models._conversation import text_of
from agent_course.models._transports import Body
from agent_course.models.local._calls import tool_calls
from agent_course.models.local._classic import classic_reply
from agent_course.models.local._language import is_latin, request_for_language, request_for_values
from agent_course.models.local._template import NO_TOOL, Template, as_json, with_way_out
from agent_course.models.local._writer import Writer

MAX_CALLS_AT_ONCE = 8
MAX_CALLS_SKIPPED = 4
CALL_ODDS = 0.15
GLANCE_TOKENS = 10
LONG_RESULTS_CHARS = 1200
SHORT_QUESTION_CHARS = 500
_NO_TOOL_CHOSEN: list[Body] = [
    {"role": "assistant", "tool_calls": [{"function": {"name": NO_TOOL, "arguments": "{}"}}]},
    {"role": "tool", "content": "Reply to the user now."},
]
_NO_RESULT = "Now tell me that you could not find the answer, and what the error says. Do not guess."
_NOT_AN_ANSWER = ["<tool_call>", "</tool_call>", "<tool_response>", "<tools>"]
_PARSER_SCHEMA = re.compile(r"(?s)formatted as a JSON instance.*?```\n(\{.*?\})\n```")


@dataclass
class _Turn:
    """What has happened since the user last spoke."""

    question: str = ""
    results: list[str] = field(default_factory=list)
    failed: list[Body] = field(default_factory=list)  # The calls that ended in an error.


async def reply(request: Body, writer: Writer) -> AsyncIterator[str | Body]:
    """Pieces of text, or tool calls as `{"name": ..., "arguments": ...}`."""
    template, messages = Template(writer.family), request["messages"]
    choice, turn, schema = request.get("tool_choice") or "auto", _latest_turn(messages), _schema(request)
    tools = [tool["function"] for tool in request.get("tools") or []]
    if isinstance(choice, dict):
        tools = [tool for tool in tools if tool["name"] == choice["function"]["name"]]
    elif tools and choice != "required":
        tools = with_way_out(tools)

    if not tools and not schema and (text := await classic_reply(messages, template, writer)):
        yield text
        return
    if tools and choice != "none":
        prompt = template.prompt(messages, tools)
        if choice != "auto" or await _has_to_choose(turn, prompt, writer):
            most = MAX_CALLS_AT_ONCE if request.get("parallel_tool_calls", True) else 1
            calls = await tool_calls(prompt, tools, " ".join(map(text_of, messages)), most, writer)
            if calls := [call for call in calls if choice != "auto" or call not in turn.failed]:
                for call in calls:
                    yield call
                return
    note = _note(turn) if tools and turn.results and not schema else ""
    if "json_schema" in (request.get("response_format") or {}):
        note = f"Reply with JSON that follows this schema:\n{as_json(schema)}"
    prompts = [template.prompt(messages, tools, note)]
    if tools and choice == "auto" and not turn.results:  # Second best: it makes the model forget what it was told.
        prompts.append(template.prompt([*messages, *_NO_TOOL_CHOSEN], tools, note or _note(turn)))
    elif note and not schema and not is_latin(request_for_language(turn.question)):
        word = await _first_word(prompts[0], writer)
        prompts[0] += word
        yield word
    async for piece in _answer(prompts, schema, tools, writer):
        yield piece


def first_prompt(request: Body, family: str) -> str:
    """How the prompts of an agent with these tools and this system prompt begin."""
    tools = [tool["function"] for tool in request["tools"]]
    return Template(family).prompt(request["messages"], tools and with_way_out(tools))


def _latest_turn(messages: list[Body]) -> _Turn:
    turn = _Turn()
    calls: dict[str | None, Body] = {}
    for message in messages:
        calls |= {call["id"]: call["function"] for call in message.get("tool_calls") or []}
        if message["role"] == "user":
            turn = _Turn(text_of(message))
        elif message["role"] == "tool":
            turn.results.append(text_of(message))
            if turn.results[-1].startswith("Error:"):
                turn.failed.append(calls.get(message.get("tool_call_id"), {}))
    return turn


async def _has_to_choose(turn: _Turn, prompt: str, writer: Writer) -> bool:
    """Left free, a small model does sums in its head, gives up at the first error, and stops a step too soon.

    But made to name a tool after every result, it repeats its last call for ever. So then its own leaning decides.
    """
    if not turn.results or (len(turn.failed) == 1 and turn.results[-1].startswith("Error:")):
        return True
    return (await writer.odds(prompt)).get("<tool_call>", 0) >= CALL_ODDS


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


def _note(turn: _Turn) -> str:
    """What the model is told just before it answers.

    Otherwise it copies a long result whole, only lists the fields of a record, and takes the language of either.
    When every call has failed, it makes a figure up.
    """
    if turn.results and len(turn.failed) == len(turn.results):
        return f"{_NO_RESULT} {request_for_language(turn.question)}".strip()
    results = "".join(turn.results)
    if len(results) > LONG_RESULTS_CHARS:
        again = turn.question if len(turn.question) <= SHORT_QUESTION_CHARS else ""
        brief = "Now answer my question in a few sentences, with the names and figures above."
        return " ".join(filter(None, [brief, again, request_for_language(turn.question)]))
    latest = "".join(turn.results[-1:]).strip()
    is_record = "\n" in latest or latest.startswith('{"')
    return request_for_values(turn.question) if is_record else request_for_language(turn.question)


async def _first_word(prompt: str, writer: Writer) -> str:
    """A word in another script, if the model would write in Latin letters for longer than a name takes."""
    if not is_latin(await writer.glance(prompt, GLANCE_TOKENS)):
        return ""
    return next((word for word in await writer.odds(prompt) if not is_latin(word)), "")


async def _answer(prompts: list[str], schema: Body | None, tools: list[Body], writer: Writer) -> AsyncIterator[str]:
    """A model that would begin with a call gets the next prompt. At last, its likeliest word takes a call's place."""
    stop = [*_NOT_AN_ANSWER, *(f'{{"name": "{tool["name"]}"' for tool in tools)]
    for prompt in prompts:
        said = ""
        async for piece in writer.stream(prompt, schema=schema, stop=stop):
            if said or piece.strip():
                said += piece
                yield piece
        if said or writer.cut_short:
            break
    for _ in range(MAX_CALLS_SKIPPED):
        may_be_at_a_call = tools and not schema and said[-1:].isspace()
        if writer.cut_short or (said and not may_be_at_a_call):
            return
        likeliest = [*await writer.odds(prompt + said)]
        if said and not "".join(likeliest[:1]).lstrip().startswith(("<tool", "{")):
            return  # It had finished, and was not stopped at a call.
        word = next((token for token in likeliest if token.isalpha()), "")
        said += word
        yield word
        async for piece in writer.stream(prompt + said, stop=stop):
            said += piece
            yield piece
