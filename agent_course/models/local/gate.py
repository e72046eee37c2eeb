"""Offer one model to a class. Ollama would let any caller download or delete models, so this stands in front of it."""

import asyncio
import hmac
import json
import socket
from collections.abc import Coroutine
from contextlib import ExitStack, aclosing, suppress
from ipaddress import ip_address
from typing import Any

import httpx2
from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, HTTPError, RequestHandler

from agent_course.models.local import _engine, _token
from agent_course.models.local._invitation import hosts, invitation
from agent_course.models.local._prompt_cache import PromptCache
from agent_course.models.local._transport import Local
from agent_course.models.local._writer import SAMPLING
from agent_course.models.local.store import NAMESPACE, LocalError, key_of
from agent_course.settings import ModelChoice

MAX_BODY_BYTES = 2_000_000
_FIELDS = ("prompt", "format", "raw", "truncate", "shift", "logprobs", "top_logprobs")
_OPTIONS = (*SAMPLING, "repeat_penalty", "stop")  # Any other could make the engine load the model again.
_NO_ENTRY = "The class's token is missing or wrong. Ask your teacher for the OPENAI_API_KEY that `serve` printed."


class _Handler(RequestHandler):
    """Where the application has a token, every request must carry it as its API key."""

    _work: asyncio.Task | None = None

    def prepare(self) -> None:
        if token := self.settings.get("token"):
            scheme, _, given = self.request.headers.get("authorization", "").partition(" ")
            if not (hmac.compare_digest(given.strip().encode(), token.encode()) and scheme.lower() == "bearer"):
                self.set_status(401)
                self.set_header("www-authenticate", "Bearer")
                self.finish({"error": {"message": _NO_ENTRY}})

    async def _while_wanted(self, work: Coroutine[Any, Any, None]) -> None:
        """A student who interrupts a cell gives up their place in the queue."""
        self._work = asyncio.create_task(work)
        with suppress(asyncio.CancelledError):
            await self._work

    def on_connection_close(self) -> None:
        if self._work:
            self._work.cancel()

    async def _pass_on(self, response: httpx2.Response) -> None:
        self.set_status(response.status_code)
        self.set_header("content-type", response.headers.get("content-type", "application/json"))
        async with aclosing(response):
            async for piece in response.aiter_bytes():
                self.write(piece)
                self.flush()


class _Gate(_Handler):
    def initialize(self, file: str, engine: dict[str, str], queue: asyncio.Lock) -> None:
        self._queue = queue  # It serves the students in the order in which they came.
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
        await self._while_wanted(self._relay(ask))

    def write_error(self, status_code: int, **kwargs: object) -> None:
        self.finish({"error": self._reason})

    async def _relay(self, ask: dict[str, Any]) -> None:
        async with self._queue, httpx2.AsyncClient(trust_env=False, timeout=None) as web:
            cache = PromptCache(web, await self._address(), self._model)
            async with cache.turn(str(ask.get("prompt"))):
                content = json.dumps(ask).encode()
                await self._pass_on(await self._send(web, "POST", "generate", stream=True, content=content))

    async def _address(self, has_died: bool = False) -> str:
        if has_died or self._engine["url"] != _engine.current():
            self._engine["url"] = await asyncio.to_thread(_engine.address, self._file)
        return self._engine["url"]

    async def _send(
        self, web: httpx2.AsyncClient, method: str, path: str, stream: bool, content: bytes = b""
    ) -> httpx2.Response:
        async def send(url: str) -> httpx2.Response:
            return await web.send(web.build_request(method, f"{url}/api/{path}", content=content), stream=stream)

        with suppress(httpx2.TransportError):
            return await send(await self._address())
        return await send(await self._address(has_died=True))


class _Chat(_Handler):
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
        await self._pass_on(reply)

    def write_error(self, status_code: int, **kwargs: object) -> None:
        self.finish({"error": {"message": self._reason}})


def serve(choice: ModelChoice, ip: str, port: int, *, new_token: bool = False) -> None:
    """Until interrupted."""
    with suppress(KeyboardInterrupt):
        asyncio.run(_serve(choice, ip, port, new_token))


async def _serve(choice: ModelChoice, ip: str, port: int, new_token: bool) -> None:
    with ExitStack() as cleanup:
        sockets = [cleanup.enter_context(each) for each in _bind(ip, port)]
        # The sockets decide, and not --ip, which can be a name or one of many spellings of "every address".
        listening = [each.getsockname()[0] for each in sockets]
        is_private = all(ip_address(each).is_loopback for each in listening)
        if is_private and new_token:
            raise LocalError(
                f"Only this computer can reach {ip}, so there is no token. Add --ip 0.0.0.0, or leave out --new-token."
            )
        reachable = hosts(listening)
        engine = {"url": _engine.address(choice._file)}
        routes: list[Any] = [
            (r"/api/(\w+)", _Gate, {"file": choice._file, "engine": engine, "queue": asyncio.Lock()}),
            (r"/v1/chat/completions", _Chat, {"model": Local(choice)}),
        ]
        token = "" if is_private else _token.kept(renew=new_token)  # Last, so that a failed start changes nothing.
        gate = Application(routes, token=token, log_function=lambda handler: None)
        server = HTTPServer(gate, max_body_size=MAX_BODY_BYTES)
        server.add_sockets(sockets)
        cleanup.callback(server.stop)
        print(invitation(reachable, port, token))
        await asyncio.Event().wait()


def _bind(ip: str, port: int) -> list[socket.socket]:
    try:
        if sockets := bind_sockets(port, ip):
            return sockets
        cause = "this computer has no such address"
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or "that is not an address"
    raise LocalError(f"Cannot listen at {ip}:{port}: {cause}. Choose another --port, or check --ip.")
