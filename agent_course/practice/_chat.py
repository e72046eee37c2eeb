"""Read a chat-completions request, and reply in the form that it asks for."""

import hashlib
import json
import re
import unicodedata
from contextlib import suppress

from agent_course.practice._choose import rank
from agent_course.practice._fill import Memory, Question, extract
from agent_course.practice._plan import LABEL, MAX_QUESTION, plan, remember
from agent_course.practice._prompts import reply_to
from agent_course.practice._tools import Call, Json, Tool

_json = json.JSONEncoder(ensure_ascii=False).encode
CHARACTERS_PER_TOKEN = 4  # There is no tokeniser, so token counts are estimates.
_PARSER_INSTRUCTIONS = r"(?s)(?:STRICT OUTPUT FORMAT|The output should be formatted as a JSON).*?```\n(\{.*?\})\n```"


def complete(request: Json) -> Json:
    """The response body for a request body. Its ids come from the request, so the bytes are the same every time."""
    sent, reply = json.dumps([request.get("messages"), request.get("tools")], sort_keys=True), _reply(request)
    digest = hashlib.sha256(sent.encode()).hexdigest()[:12]
    message: Json = {"role": "assistant", "content": None, "refusal": None}
    if isinstance(reply, str):
        refused = "json_schema" in (request.get("response_format") or {}) and reply.startswith(LABEL)
        message["refusal" if refused else "content"], finish = reply, "stop"
    else:
        functions = enumerate({"name": call.name, "arguments": _json(call.arguments)} for call in reply)
        message["tool_calls"] = [{"id": f"call_{digest}_{n}", "type": "function", "function": f} for n, f in functions]
        reply, finish = "".join(call.name + json.dumps(call.arguments) for call in reply), "tool_calls"
    read, wrote = (1 + len(part) // CHARACTERS_PER_TOKEN for part in (sent, reply))
    usage = {"prompt_tokens": read, "completion_tokens": wrote, "total_tokens": read + wrote}
    head = {"id": f"chatcmpl-{digest}", "object": "chat.completion", "created": 0, "model": "practice", "usage": usage}
    return head | {"choices": [{"index": 0, "message": message, "logprobs": None, "finish_reason": finish}]}


def _reply(request: Json) -> list[Call] | str:
    messages, choice, form = (request.get(key) or {} for key in ("messages", "tool_choice", "response_format"))
    functions = [tool["function"] for tool in request.get("tools") or [] if "function" in tool]
    tools = [Tool(f["name"], f.get("description") or "", f.get("parameters") or {}) for f in functions]
    question, made, memory = _conversation(list(messages), tools)
    prompt = "\n".join(_text(message) for message in messages if message.get("role") != "tool")
    if not tools and (text := reply_to(prompt, question)):
        return text
    forced = [tool for tool in tools if "function" in choice and tool.name == choice["function"]["name"]]
    move = plan(question, [] if forced or choice == "none" else tools, made, memory)
    if isinstance(move, list):
        return move
    evidence = "\n".join([question, *(call.result for call in made)])[-MAX_QUESTION:]
    if tools and choice == "required":  # The answer has to be a call. LangChain lists the answer's schema last.
        fitting = {tools[-1].name, *(each.calls[0].name for each in rank(tools, Question(evidence, tools, memory)))}
        forced = [tool for tool in reversed(tools) if tool.name in fitting - {call.name for call in made}]
    schema = form.get("json_schema", {}).get("schema")
    if not forced and (instructions := re.search(_PARSER_INSTRUCTIONS, prompt)):
        schema, evidence = json.loads(instructions[1]), prompt.replace(instructions[0], "")[-MAX_QUESTION:]
    if not forced and schema is None:
        return _json({"answer": move}) if form.get("type") == "json_object" else move
    for shape in forced or [Tool(schema.get("title", ""), "", schema)]:
        values, missing = extract(shape, evidence)
        if not missing or not (forced or form):  # A parser's prompt has no way to refuse, so it gets nulls.
            return [Call(shape.name, values)] if forced else _json(dict.fromkeys(schema.get("required", ())) | values)
    return f"{LABEL}I only copy values from the request, and it does not give {', '.join(f'`{m}`' for m in missing)}."


def _conversation(messages: list[Json], tools: list[Tool]) -> tuple[str, list[Call], Memory]:
    """The latest question, the calls made for it, and what earlier turns left to point back to."""
    question, memory = "", Memory()
    made: list[Call] = []
    for at, message in enumerate(messages):
        if message.get("role") == "user":
            remember(memory, made, tools)
            question, made = unicodedata.normalize("NFC", _text(message)), []
        for call in message.get("tool_calls") or []:
            result = next((_text(reply) for reply in messages[at:] if reply.get("tool_call_id") == call["id"]), "")
            made.append(Call(call["function"]["name"], {}, result))
            with suppress(ValueError, TypeError):  # Another model may have written arguments that are no JSON object.
                made[-1].arguments.update(json.loads(call["function"]["arguments"]))
    return question, made, memory


def _text(message: Json) -> str:
    content = message.get("content") or ""
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)
