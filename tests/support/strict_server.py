"""A chat-completions server on loopback that is as fussy as OpenAI's. It shows the wire format, not a model's skill."""

import json
import re
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from agent_course.models._chunks import as_chunks
from agent_course.practice import complete
from tests.support.outside import OUTSIDE

KEY = "sk-strict-server-0123456789abcdef"
PREFIX = "[practice model] "
INVENTED = "\nObservation: an invented result\nThought: I now know the final answer\nFinal Answer: an invented answer"
AGAIN = "call_again_"
AGAIN_THOUGHT = "Let me run that once more to be sure."


class LoopbackServer:
    """Calls `reply(path, headers, body)`, which returns a status, a content type and the text to send."""

    def __init__(self, reply):
        self._reply = reply

    def __enter__(self):
        reply = self._reply

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                status, kind, text = reply(self.path, self.headers, body)
                self.send_response(status)
                self.send_header("content-type", kind)
                self.send_header("content-length", str(len(text.encode())))
                self.end_headers()
                self.wfile.write(text.encode())

            def log_message(self, *args):
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler, bind_and_activate=False)
        # Bound by hand: HTTPServer would look up this computer's name, which can take seconds.
        self._http.socket.bind(("127.0.0.1", 0))
        self._http.socket.listen()
        self.host = f"127.0.0.1:{self._http.socket.getsockname()[1]}"
        self.url = f"http://{self.host}/v1"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._http.shutdown()
        self._http.server_close()


class StrictServer(LoopbackServer):
    """`requests` holds every request body, and `refusals` the reason for each one that was refused."""

    def __init__(self, reword=False):
        super().__init__(self._answer)
        self.reword = reword
        self.requests = []
        self.refusals = []

    @property
    def env(self):
        return {
            "COURSE_MODEL": "openai",
            "COURSE_LOOKUPS": "offline",
            "OPENAI_BASE_URL": self.url,
            "OPENAI_API_KEY": KEY,
        }

    def _answer(self, path, headers, body):
        if path != "/v1/chat/completions":
            return self._refuse(f"Unknown request URL: {path}", None, 404)
        try:
            request = json.loads(body)
            self.requests.append(request)
            fault = next(_faults(request), None)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            fault = f"The body is not a chat request: {error!r}", None
        if fault:
            return self._refuse(*fault)
        completion = self._completion(request)
        message = completion["choices"][0]["message"]
        if _is_action(message["content"]):
            message["content"] = message["content"].rstrip() + INVENTED
        if not request.get("stream"):
            return 200, "application/json", json.dumps(completion)
        chunks = as_chunks(completion, bool((request.get("stream_options") or {}).get("include_usage")))
        return 200, "text/event-stream", "".join(f"data: {e}\n\n" for e in [*map(json.dumps, chunks), "[DONE]"])

    def _completion(self, request):
        return _reworded(request) if self.reword else _plain(request)

    def _refuse(self, message, param, status=400):
        self.refusals.append(message)
        error = {"message": message, "type": "invalid_request_error", "param": param, "code": None}
        return status, "application/json", json.dumps({"error": error})


@cache
def _validator():
    from jsonschema import Draft202012Validator

    path = OUTSIDE / "openai" / "chat-completions.schema.json"
    if not path.exists():
        return Draft202012Validator({})
    schema = json.loads(path.read_text(encoding="utf-8"))
    return Draft202012Validator({**schema, "$ref": "#/$defs/CreateChatCompletionRequest"})


def _faults(request):
    if "stop" in request and request["model"] != "gpt-4.1-mini":  # An older model, which takes it.
        yield "Unsupported parameter: 'stop' is not supported with this model.", "stop"
    if request.get("stream_options") and not request.get("stream"):
        yield "'stream_options' is only allowed when 'stream' is enabled.", "stream_options"
    calls = [call for message in request["messages"] for call in message.get("tool_calls") or []]
    for tool in [*request.get("tools", []), *calls]:
        if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", tool["function"]["name"]):
            yield f"Invalid tool name {tool['function']['name']!r}: it does not match the pattern.", "tools"
    waiting = set()
    for message in [*request["messages"], {"role": "end"}]:
        if message["role"] == "tool":
            if message.get("tool_call_id") not in waiting:
                yield "A message with role 'tool' must answer a preceding tool call.", "messages"
            waiting.discard(message.get("tool_call_id"))
            continue
        if waiting:
            yield f"These tool calls have no reply: {', '.join(sorted(waiting))}.", "messages"
        waiting = {call["id"] for call in message.get("tool_calls") or []}
    for error in _validator().iter_errors(request):
        yield f"The request fails the schema at {error.json_path}: {error.message[:300]}", error.json_path


def _is_action(text):
    return bool(re.search(r"^Action:", text or "", re.MULTILINE)) and "Final Answer:" not in text


def _plain(request):
    completion = complete(request)
    completion["model"] = request["model"]
    message = completion["choices"][0]["message"]
    if message["content"]:
        message["content"] = message["content"].replace(PREFIX, "")
    return completion


def _reworded(request):
    """The practice model's plan in other words, with the first tool call of each question made twice."""
    completion = _plain({**request, "messages": _without_repeats(request["messages"])})
    choice = completion["choices"][0]
    message, text = choice["message"], choice["message"]["content"]
    if repeat := _repeat(request["messages"]):
        message.pop("tool_calls", None)
        message.update(repeat)
        choice["finish_reason"] = "tool_calls" if "tool_calls" in repeat else "stop"
    elif text and (found := re.search(r"^(Action:|Final Answer:)", text, re.MULTILINE)):
        thought = "Thought: " if text.startswith("Thought:") else ""
        thought += "One of my tools should settle this." if _is_action(text) else "That is enough to reply."
        rest = text[found.start() :].replace("Final Answer:", "Final Answer: Here is what I found.", 1)
        message["content"] = f"{thought}\n{rest}"
    elif text and not text.lstrip().startswith(("{", "[", "```", "Answer:")):
        message["content"] = f"Here is what I found.\n\n{text}\n\nI hope that helps."
    return completion


def _repeat(messages):
    """The extra step, if this question has had exactly one so far."""
    asked = max((index for index, message in enumerate(messages) if message["role"] == "user"), default=0)
    steps = [message["tool_calls"] for message in messages[asked:] if message.get("tool_calls")]
    if len(steps) == 1:
        call = steps[0][0]
        return {"content": None, "tool_calls": [{**call, "id": AGAIN + call["id"]}]}
    prompt = messages[-1].get("content")
    if steps or not isinstance(prompt, str) or AGAIN_THOUGHT in prompt or not prompt.rstrip().endswith("Thought:"):
        return None
    scratchpad = re.split(r"^Question:", prompt, flags=re.MULTILINE)[-1]
    action = re.search(r"^Action:.*?(?=\nObservation:)", scratchpad, re.MULTILINE | re.DOTALL)
    return action and {"content": f"{AGAIN_THOUGHT}\n{action[0]}"}


def _without_repeats(messages):
    """The conversation as the practice model would have had it, so that the extra step does not upset its plan."""
    extra_step = re.compile(rf" ?{re.escape(AGAIN_THOUGHT)}.*?\nObservation:.*?\nThought:", re.DOTALL)
    kept = []
    for message in messages:
        call_id = message.get("tool_call_id") or (message.get("tool_calls") or [{"id": ""}])[0]["id"]
        if not call_id.startswith(AGAIN):
            text = message.get("content")
            kept.append({**message, "content": extra_step.sub("", text)} if isinstance(text, str) else message)
    return kept
