"""Read a chat-completions request, and reply in the form that it asks for."""

import json
import re
import unicodedata

from agent_course.practice._choose import rank, vocabulary
from agent_course.practice._extract import extract
from agent_course.practice._fill import read
from agent_course.practice._plan import LABEL, MAX_QUESTION, plan, remember
from agent_course.practice._prompts import reply_to
from agent_course.practice._records import Call, Json, Memory, Tool, parameters_of
from agent_course.practice._wire import completion

_PARSER_INSTRUCTIONS = re.compile(
    r"(?:STRICT OUTPUT FORMAT|The output should be formatted as a JSON).*?```\n(\{.*?\})\n```", re.DOTALL
)


def complete(request: Json) -> Json:
    """The response body for a request body."""
    messages = request.get("messages") or []
    functions = [tool["function"] for tool in request.get("tools") or [] if "function" in tool]
    tools = [Tool(f["name"], f.get("description") or "", parameters_of(f.get("parameters") or {})) for f in functions]
    question, rounds, memory = _conversation(messages, tools)
    prompt = "\n".join(_text(message) for message in messages if message.get("role") != "tool")
    if not tools and (text := reply_to(prompt, question)) is not None:
        return completion(request, text)

    evidence = "\n".join([question, *(call.result for each in rounds for call in each)])
    choice, wanted = request.get("tool_choice"), request.get("response_format") or {}
    if isinstance(choice, dict):
        return _forced(request, [tool for tool in tools if tool.name == choice["function"]["name"]], evidence)
    move = plan(question, [] if choice == "none" else tools, rounds, memory)
    if move.calls:
        return completion(request, calls=move.calls)
    if choice == "required" and tools:  # The answer itself has to be a call, to a tool that is only a schema.
        best = [each.tool for each in rank(tools, read(evidence[:MAX_QUESTION], vocabulary(tools), memory))]
        used = {call.name for each in rounds for call in each}
        return _forced(request, [tool for tool in [*tools[-1:], *best] if tool.name not in used], evidence)
    if instructions := _PARSER_INSTRUCTIONS.search(prompt):
        return _json(request, json.loads(instructions[1]), prompt.replace(instructions[0], ""))
    if wanted.get("type") == "json_schema":
        return _json(request, wanted["json_schema"].get("schema", {}), evidence)
    if wanted.get("type") == "json_object":
        return completion(request, json.dumps({"answer": move.text}, ensure_ascii=False))
    return completion(request, move.text)


def _conversation(messages: list[Json], tools: list[Tool]) -> tuple[str, list[list[Call]], Memory]:
    """The latest question, the calls made for it, and what earlier turns left to point back to."""
    question, memory = "", Memory()
    rounds: list[list[Call]] = []
    for at, message in enumerate(messages):
        if message.get("role") == "user":
            for calls in rounds:
                remember(memory, calls, tools)
            question, rounds = _text(message), []
        elif made := message.get("tool_calls"):
            results = {reply.get("tool_call_id"): _text(reply) for reply in messages[at + 1 : at + 1 + len(made)]}
            rounds.append([Call(c["function"]["name"], _arguments(c), results.get(c["id"], "")) for c in made])
    return unicodedata.normalize("NFC", question), rounds, memory


def _text(message: Json) -> str:
    content = message.get("content") or ""
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


def _arguments(call: Json) -> Json:
    try:
        arguments = json.loads(call["function"]["arguments"])
    except ValueError:
        return {}
    return arguments if isinstance(arguments, dict) else {}


def _forced(request: Json, tools: list[Tool], text: str) -> Json:
    missing = ["a tool to call"]
    for tool in tools:
        values, missing = extract(tool, text)
        if not missing:
            return completion(request, calls=[Call(tool.name, values)])
    return completion(request, _cannot_fill(missing))


def _json(request: Json, schema: Json, text: str) -> Json:
    values, missing = extract(Tool(schema.get("title", ""), "", parameters_of(schema)), text)
    if missing and request.get("response_format"):
        return completion(request, refusal=_cannot_fill(missing))
    unknown = {name: None for name in schema.get("required", ()) if name not in values}
    return completion(request, json.dumps({**values, **unknown}, ensure_ascii=False))


def _cannot_fill(missing: list[str]) -> str:
    return f"{LABEL}I only copy values from the request, and it does not give {', '.join(f'`{m}`' for m in missing)}."
