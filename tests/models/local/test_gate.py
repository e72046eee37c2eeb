import asyncio
import os

import httpx2
from tornado.httpserver import HTTPServer
from tornado.testing import bind_unused_port
from tornado.web import Application

from agent_course.models.local import _engine
from agent_course.models.local.gate import _Chat, _Gate
from agent_course.models.local.store import LocalError
from tests.support.engine import engine


class Unstartable:
    async def handle_async_request(self, request):
        raise LocalError("The engine did not start.\nRun use local again.")


def post(route, path, body):
    async def ask():
        listener, port = bind_unused_port()
        server = HTTPServer(Application([route]))
        server.add_socket(listener)
        try:
            async with httpx2.AsyncClient(trust_env=False) as web:
                return await web.post(f"http://127.0.0.1:{port}{path}", json=body)
        finally:
            server.stop()

    return asyncio.run(ask())


def test_an_engine_that_will_not_start_is_the_servers_fault_and_keeps_its_advice():
    reply = post(("/", _Chat, {"model": Unstartable()}), "/", {})
    assert reply.status_code == 503 and "use local" in reply.json()["error"]["message"]


def test_only_what_is_needed_to_write_is_passed_on_to_the_engine(monkeypatch):
    options = {"stop": [], "num_predict": 10**6, "num_ctx": 10**6}
    asked = {"model": "agent-course/m", "prompt": "Go", "keep_alive": 0, "options": options}
    with engine("Hi") as seen:
        url = os.environ["COURSE_ENGINE_URL"]
        monkeypatch.setattr(_engine, "current", lambda: url)
        given = {"file": "m.gguf", "engine": {"url": url}, "queue": asyncio.Lock()}
        reply = post((r"/api/(\w+)", _Gate, given), "/api/generate", asked)
    assert reply.status_code == 200 and '"done": true' in reply.text
    assert seen.asked == [{"model": "agent-course/m", "prompt": "Go", "options": {"stop": [], "num_predict": 8192}}]
