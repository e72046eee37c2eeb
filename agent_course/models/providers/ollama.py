"""An Ollama that the user installed and runs."""

import re

from agent_course.models._provider import SHORTEN, TO_NO_MODEL, FarEnd, Provider
from agent_course.settings import ModelChoice, Settings, host_of

_PORT = 11434


def _url(settings: Settings) -> str:
    """OLLAMA_HOST as Ollama reads it: a host, a port after a colon, both, or a whole address."""
    scheme, _, rest = settings["OLLAMA_HOST"].rpartition("://")
    address, slash, path = rest.partition("/")
    login, at, address = address.rpartition("@")
    if address.count(":") > 1 and "[" not in address:
        address = f"[{address}]"
    host, port = re.fullmatch(r"(.*?)(:\d+)?", address, re.DOTALL).groups("")  # type: ignore[union-attr]
    # A server listens on 0.0.0.0, but Windows cannot connect to it.
    host = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "[::]": "[::1]"}.get(host, host)
    port = port or ("" if scheme else f":{_PORT}")
    url = f"{scheme or 'http'}://{login}{at}{host}{port}{slash}{path}".rstrip("/").removesuffix("/v1") + "/v1"
    host_of(url, "OLLAMA_HOST", f"http://localhost:{_PORT}")
    return url


def _connect(choice: ModelChoice) -> FarEnd:
    from agent_course.models._ollama import Ollama
    from agent_course.models._remote import Remote

    server = Remote(choice._url, "")
    return FarEnd(Ollama(server, choice.name), choice.name, server.public_url)


def _next_steps(choice: ModelChoice) -> dict[str, str]:
    return {
        "connection": "Open the Ollama app or run `ollama serve`. If it runs at another address, set OLLAMA_HOST.",
        "model": f"Run `ollama pull {choice.name}`, or pick a name from `ollama list`.",
        "context": f"{SHORTEN} Or restart Ollama with a larger OLLAMA_CONTEXT_LENGTH, such as 16384.",
        "key": "Run `ollama signin` for a cloud model, or check OLLAMA_HOST.",
        "server": "Try again. If memory is short, close other programs or use a smaller model.",
    }


PROVIDER = Provider(
    forms=("ollama:NAME",),
    choose=lambda name, settings: ModelChoice("ollama", name, f"{name} (Ollama)", True, _url(settings)),
    connect=_connect,
    options={
        "use_responses_api": False,
        "timeout": 600,  # A laptop has to load the model, and then read the prompt without a graphics card.
        "max_retries": 0,  # It has no rate limit, and one time-out is long enough.
        "reasoning_effort": "none",  # Otherwise a model that can think does so, for minutes.
        "temperature": 0.2,  # Unless told, Ollama's OpenAI endpoint uses 1, at which a small model rambles.
    },
    switch=TO_NO_MODEL,
    live_lookups=True,
    probe={"max_tokens": 1000},  # A small model may never stop writing.
    address="OLLAMA_HOST",
    next_steps=_next_steps,
)
