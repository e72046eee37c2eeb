"""Get well-formed tool calls out of a small model."""

import json
import re
from itertools import pairwise

from jsonschema import Draft202012Validator, SchemaError, ValidationError, validate

from agent_course.models._transports import Body
from agent_course.models.local._template import CALL_END, CALL_START, NO_TOOL, as_json, call_start, inert
from agent_course.models.local._writer import Writer
from tool_runtime.folding import plain

NULL_ODDS = 0.05
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")


async def tool_calls(prompt: str, tools: list[Body], said: str, most: int, writer: Writer) -> list[Body]:
    """Begin a call for the model, so that it has to choose a tool or none. `said` is the conversation's text."""
    schemas = {tool["name"]: tool.get("parameters") or {"properties": {}} for tool in tools}
    calls: list[Body] = []
    while (name := await writer.choose(prompt + CALL_START, [*schemas])) != NO_TOOL:
        prompt += call_start(name)
        call = {"name": name, "arguments": await _arguments(prompt, schemas[name], said, writer)}
        # A further call that has to guess an argument needs an earlier one's result, so it waits for the next step.
        if calls and (call in calls or _guesses(call["arguments"], said, schemas[name])):
            break
        calls.append(call)
        prompt += inert(call["arguments"]) + CALL_END
        if writer.cut_short or len(calls) == most or "<tool_call>" not in await writer.glance(prompt):
            break
        prompt += "\n"
    return calls


async def _arguments(prompt: str, schema: Body, said: str, writer: Writer, begun: str = "") -> str:
    """The model writes best unconstrained, so it is held to the schema only after it has missed it."""
    if schema.get("properties") == {} and not schema.get("additionalProperties"):
        return "{}"
    written = (begun + await writer.text((prompt + inert(begun)).rstrip(), stop=["</tool_call>"])).strip()
    try:
        arguments = json.JSONDecoder().raw_decode(written)[0]
        validate(arguments, {"type": "object", "additionalProperties": "properties" not in schema, **schema})
    except (ValueError, ValidationError, SchemaError) as error:
        held = _keeping(arguments, schema) if isinstance(error, ValidationError) and written.startswith("{") else schema
        return written if writer.cut_short else (await writer.text(prompt, schema={"type": "object", **held})).strip()
    written = as_json(arguments)
    # It tends to make up an optional argument while half leaning to null. Words in another script cannot be compared.
    for name, value in arguments.items():
        optional = schema.get("properties", {}).get(name, {}).get("default", "") is None
        items = map(as_json, value if isinstance(value, list) and value else [value])
        if optional and not begun and plain(said).isascii() and all(_guesses(item, said, schema) for item in items):
            key = f"{as_json(name)}:"
            before = written.partition(key)[0] + key
            if (await writer.odds(prompt + inert(before))).get(" null", 0) >= NULL_ODDS:
                return await _arguments(prompt, schema, said, writer, f"{before} null")
    return written


def _keeping(arguments: Body, schema: Body) -> Body:
    """The schema, with the arguments that fit it made compulsory. Writing again, the model might leave them out."""
    wrong = {error.path[0] for error in Draft202012Validator(schema).iter_errors(arguments) if error.path}
    properties = schema.get("properties", {})
    kept = {name: {"const": value} for name, value in arguments.items() if name in properties.keys() - wrong}
    required = dict.fromkeys([*schema.get("required", []), *kept])
    return schema | {"properties": properties | kept, "required": [*required]}


def _guesses(written: str, said: str, schema: Body) -> bool:
    """Does it hold a word or a number that is in neither the conversation nor the tool's schema?"""
    words = _WORD.findall(plain(f"{said} {as_json(schema)}"))
    joined = [a + b for a, b in pairwise(words) if (a + b).isalpha()]  # To mend "note book" is no guess.
    known = {*words, *joined, "null", "true", "false"}
    return not known.issuperset(_WORD.findall(plain(written)))
