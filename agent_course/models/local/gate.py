"""Offer one model to a class. Ollama would let any caller download or delete models, so this stands in front of it."""

import asyncio
import json
from collections.abc import Coroutine
from contextlib import aclosing, suppress
from typing import Any

import httpx2
from tornado.web import Application, HTTPError, RequestHandler

from agent_course.models.local import _engine
from agent_course.models.local._transport import Local
from agent_course.models.local._writer import SAMPLING
from agent_course.models.local.store import NAMESPACE, LocalError, key_of
from agent_course.settings import ModelChoice

MAX_BODY_BYTES = 2_000_000
_FIELDS = ("prompt", "format", "raw", "truncate", "shift", "logprobs", "top_logprobs")
_OPTIONS = (*SAMPLING, "repeat_penalty", "stop")  # Any other could make the engine load the model again.


class _Patient(RequestHandler):
    """A student who interrupts a cell gives up their place in the queue."""

    _work: asyncio.Task | None = None

    async def _while_wanted(self, work: Coroutine[Any, Any, None]) -> None:
        self._work = asyncio.create_task(work)
        with suppress(asyncio.CancelledError):
            await self._work

    def on_connection_close(self) -> None:
        if self._work:
            self._work.cancel()


class _Gate(_Patient):
    def initialize(self, file: str, engine: dict[str, str]) -> None:
        self._file, self._engine, self._model = file, engine, NAMESPACE + key_of(file)

    async def get(self, path: str) -> None:
        if path != "tags":
            raise HTTPError(404)
        async with httpx2.AsyncClient(trust_env=False, timeout=None) as web:
            models = (await self._send(web, "GET", "tags", stream=False)).json()["models"]
        self.write({"models": [each for each in models if each["name"] == f"{self._model}:latest"]})

    async def post(self, path: str) -> None:
        if path != "generate":
            raise HTTPError(404)
        try:
            asked = json.loads(self.request.body)
            options = {name: value for name, value in asked["options"].items() if name in _OPTIONS}
            options["num_predict"] = max(1, min(asked["options"]["num_predict"], _engine.CONTEXT_TOKENS))
            if asked["model"] != self._model:
                raise HTTPError(404, reason="The class's model has changed. Run the lesson again from the top")
        except (ValueError, LookupError, TypeError, AttributeError):
            raise HTTPError(400) from None
        ask = {name: asked[name] for name in _FIELDS if name in asked} | {"model": self._model, "options": options}
        await self._while_wanted(self._relay(json.dumps(ask).encode()))

    def write_error(self, status_code: int, **kwargs: object) -> None:
        self.finish({"error": self._reason})

    async def _relay(self, content: bytes) -> None:
        async with httpx2.AsyncClient(trust_env=False, timeout=None) as web:
            response = await self._send(web, "POST", "generate", stream=True, content=content)
            self.set_status(response.status_code)
            async for piece in response.aiter_bytes():
                self.write(piece)
                self.flush()

    async def _send(
        self, web: httpx2.AsyncClient, method: str, path: str, stream: bool, content: bytes = b""
    ) -> httpx2.Response:
        async def send() -> httpx2.Response:
            request = web.build_request(method, f"{self._engine['url']}/api/{path}", content=content)
            return await web.send(request, stream=stream)

        if self._engine["url"] == _engine.current():
            with suppress(httpx2.TransportError):
                return await send()
        self._engine["url"] = await asyncio.to_thread(_engine.address, self._file)  # It has died.
        return await send()


class _Chat(_Patient):
    """OpenAI's chat API, with the kit's steering, for a program that has left the kit."""

    def initialize(self, model: Local) -> None:
        self._model = model

    async def post(self) -> None:
        await self._while_wanted(self._answer())

    async def _answer(self) -> None:
        try:
            reply = await self._model.handle_async_request(
                httpx2.Request("POST", self.request.path, content=self.request.body)
            )
        except LocalError as error:
            self.set_status(503)
            self.write({"error": {"message": str(error)}})
            return
        except (ValueError, LookupError, TypeError, AttributeError):
            raise HTTPError(400, reason="That is not a request for a chat completion") from None
        self.set_status(reply.status_code)
        self.set_header("content-type", reply.headers["content-type"])
        async with aclosing(reply):
            async for piece in reply.aiter_bytes():
                self.write(piece)
                self.flush()

    def write_error(self, status_code: int, **kwargs: object) -> None:
        self.finish({"error": {"message": self._reason}})


def serve(choice: ModelChoice, ip: str, port: int) -> None:
    """Until interrupted."""
    with suppress(KeyboardInterrupt):
        asyncio.run(_serve(choice, ip, port))


async def _serve(choice: ModelChoice, ip: str, port: int) -> None:
    routes: list[Any] = [
        (r"/api/(\w+)", _Gate, {"file": choice._file, "engine": {"url": _engine.address(choice._file)}}),
        (r"/v1/chat/completions", _Chat, {"model": Local(choice)}),
    ]
    gate = Application(routes, log_function=lambda handler: None)
    try:
        gate.listen(port, ip, max_body_size=MAX_BODY_BYTES)
    except OSError as error:
        raise LocalError(
            f"Cannot listen at {ip}:{port}: {error.strerror}. Choose another --port, or check --ip."
        ) from None
    host = {"0.0.0.0": "THIS-COMPUTER", "::": "THIS-COMPUTER"}.get(ip, f"[{ip}]" if ":" in ip else ip)
    print(f"Ready. Ctrl-C stops it. Students run: use local --engine http://{host}:{port}")
    print(f"Any other program can use OPENAI_BASE_URL=http://{host}:{port}/v1")
    await asyncio.Event().wait()
