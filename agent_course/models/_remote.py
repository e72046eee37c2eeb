"""The far end that is a real server."""

import ipaddress
import json
import os
import re
from base64 import b64encode
from collections.abc import AsyncIterator, Callable, Iterator
from functools import cached_property
from typing import Any

import httpx2

from agent_course.models._mending import StreamMender, mend_completion, with_readable_calls
from agent_course.models._transports import Body, Transport, _json_object, _respond, is_stream, with_body
from agent_course.models.failures import HOPELESS, kind_of_reply
from agent_course.text.redaction import HIDDEN, Redactor, spellings

_SHORTEST_REAL_KEY = 20  # In an ordinary reply, a shorter secret may be just a word.
_AN_ERROR = re.compile(r'"error"\s*:(?!\s*null)')


class Remote(Transport):
    """Sends requests over the network. Credentials in the URL stay in here, out of ChatOpenAI's repr and traces."""

    def __init__(self, url: str, key: str) -> None:
        self._url = httpx2.URL(url)
        self.public_url = str(self._url.copy_with(userinfo=b"", query=None, fragment=None))
        self._basic = b64encode(f"{self._url.username}:{self._url.password}".encode()).decode()
        secrets = [key, self._basic, self._url.username, self._url.password, *self._url.params.values()]
        self._redactor, self._real_keys = Redactor(also=secrets), spellings(secrets, _SHORTEST_REAL_KEY)

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        response = self._client.send(self._signed(request), stream=True)
        if is_stream(request, response):
            return httpx2.Response(200, headers=self._headers(response), stream=_Lines(request, response, self._hide))
        response.read()
        return self._checked(request, response)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        response = await self._async_client.send(self._signed(request), stream=True)
        if is_stream(request, response):
            return httpx2.Response(200, headers=self._headers(response), stream=_Lines(request, response, self._hide))
        await response.aread()
        return self._checked(request, response)

    @cached_property
    def _client(self) -> httpx2.Client:
        return httpx2.Client(**self._route())

    @cached_property
    def _async_client(self) -> httpx2.AsyncClient:
        # A kept connection belongs to one event loop, and each asyncio.run() makes a new loop.
        return httpx2.AsyncClient(limits=httpx2.Limits(max_keepalive_connections=0), **self._route())

    def _route(self) -> dict[str, Any]:
        """HTTPS_PROXY and its kin apply, except to this computer, which a proxy cannot reach."""
        if is_loopback(self._url.host):
            return {"follow_redirects": True, "trust_env": False, "verify": httpx2.create_ssl_context()}
        return {"follow_redirects": True, "proxy": os.environ.get("OPENAI_PROXY") or None}

    def _signed(self, request: httpx2.Request) -> httpx2.Request:
        if "messages" in (body := _json_object(request.content)):
            body.pop("stop", None)  # CutAtStop says why.
            request = with_body(request, body | {"messages": [*with_readable_calls(body["messages"])]})
        url = request.url.copy_merge_params(self._url.params) if self._url.query else request.url
        headers = request.headers.copy()
        if self._url.userinfo:
            headers["authorization"] = f"Basic {self._basic}"
        return httpx2.Request(
            request.method, url, headers=headers, content=request.content, extensions=request.extensions
        )

    def _hide(self, content: bytes) -> bytes:
        """Some servers quote the key that they refuse. A model's own words lose only a real key of this connection."""
        text = content.decode("utf-8", "surrogateescape")
        if re.search(r'"choices"|"response[".]', text) and not _AN_ERROR.search(text):
            for key in self._real_keys:
                text = text.replace(key, HIDDEN)
        else:
            text = self._redactor.hide(text)
        return text.encode("utf-8", "surrogateescape")

    def _headers(self, response: httpx2.Response) -> httpx2.Headers:
        stale = (b"content-length", b"content-encoding", b"transfer-encoding")
        return httpx2.Headers([(n, self._hide(value)) for n, value in response.headers.raw if n.lower() not in stale])

    def _checked(self, request: httpx2.Request, response: httpx2.Response) -> httpx2.Response:
        """A whole response, without secrets, and with a status and a retry hint that tell the truth."""
        status, headers, content = response.status_code, self._headers(response), self._hide(response.content)
        if response.is_success and request.url.path.endswith("/chat/completions"):
            asked, reply = _json_object(request.content), _json_object(content)
            if _is_completion(reply):
                if asked.get("stream"):  # The server ignored the request for a stream.
                    return _respond(mend_completion(reply, asked), asked)
                content = json.dumps(mend_completion(reply, asked)).encode()
            elif not (asked.get("stream") and content.lstrip().startswith((b"data:", b"event:", b":"))):
                code = str(reply["error"].get("code")) if isinstance(reply.get("error"), dict) else ""
                if re.fullmatch("[45][0-9][0-9]", code):
                    status = int(code)
                else:
                    status = 502
                    headers.update({"x-should-retry": "false", "x-course-status": "200"})
        if status >= 400 and kind_of_reply(status, content.decode("utf-8", "replace")) in HOPELESS:
            headers["x-should-retry"] = "false"
        return httpx2.Response(status, headers=headers, content=content)


class _Lines(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    """A stream passed on in whole lines, so that a secret split between two packets is still found."""

    def __init__(self, request: httpx2.Request, response: httpx2.Response, hide: Callable[[bytes], bytes]) -> None:
        self._response, self._hide, self._rest = response, hide, b""
        self._mender = StreamMender(_json_object(request.content))

    def _mended(self, line: bytes) -> bytes:
        data = line.removeprefix(b"data:").strip() if line.startswith(b"data:") else b""
        if data == b"[DONE]" and (rest := self._mender.rest()):
            return b"data: %s\n\n%s" % (
                json.dumps({"choices": [{"index": 0, "delta": {"content": rest}}]}).encode(),
                line,
            )
        chunk = _json_object(data)
        return b"data: " + json.dumps(self._mender.mend(chunk)).encode() if "choices" in chunk else line

    def _whole_lines(self, piece: bytes) -> bytes:
        *lines, self._rest = (self._rest + piece).split(b"\n")
        return b"".join(self._mended(self._hide(line)) + b"\n" for line in lines)

    def __iter__(self) -> Iterator[bytes]:
        yield from map(self._whole_lines, self._response.iter_bytes())
        yield self._mended(self._hide(self._rest))

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for piece in self._response.aiter_bytes():
            yield self._whole_lines(piece)
        yield self._mended(self._hide(self._rest))

    def close(self) -> None:
        self._response.close()

    async def aclose(self) -> None:
        await self._response.aclose()


def _is_completion(reply: Body) -> bool:
    choices = reply.get("choices")
    if reply.get("error") or not (choices and isinstance(choices, list)):
        return False
    return all(isinstance(c, dict) and isinstance(c.get("message"), dict) and not c.get("error") for c in choices)


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified
