"""A loopback server that speaks as much of Ollama's own API as the local model uses. It is no model."""

import json
import math
import os
import select
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

HANG = object()  # Write nothing until the caller hangs up.


@dataclass
class Engine:
    asked: list = field(default_factory=list)
    waiting: threading.Event = field(default_factory=threading.Event)
    hung_up: threading.Event = field(default_factory=threading.Event)

    @property
    def prompts(self):
        return [ask["prompt"] for ask in self.asked]


@contextmanager
def engine(*script, model="agent-course/smollm3-q4_k_m:latest", family="smollm3"):
    """Each request takes the next of: text, odds by token, a list of raw events, a status and an error, or HANG.

    A list of events may end with HANG.
    """
    seen, replies = Engine(), iter(script)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send(200, [{"models": [{"name": model, "details": {"family": family}}]}])

        def do_POST(self):
            seen.asked.append(ask := json.loads(self.rfile.read(int(self.headers["content-length"]))))
            reply = next(replies)
            if isinstance(reply, list) and reply[-1:] == [HANG]:
                self.send(200, reply[:-1])
                reply = HANG
            if reply is HANG:
                seen.waiting.set()
                if select.select([self.connection], [], [], 60)[0]:
                    seen.hung_up.set()
            elif isinstance(reply, tuple):
                self.send(reply[0], [{"error": reply[1]}])
            else:
                self.send(200, reply if isinstance(reply, list) else _events(reply, ask))

        def send(self, status, events):
            self.send_response(status)
            self.end_headers()
            self.wfile.write("".join(json.dumps(event, ensure_ascii=False) + "\n" for event in events).encode())

        def log_message(self, *args):
            pass

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        os.environ.update(COURSE_MODEL="local", COURSE_ENGINE_URL=f"http://127.0.0.1:{server.server_address[1]}")
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield seen
        finally:
            server.shutdown()
    assert list(replies) == [], "The engine was asked less often than its script expects."


def _events(reply, ask):
    """One character is one token."""
    done = {"done": True, "done_reason": "stop", "prompt_eval_count": len(ask["prompt"])}
    if isinstance(reply, dict):
        odds = [{"token": token, "logprob": math.log(chance)} for token, chance in reply.items()]
        return [{"response": odds[0]["token"], "logprobs": [{"top_logprobs": odds}]}, done | {"eval_count": 1}]
    for stop in ask["options"]["stop"]:
        reply = reply.partition(stop)[0]
    if len(reply) > ask["options"]["num_predict"] > 24:  # The shorter limits are for names, which are few real tokens.
        reply, done["done_reason"] = reply[: ask["options"]["num_predict"]], "length"
    return [*({"response": letter} for letter in reply), done | {"eval_count": len(reply)}]
