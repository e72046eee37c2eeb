import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest

from tool_runtime import lookups
from tool_runtime.lookups import _mode


@pytest.fixture(autouse=True)
def _fresh(monkeypatch, tmp_path):
    lookups.install()
    monkeypatch.setattr(_mode, "default", "offline")
    monkeypatch.setenv("COURSE_CACHE", str(tmp_path))


@pytest.fixture
def server(monkeypatch):
    """Live mode, with both services on loopback. `server.reply(params)` gives (status, body), or None to stall."""
    from ddgs.engines.duckduckgo import Duckduckgo

    state = SimpleNamespace(reply=None, requests=[], agents=[])
    finished = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            params = dict(parse_qsl(form or urlsplit(self.path).query, keep_blank_values=True))
            state.requests.append(params)
            state.agents.append(self.headers["User-Agent"])
            if (reply := state.reply(params)) is None:
                finished.wait(30)
                return
            body = (reply[1] if isinstance(reply[1], str) else json.dumps(reply[1])).encode()
            self.send_response(reply[0])
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{http.server_port}"
        monkeypatch.setenv("COURSE_LOOKUPS", "live")
        monkeypatch.setenv("COURSE_WIKIPEDIA_URL", url)
        monkeypatch.delenv("DDGS_PROXY", raising=False)
        monkeypatch.setattr(Duckduckgo, "search_url", url)
        state.close = lambda: (http.shutdown(), http.server_close())
        yield state
        finished.set()
        http.shutdown()
