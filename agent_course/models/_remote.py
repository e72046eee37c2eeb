"""The far end that is a real server."""

import ipaddress
import os
from base64 import b64encode
from functools import cached_property
from typing import Any

import httpx2

from agent_course.models._transports import Transport

_SHORTEST_SECRET = 8  # Local servers take dummy keys such as "ollama"; hiding those would garble their messages.


class Remote(Transport):
    """Sends requests over the network. Credentials in the URL stay in here, out of ChatOpenAI's repr and traces."""

    def __init__(self, url: str, key: str) -> None:
        self._url = httpx2.URL(url)
        self.public_url = str(self._url.copy_with(userinfo=b"", query=None, fragment=None))
        self._basic = b64encode(f"{self._url.username}:{self._url.password}".encode()).decode()
        secrets = [key, self._basic, self._url.username, self._url.password, *self._url.params.values()]
        self._secrets = [secret.encode() for secret in secrets if len(secret) >= _SHORTEST_SECRET]

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        response = self._client.send(self._signed(request), stream=True)
        if response.is_success:
            return response
        response.read()
        return self._without_secrets(response)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        response = await self._async_client.send(self._signed(request), stream=True)
        if response.is_success:
            return response
        await response.aread()
        return self._without_secrets(response)

    @cached_property
    def _client(self) -> httpx2.Client:
        return httpx2.Client(**self._route())

    @cached_property
    def _async_client(self) -> httpx2.AsyncClient:
        # A kept connection belongs to one event loop, and each asyncio.run() makes a new loop.
        return httpx2.AsyncClient(limits=httpx2.Limits(max_keepalive_connections=0), **self._route())

    def _route(self) -> dict[str, Any]:
        """HTTPS_PROXY and its kin apply, except to this computer, which a proxy cannot reach."""
        if _is_loopback(self._url.host):
            return {"follow_redirects": True, "trust_env": False, "verify": httpx2.create_ssl_context()}
        return {"follow_redirects": True, "proxy": os.environ.get("OPENAI_PROXY") or None}

    def _signed(self, request: httpx2.Request) -> httpx2.Request:
        url = request.url.copy_merge_params(self._url.params) if self._url.query else request.url
        headers = request.headers.copy()
        if self._url.userinfo:
            headers["authorization"] = f"Basic {self._basic}"
        return httpx2.Request(
            request.method, url, headers=headers, content=request.content, extensions=request.extensions
        )

    def _without_secrets(self, response: httpx2.Response) -> httpx2.Response:
        """Some servers quote the key that they refuse."""
        content = response.content
        for secret in self._secrets:
            content = content.replace(secret, b"[hidden]")
        stale = ("content-length", "content-encoding", "transfer-encoding")
        headers = [(name, value) for name, value in response.headers.raw if name.decode().lower() not in stale]
        return httpx2.Response(response.status_code, headers=headers, content=content)


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified
