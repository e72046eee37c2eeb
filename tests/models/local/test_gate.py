import asyncio

import httpx2
from tornado.httpserver import HTTPServer
from tornado.testing import bind_unused_port
from tornado.web import Application

from agent_course.models.local.gate import _Chat
from agent_course.models.local.store import LocalError


class Unstartable:
    async def handle_async_request(self, request):
        raise LocalError("The engine did not start.\nRun use local again.")


def test_an_engine_that_will_not_start_is_the_servers_fault_and_keeps_its_advice():
    async def ask():
        listener, port = bind_unused_port()
        server = HTTPServer(Application([("/", _Chat, {"model": Unstartable()})]))
        server.add_socket(listener)
        try:
            async with httpx2.AsyncClient(trust_env=False) as web:
                return await web.post(f"http://127.0.0.1:{port}/", json={})
        finally:
            server.stop()

    reply = asyncio.run(ask())
    assert reply.status_code == 503 and "use local" in reply.json()["error"]["message"]
