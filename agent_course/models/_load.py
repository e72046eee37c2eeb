"""Build the ChatOpenAI for a choice of model."""

import os
from functools import partial
from pathlib import Path
from typing import Any

import httpx2
from langchain_openai import ChatOpenAI

from agent_course.models import _chat
from agent_course.models._ollama import Ollama
from agent_course.models._remote import Remote
from agent_course.models._transports import CutAtStop, InProcess, Transport
from agent_course.practice import complete
from agent_course.settings import SettingsError, choose_model

TIMEOUT_SECONDS = 120
OLLAMA_TIMEOUT_SECONDS = 600  # A laptop has to load the model, and then read the prompt without a graphics card.
OLLAMA_TEMPERATURE = 0.2  # Unless told, Ollama's OpenAI endpoint uses 1, at which a small model rambles.
NO_KEY = "not-needed"  # The OpenAI client insists on a key, even for a server that does not.

# With one of these, the label would no longer say who answers.
_FIXED_OPTIONS = {"model", "model_name", "base_url", "openai_api_base", "api_key", "openai_api_key", "openai_proxy"}
_FIXED_OPTIONS |= {"http_client", "http_async_client", "client", "async_client", "use_responses_api"}


def load_model(spec: str | None = None, **chat_openai_options: Any) -> ChatOpenAI:
    """The chat model that COURSE_MODEL names, or `spec`: practice, openai[:NAME], ollama:NAME or replay:FILE.

    Other options go to ChatOpenAI, as in `load_model(temperature=0)`.
    """
    if fixed := sorted(_FIXED_OPTIONS & chat_openai_options.keys()):
        raise SettingsError(
            f'load_model() sets {", ".join(fixed)} itself. Name a model with load_model("openai:NAME"), and put '
            "OPENAI_API_KEY and OPENAI_BASE_URL in .env. For full control, use ChatOpenAI(...) directly."
        )
    choice = choose_model(spec)
    options: dict[str, Any] = {"stream_usage": True}
    if "request_timeout" not in chat_openai_options:
        options["timeout"] = OLLAMA_TIMEOUT_SECONDS if choice.kind == "ollama" else TIMEOUT_SECONDS
    far_end: Transport
    name = choice.name
    if choice.live:
        far_end = remote = Remote(choice._url, choice._key)
        base_url = remote.public_url
        options["require_finish_signal"] = True
        if choice.kind == "ollama":
            far_end = Ollama(remote, choice.name)
            options["max_retries"] = 0  # It has no rate limit, and one time-out is long enough.
            options["temperature"] = OLLAMA_TEMPERATURE
        if record_to := os.environ.get("_COURSE_RECORD_TO"):
            from agent_course.models._recording import Recorder

            far_end = Recorder(far_end, Path(record_to), choice.label)
    else:
        far_end, base_url = InProcess(complete), f"http://{choice.kind}.invalid/v1"
        if choice.kind == "replay":
            from agent_course.models._replay import Replay

            replay = Replay(Path(choice.name))
            far_end, name = InProcess(replay.answer), replay.name
        options |= {"max_retries": 0, "custom_get_token_ids": estimated_tokens}
    options |= chat_openai_options
    options["metadata"] = {**(options.get("metadata") or {}), "course_model": choice.label}
    chat = _chat.ChatOpenAI if choice.live else ChatOpenAI
    build = partial(chat, model=name, base_url=base_url, **wiring(far_end, choice._key))
    model = build(**options)
    # Reasoning makes each step slower and dearer. Only some models can switch it off; the rest refuse the parameter.
    if "none" in (model.profile or {}).get("reasoning_effort_levels", ()):
        model = build(**{"reasoning_effort": "none", **options})
    if isinstance(model, _chat.ChatOpenAI):
        model._choice = choice
    return model


def wiring(far_end: Transport, key: str = "") -> dict[str, Any]:
    """The options that make a ChatOpenAI send its requests to this far end, and nowhere else."""
    transport = CutAtStop(far_end)
    return {
        "api_key": key or NO_KEY,
        "http_client": httpx2.Client(transport=transport),
        "http_async_client": httpx2.AsyncClient(transport=transport),
        "http_socket_options": (),
        "openai_proxy": None,
        "use_responses_api": False,
    }


def estimated_tokens(text: str) -> list[int]:
    """About four characters a token. ChatOpenAI's own counter would download a vocabulary."""
    return list(range((len(text) + 3) // 4))
