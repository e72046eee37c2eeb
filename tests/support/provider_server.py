"""One loopback server that speaks each provider's API, and refuses what that provider is known to refuse.

Its model asks for `multiply` once for each question, and then gives the result. It shows the wire, not any skill.
"""

import json
import re
from itertools import count

from agent_course.models._chunks import as_chunks
from agent_course.models.providers.hosted import HOSTS
from tests.support.strict_server import LoopbackServer

ARGUMENTS = {"a": 6, "b": 7}
THOUGHT, SIGNATURE = "Six sevens.", "c2lnbmVk"
MODELS = {kind: host.example for kind, host in HOSTS.items()} | {"openai": "gpt-6-astra"}
MODELS |= {"google_genai": "gemini-3.6-flash"}
_FIELDS = {"role", "content", "name", "tool_calls", "tool_call_id"}
_OWN_FIELDS = {
    "deepseek": {"reasoning_content"},
    "groq": {"reasoning"},
    "mistralai": {"prefix"},
    "openrouter": {"reasoning", "reasoning_details"},
}


class Refused(Exception):
    pass


def require(condition, why):
    if not condition:
        raise Refused(why)


def key_for(kind):
    return f"made-up-{kind}-0123456789abcdef"


class ProviderServer(LoopbackServer):
    """`failure` is a status and a body to send in place of any reply."""

    def __init__(self):
        super().__init__(self._answer)
        self.seen, self.refusals, self.failure, self._ids = [], [], None, count(100_000_000)

    @property
    def env(self):
        env = {host.keys.split()[0]: key_for(kind) for kind, host in HOSTS.items()}
        return env | {host.addresses.split()[0]: f"http://{self.host}/{kind}" for kind, host in HOSTS.items()}

    def _answer(self, path, headers, body):
        kind, request = path.split("/")[1], json.loads(body)
        self.seen.append((path, headers, request))
        if self.failure:
            return self.failure[0], "application/json", json.dumps(self.failure[1])
        try:
            require(key_for(kind) in str(headers), "The key is missing.")
            speak = {"anthropic": self._anthropic, "google_genai": self._google}.get(kind)
            speak = speak or (self._responses if path.endswith("/responses") else self._chat)
            whole, events = speak(kind, request)
        except Refused as refusal:
            self.refusals.append(f"{kind}: {refusal}")
            return 400, "application/json", json.dumps({"error": {"message": str(refusal), "code": 400}})
        if not (request.get("stream") or "streamGenerateContent" in path):
            return 200, "application/json", json.dumps(whole)
        lines = (f"event: {each.get('type')}\n" * ("type" in each) + f"data: {json.dumps(each)}\n\n" for each in events)
        return 200, "text/event-stream", "".join(lines) + "data: [DONE]\n\n" * ("choices" in whole)

    def _new_id(self, kind):
        number = next(self._ids)
        return str(number) if kind == "mistralai" else f"call_{kind}_{number}"

    def _chat(self, kind, request):
        require(kind != "openai" or not request.get("tools"), "This model takes tools only on /v1/responses.")
        require(kind != "mistralai" or "max_completion_tokens" not in request, "max_completion_tokens is unknown.")
        waiting, thinks = set(), request.get("thinking") != {"type": "disabled"}
        asked = max(n for n, message in enumerate(request["messages"]) if message["role"] == "user")
        for number, message in enumerate(request["messages"]):
            extra = {name for name, value in message.items() if value} - _FIELDS - _OWN_FIELDS.get(kind, set())
            require(not extra, f"Unknown fields: {extra}")
            parts = message["content"] if isinstance(message.get("content"), list) else []
            require(all(isinstance(part, dict) and part.get("type") == "text" for part in parts), f"Not text: {parts}")
            require((message["role"] == "tool") == bool(waiting), "Each tool call needs one result.")
            waiting.discard(message.get("tool_call_id"))
            for call in message.get("tool_calls") or []:
                waiting.add(call["id"])
                require(kind != "mistralai" or re.fullmatch("[a-zA-Z0-9]{9}", call["id"]), "An id has 9 characters.")
                back = {"deepseek": "reasoning_content", "openrouter": "reasoning_details"}.get(thinks and kind)
                require(not back or number < asked or message.get(back), f"{back} is missing.")
        last = request["messages"][-1]
        message = {"role": "assistant", "content": f"It is {last['content']}." if last["role"] == "tool" else "Hello."}
        if request.get("tools") and last["role"] != "tool":
            function = {"name": "multiply", "arguments": json.dumps(ARGUMENTS)}
            message |= {
                "content": "",
                "tool_calls": [{"id": self._new_id(kind), "type": "function", "function": function}],
            }
            details = [{"type": "reasoning.text", "text": THOUGHT, "signature": SIGNATURE}]
            own = {"reasoning_content": THOUGHT, "reasoning": THOUGHT, "reasoning_details": details}
            message |= {name: value for name, value in own.items() if thinks and name in _OWN_FIELDS.get(kind, ())}
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        usage = {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 12}
        head = {"id": f"r{next(self._ids)}", "created": 1, "model": request["model"], "system_fingerprint": "fp"}
        whole = {**head, "object": "chat.completion", "choices": [choice], "usage": usage}
        events = list(as_chunks(whole))
        events[0]["choices"][0]["delta"] |= {
            name: message[name] for name in ("reasoning", "reasoning_details") if name in message
        }
        return whole, [*events[:-1], events[-1] | {"usage": usage, "x_groq": {"usage": usage}}]

    def _anthropic(self, kind, request):
        blocks = [
            block
            for message in request["messages"]
            for block in (message["content"] if isinstance(message["content"], list) else [])
        ]
        known = {"text": {"text"}, "tool_use": {"id", "name", "input"}, "thinking": {"thinking", "signature"}}
        known["tool_result"] = {"tool_use_id", "content", "is_error"}
        for block in blocks:
            require(block.keys() - {"type"} <= known.get(block["type"], set()), f"An unknown block: {block}")
            require(block["type"] != "thinking" or block.get("signature") == SIGNATURE, "A wrong signature.")
        uses, results = ([each[name] for each in blocks if name in each] for name in ("id", "tool_use_id"))
        require(uses == results, "Each tool_use needs one tool_result.")
        last = request["messages"][-1]["content"]
        result = isinstance(last, list) and last[-1].get("content")
        content = [{"type": "text", "text": f"It is {result}." if result else "Hello."}]
        if request.get("tools") and not result:
            content = [
                {"type": "thinking", "thinking": THOUGHT, "signature": SIGNATURE},
                {"type": "tool_use", "id": self._new_id(kind), "name": "multiply", "input": ARGUMENTS},
            ]
        ending, usage = "tool_use" if content[1:] else "end_turn", {"input_tokens": 10, "output_tokens": 2}
        head = {"id": f"msg_{next(self._ids)}", "type": "message", "role": "assistant", "model": request["model"]}
        events = [{"type": "message_start", "message": {**head, "content": [], "usage": usage}}]
        for index, block in enumerate(content):
            empty = {name: type(value)() for name, value in block.items() if name not in ("type", "id", "name")}
            events.append({"type": "content_block_start", "index": index, "content_block": block | empty})
            for name in empty:
                delta = {"type": f"{name}_delta", name: block[name]}
                delta = (
                    {"type": "input_json_delta", "partial_json": json.dumps(ARGUMENTS)} if name == "input" else delta
                )
                events.append({"type": "content_block_delta", "index": index, "delta": delta})
            events.append({"type": "content_block_stop", "index": index})
        events += [
            {"type": "message_delta", "delta": {"stop_reason": ending}, "usage": usage},
            {"type": "message_stop"},
        ]
        return {**head, "content": content, "stop_reason": ending, "usage": usage}, events

    def _google(self, kind, request):
        parts = [part for each in request["contents"] for part in each["parts"]]
        asked = max(
            n for n, each in enumerate(request["contents"]) if each["role"] == "user" and "text" in each["parts"][0]
        )
        for part in (part for each in request["contents"][asked:] for part in each["parts"]):
            require("functionCall" not in part or part.get("thoughtSignature"), "A call lacks its thought signature.")
        require(sum("functionCall" in p for p in parts) == sum("functionResponse" in p for p in parts), "A lone call.")
        result = parts[-1].get("functionResponse")
        part = {"text": f"It is {next(iter(result['response'].values()))}." if result else "Hello."}
        if request.get("tools") and not result:
            part = {"functionCall": {"name": "multiply", "args": ARGUMENTS}}
        candidate = {
            "content": {"role": "model", "parts": [part | {"thoughtSignature": SIGNATURE}]},
            "finishReason": "STOP",
        }
        usage = {"promptTokenCount": 10, "candidatesTokenCount": 2, "totalTokenCount": 12}
        return (whole := {"candidates": [candidate], "usageMetadata": usage, "modelVersion": MODELS[kind]}), [whole]

    def _responses(self, kind, request):
        require(not {"stop", "messages"} & request.keys(), "An unknown parameter.")
        for item in request["input"]:
            require(item.get("type", "message") in ("message", "function_call", "function_call_output"), f"Bad: {item}")
            parts = item["content"] if isinstance(item.get("content"), list) else []
            require(all(part["type"] in ("input_text", "output_text") for part in parts), f"Not text: {parts}")
        result, number = request["input"][-1].get("output"), next(self._ids)
        text = {"type": "output_text", "text": f"It is {result}." if result else "Hello.", "annotations": []}
        item = {"type": "message", "id": f"msg_{number}", "role": "assistant", "status": "completed", "content": [text]}
        empty, delta = item | {"content": []}, {"type": "response.output_text.delta", "delta": text["text"]}
        if request.get("tools") and not result:
            item = {"type": "function_call", "id": f"fc_{number}", "call_id": self._new_id(kind), "name": "multiply"}
            empty, item = item | {"arguments": ""}, item | {"arguments": json.dumps(ARGUMENTS)}
            delta = {"type": "response.function_call_arguments.delta", "delta": item["arguments"]}
        usage = {"input_tokens": 10, "output_tokens": 2, "total_tokens": 12}
        head = {"id": f"resp_{number}", "object": "response", "created_at": 1, "model": request["model"]}
        whole = {**head, "status": "completed", "output": [item], "usage": usage, "tools": [], "tool_choice": "auto"}
        whole |= {"parallel_tool_calls": True}
        return whole, [
            {"type": "response.created", "response": whole | {"status": "in_progress", "output": [], "usage": None}},
            {"type": "response.output_item.added", "output_index": 0, "item": empty},
            delta | {"output_index": 0, "content_index": 0, "item_id": item["id"]},
            {"type": "response.output_item.done", "output_index": 0, "item": item},
            {"type": "response.completed", "response": whole},
        ]
