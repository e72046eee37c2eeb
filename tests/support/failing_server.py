"""A loopback server that sends exactly the bytes it is given, and the four ways to call a model."""

import asyncio
import json
import os
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

from tests.support.strict_server import KEY


async def _astream(llm, question):
    return [chunk async for chunk in llm.astream(question)]


def _joined(chunks):
    return sum(chunks[1:], chunks[0])


WAYS = {
    "invoke": lambda llm, question="Go": llm.invoke(question),
    "stream": lambda llm, question="Go": _joined(list(llm.stream(question))),
    "ainvoke": lambda llm, question="Go": asyncio.run(llm.ainvoke(question)),
    "astream": lambda llm, question="Go": _joined(asyncio.run(_astream(llm, question))),
}


def completion(content="Hello", finish="stop", **message):
    message = {"role": "assistant", "content": content, **message}
    return {
        "id": "1",
        "created": 1,
        "model": "m",
        "choices": [{"index": 0, "finish_reason": finish, "message": message}],
    }


@contextmanager
def serving(*replies):
    """Each reply is a status, a body and perhaps headers; the last repeats. A tuple body is sent piece by piece.

    Points the settings at the server, and yields the list of (path, headers, body) that it receives.
    """
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = self.rfile.read(int(self.headers.get("content-length", 0)))
            status, body, *extra = replies[min(len(seen), len(replies) - 1)]
            seen.append((self.path, self.headers, json.loads(sent or "null")))
            self.send_response(status)
            kind = {tuple: "text/event-stream", str: "text/html"}.get(type(body), "application/json")
            for name, value in {"content-type": kind, "retry-after-ms": "1", **dict(*extra)}.items():
                if value:
                    self.send_header(name, value)
            self.end_headers()
            for piece in body if isinstance(body, tuple) else [body if isinstance(body, str) else json.dumps(body)]:
                self.wfile.write(piece.encode())
                time.sleep(0.002)

        def do_GET(self):
            self.do_POST()

        def log_message(self, *args):
            pass

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        host = f"127.0.0.1:{server.server_address[1]}"
        os.environ.update(COURSE_MODEL="openai:m", OPENAI_BASE_URL=f"http://{host}/v1", OLLAMA_HOST=host)
        os.environ.update(OPENAI_API_KEY=KEY, COURSE_LOOKUPS="offline")
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield seen
        finally:
            server.shutdown()
